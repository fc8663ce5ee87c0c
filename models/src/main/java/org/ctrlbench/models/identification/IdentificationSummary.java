package org.ctrlbench.models.identification;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.log.InputInterpolation;

/// The result of an identification in physical units, as it is stored in a run record.
///
/// @param parameters every parameter of the task, in order
/// @param corrections the terms that were added to the equations
/// @param sensors the measured states, in order
/// @param inputDelay the dead time of the loop in seconds, beyond the hold of a held input. It is
///   negative if the input is logged late
/// @param interpolation of the inputs that are not evidently held
/// @param rowSeconds the time between two rows
/// @param processNoise for each state, the square root of the spectral density of the white noise
///   in its derivative
/// @param excludedStretches the disturbed stretches, which the fit does not use
/// @param fittedRowCount the number of rows that the fit uses
public record IdentificationSummary(
    List<ParameterEstimate> parameters,
    List<CorrectionTerm> corrections,
    List<SensorEstimate> sensors,
    Estimate inputDelay,
    InputInterpolation interpolation,
    double rowSeconds,
    List<Double> processNoise,
    List<ExcludedStretch> excludedStretches,
    long fittedRowCount,
    Validation validation) {
  /// A fitted number. Its standard error is 0 if it was held at its declared value.
  public record Estimate(double value, double standardError) {}

  /// A parameter of the task.
  ///
  /// @param isDetermined false if the data leave it, or a combination that includes it, at the
  ///   nominal value. The standard error is then that of the prior
  public record ParameterEstimate(
      String name,
      double value,
      double standardError,
      @JsonProperty("determined") boolean isDetermined) {}

  /// The term `coefficient` · `feature`.
  ///
  /// @param target the state to whose derivative it is added, or the input to which it is added
  /// @param feature an expression of the true states and the inputs
  /// @param isFriction whether the feature is the smoothed sign of a velocity
  public record CorrectionTerm(
      String target,
      String feature,
      Estimate coefficient,
      @JsonProperty("friction") boolean isFriction) {}

  /// The sensor of one state.
  ///
  /// @param noise the standard deviation of one reading, including quantization
  /// @param offset the amount by which it reads high
  public record SensorEstimate(String state, double noise, Estimate offset) {}

  /// A stretch of the log at `logIndex`, in that log's own time.
  public record ExcludedStretch(int logIndex, double startSeconds, double endSeconds) {}

  /// The errors of simulations of `horizonSeconds` each, with values that were fitted without the
  /// simulated rows.
  ///
  /// @param unexplained for each measured state, the root mean square error divided by the standard
  ///   deviation of its readings. It includes the sensor's noise
  public record Validation(double horizonSeconds, Map<String, Double> unexplained) {
    /// Copies `unexplained`, preserving its order.
    public Validation {
      unexplained = Collections.unmodifiableMap(new LinkedHashMap<>(unexplained));
    }
  }

  /// Copies the lists.
  public IdentificationSummary {
    parameters = List.copyOf(parameters);
    corrections = List.copyOf(corrections);
    sensors = List.copyOf(sensors);
    processNoise = List.copyOf(processNoise);
    excludedStretches = List.copyOf(excludedStretches);
  }

  public double[] getParameterValues() {
    return parameters.stream().mapToDouble(ParameterEstimate::value).toArray();
  }

  /// Returns the identified plant about the nominal trim, shifted by the sensor offsets. Its states
  /// are the sensors' readings, so a controller for it needs no offsets of its own.
  public DesignModel applyToModel(DesignModel nominalModel) {
    return CorrectedEquations.createModel(
        nominalModel, getParameterValues(), corrections, sensors, false);
  }
}
