package org.ctrlbench.models.problem;

import java.util.Map;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioDefaults;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;

/// Resolves scenarios, with the defaults that follow from a task's [Scales].
public final class Scenarios {
  private static final double SAMPLES_PER_TIME_CONSTANT = 10;

  private Scenarios() {}

  /// Returns the task's declared scenario, overridden by the actual-only keys `actual`.
  ///
  /// @param parameters the plant parameters that differ from their nominal values
  /// @throws BadInputException if a name is unknown, the `plant` file does not fit the task, or the
  ///   scenario would take too many steps
  public static Scenario resolve(
      Task task, Scales scales, ScenarioSpec actual, Map<String, Double> parameters) {
    var defaults =
        new ScenarioDefaults(
            getDefaultSampleTime(scales),
            scales.horizon(),
            getInputHalfRanges(task, scales),
            scales.initialStates());
    return task.resolveScenario(actual, defaults).withParameters(parameters);
  }

  /// Returns the longest time of the 1-2-5 series, in seconds, that is at most a tenth of the
  /// nominal loop's fastest time constant.
  public static double getDefaultSampleTime(Scales scales) {
    double minRate = SAMPLES_PER_TIME_CONSTANT * scales.maxEigenvalueModulus();
    double decade = Math.pow(10, Math.floor(Math.log10(minRate)));
    double digit = DoubleStream.of(1, 2, 5).filter(d -> d * decade >= minRate).min().orElse(10);
    return NumberFormats.roundToDigits(1 / (digit * decade), 1);
  }

  /// Returns the unit of a fractional `input_noise` for each physical input: half its `range`, or
  /// else half its `limit`, or else its typical magnitude under nominal LQR.
  public static double[] getInputHalfRanges(Task task, Scales scales) {
    double[][] SuInverse = task.getCoordinates().SuInverse();
    double[] inputScales = scales.inputScales();
    double[] halfRanges = new double[SuInverse.length];
    for (int j = 0; j < halfRanges.length; j++) {
      InputVariable input = task.equations().getInputs().get(j);
      double magnitude = 0;
      for (int k = 0; k < inputScales.length; k++) {
        magnitude = Math.hypot(magnitude, SuInverse[j][k] * inputScales[k]);
      }
      halfRanges[j] =
          DoubleStream.of(input.range().getHalfWidth(), input.limit().getHalfWidth())
              .filter(Double::isFinite)
              .findFirst()
              .orElse(magnitude);
    }
    return halfRanges;
  }
}
