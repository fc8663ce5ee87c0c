package org.ctrlbench.models.logged;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.stream.Collectors;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The validation report on the logs of one run.
///
/// @param windowCount the number of windows that were integrated
/// @param coverage the fraction of the logs' rows that lie in a window
/// @param signals each feedback state and each input, in design coordinates
/// @param identifiedModel null if the logs do not determine a model
/// @param errorMessage the failed check and its remedy; empty if the logs passed
public record LogReport(
    LogSettings settings,
    List<FileSummary> files,
    @JsonProperty("windows") int windowCount,
    double coverage,
    List<SignalSummary> signals,
    @JsonProperty("corrected") @Nullable IdentifiedModel identifiedModel,
    @JsonProperty("fault") String errorMessage) {

  /// The summary of one log.
  ///
  /// @param segmentCount the number of continuous segments that are long enough to use
  /// @param interpolationRationale how `inputInterpolation` was determined
  /// @param notes the conversions, omissions and splits that were applied
  /// @param sha256 the digest of the content; null in a record of release 0.1.0
  public record FileSummary(
      String name,
      @JsonProperty("rows") int rowCount,
      @JsonProperty("seconds") double durationSeconds,
      @JsonProperty("stretches") int segmentCount,
      @JsonProperty("input") InputInterpolation inputInterpolation,
      @JsonProperty("basis") String interpolationRationale,
      List<String> notes,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String sha256) {}

  /// Whether the logs determine a signal's effect on the plant.
  public enum Identifiability {
    DETERMINED,
    /// The signal does not vary above its noise.
    @JsonProperty("still")
    NOT_EXCITED,
    /// The signal varies, but is collinear with the signals that precede it.
    @JsonProperty("tied")
    COLLINEAR
  }

  /// The summary of one state or input.
  ///
  /// @param standardDeviation over the windows
  /// @param noiseStandardDeviation in one row
  /// @param excitation the smallest singular value, in units of the noise, of this signal together
  ///   with the determined signals that precede it
  public record SignalSummary(
      String name,
      @JsonProperty("input") boolean isInput,
      @JsonProperty("motion") double standardDeviation,
      @JsonProperty("noise") double noiseStandardDeviation,
      double excitation,
      @JsonProperty("finding") Identifiability identifiability) {}

  /// The identified model, in physical units.
  ///
  /// @param parameters the value of each of the task's parameters
  /// @param affineCorrection the term that release 0.1.0 added to dx/dt; otherwise null
  /// @param relativeChange the largest relative change of A, or of a column of B, from the nominal
  ///   model
  /// @param relativeResidual the fraction of the state increments that it does not explain,
  ///   including noise
  /// @param gainUncertainty the relative standard error of its LQR gain
  /// @param maxExcessCost the most that this gain costs above the optimum on a model that the logs
  ///   allow, as a fraction; null if it is unstable there, or in a record of release 0.1.0
  /// @param identification the estimates with their standard errors, the added terms, the delay and
  ///   the validation; null in a record of release 0.1.0
  public record IdentifiedModel(
      double[] parameters,
      @JsonProperty("affine") @Nullable AffineCorrection affineCorrection,
      Trim trim,
      @JsonProperty("change") double relativeChange,
      @JsonProperty("misfit") double relativeResidual,
      double gainUncertainty,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double maxExcessCost,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Internal
          @Nullable IdentificationSummary identification) {
    /// Copies `parameters`.
    @Internal
    public IdentifiedModel {
      parameters = parameters.clone();
    }

    /// Returns a copy of the parameter values.
    @Override
    public double[] parameters() {
      return parameters.clone();
    }

    /// Creates the model, in coordinates about its own trim.
    public DesignModel createModel(Task task) {
      int n = task.equations().getStates().size();
      int m = task.equations().getInputs().size();
      Require.vector("the identified trim", trim.x(), n);
      Require.vector("the identified trim", trim.u(), m);
      if (identification != null) {
        return identification
            .applyToModel(task.createNominalModel(new ModelAccessGuard()))
            .withTrim(trim);
      }
      Plant plant = task.equations().createNominalPlant().withParameters(parameters);
      if (affineCorrection != null) {
        Require.shape("the correction's A", affineCorrection.A(), n, n);
        Require.shape("the correction's B", affineCorrection.B(), n, m);
        Require.vector("the correction's offset", affineCorrection.offset(), n);
        plant = plant.withCorrection(affineCorrection);
      }
      return new DesignModel(
          plant, task.frame().withTrim(trim), task.equilibrium(), new ModelAccessGuard());
    }
  }

  /// Returns the file names, separated by commas.
  public String formatFileNames() {
    return files.stream().map(FileSummary::name).collect(Collectors.joining(", "));
  }
}
