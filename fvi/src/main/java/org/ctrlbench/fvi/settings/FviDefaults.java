package org.ctrlbench.fvi.settings;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;

/// Derives the settings of both presets from a task.
public final class FviDefaults {
  // Bounds of the step size, in units of the smallest time constant of the LQR loop.
  private static final double MIN_RELATIVE_STEP = 0.2;
  private static final double MAX_RELATIVE_STEP = 0.5;

  /// The step size grows from its lower bound if a rollout would need more steps than this.
  private static final int PREFERRED_STEP_COUNT = 40;

  private static final int MIN_STEP_COUNT = 12;
  private static final int MAX_STEP_COUNT = 100;

  /// λᴺ, for a rollout of N steps.
  private static final double FINAL_RETURN_WEIGHT = 0.05;

  private static final int TRANSITIONS_PER_ITERATION = 200_000;
  private static final int BATCH_SIZE = 128;
  private static final int MIN_BATCH_COUNT = 24;
  private static final WarmStartSettings NO_WARM_START = new WarmStartSettings(0, 1e-7, 0.05);

  private FviDefaults() {}

  /// Creates the default preset. Every duration is a multiple of a time constant of the task, so
  /// the result does not depend on units.
  public static FviSettings createDefaultSettings(Problem problem, boolean robust) {
    Scales scales = problem.scales();
    // A rollout should last for the largest time constant.
    double rolloutSeconds = 1 / scales.minDecayRate();
    double dt =
        Math.clamp(
            rolloutSeconds / PREFERRED_STEP_COUNT,
            MIN_RELATIVE_STEP / scales.maxEigenvalueModulus(),
            MAX_RELATIVE_STEP / scales.maxEigenvalueModulus());
    int stepCount = Math.clamp(Math.round(rolloutSeconds / dt), MIN_STEP_COUNT, MAX_STEP_COUNT);
    int stateCount =
        Math.max(MIN_BATCH_COUNT, TRANSITIONS_PER_ITERATION / stepCount / BATCH_SIZE) * BATCH_SIZE;
    double validationSeconds = Math.max(scales.horizon(), 20 * rolloutSeconds);
    return new FviSettings(
        selectIterationCount(problem),
        "",
        new NetworkSettings(NetworkSettings.Initialization.LQR, 1, 3, 48, 1),
        createSamplingSettings(problem, SamplingSettings.Mode.ON_POLICY, stateCount, 5 * dt),
        new RolloutSettings(
            IntegrationScheme.MIDPOINT,
            dt,
            stepCount,
            Math.pow(FINAL_RETURN_WEIGHT, 1.0 / stepCount),
            1,
            scales.horizon(),
            true,
            new double[0][]),
        new FitSettings(10, BATCH_SIZE, 5e-3, 0.02, true),
        new ValidationSettings(4, 128, validationSeconds, true),
        NO_WARM_START,
        robust
            ? new AdversarySettings(
                AdversarySettings.Scaling.RELATIVE,
                0.025,
                0.05,
                0.025,
                0.1,
                selectUncertainParameters(problem))
            : null);
  }

  /// Creates the settings that the published experiments share. The task file overrides the others.
  public static FviSettings createPaperSettings(Problem problem, boolean robust) {
    return new FviSettings(
        25,
        "",
        new NetworkSettings(NetworkSettings.Initialization.PUBLISHED, 4, 3, 96, 1),
        createSamplingSettings(problem, SamplingSettings.Mode.DP, 51200, 0.1),
        new RolloutSettings(
            IntegrationScheme.EULER, 0.008, 45, 0.85, 0.65, 5, false, createStateBounds(problem)),
        new FitSettings(20, 256, 1e-5, 1, false),
        new ValidationSettings(5, 64, problem.scales().horizon(), false),
        NO_WARM_START,
        robust
            ? new AdversarySettings(
                AdversarySettings.Scaling.ABSOLUTE,
                0.025,
                0.1,
                0.025,
                0.15,
                selectUncertainParameters(problem))
            : null);
  }

  private static SamplingSettings createSamplingSettings(
      Problem problem, SamplingSettings.Mode mode, int stateCount, double intervalSeconds) {
    double[][] box = createStateBounds(problem);
    return new SamplingSettings(
        mode, stateCount, box, new SamplingSettings.Rtdp(box, 103, 50, intervalSeconds, 1e-6));
  }

  /// Returns the task's state ranges. A state that is not fed back is fixed at its trim.
  private static double[][] createStateBounds(Problem problem) {
    double[][] bounds = new double[problem.coordinates().size()][2];
    for (int k = 0; k < problem.coordinates().feedbackStateCount(); k++) {
      Range range = problem.scales().region().getRange(k);
      bounds[k] = new double[] {range.low(), range.high()};
    }
    return bounds;
  }

  /// With input limits, and more so with wrapped angles, the optimal policy is far from LQR.
  private static int selectIterationCount(Problem problem) {
    if (Arrays.stream(problem.coordinates().periods()).anyMatch(period -> period != 0)) {
      return 80;
    }
    return problem.frame().hasInputLimits() ? 40 : 32;
  }

  /// Returns the nonzero parameters of the dynamics that have a range, or all of them if none has.
  private static List<String> selectUncertainParameters(Problem problem) {
    List<String> referencedNames =
        problem.model().getEquations().getDerivatives().stream()
            .flatMap(derivative -> ExprAnalysis.collectVariables(derivative).stream())
            .toList();
    List<PlantParameter> candidates =
        problem.model().getDeclaredParameters().stream()
            .filter(
                parameter -> parameter.value() != 0 && referencedNames.contains(parameter.name()))
            .toList();
    List<PlantParameter> boundedParameters =
        candidates.stream().filter(parameter -> parameter.range().hasFiniteBound()).toList();
    return (boundedParameters.isEmpty() ? candidates : boundedParameters)
        .stream().map(PlantParameter::name).toList();
  }
}
