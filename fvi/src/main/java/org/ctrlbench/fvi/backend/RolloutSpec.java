package org.ctrlbench.fvi.backend;

import java.util.List;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.settings.IntegrationScheme;

/// The integration of the closed loop. Distances and derivatives are normalized by `halfRanges`.
///
/// With [IntegrationScheme#MIDPOINT], each rollout adapts its own step size. A learned policy can
/// be much stiffer than the initial one; an unstable step would raise the targets, which makes the
/// policy stiffer still. The relative change of the derivative between the two stages estimates
/// |λ|h/2 at no extra cost. Steps never exceed dt, because rollouts of unequal duration would bias
/// the gradient of the targets.
///
/// With either scheme, each stage first advances the [org.ctrlbench.fvi.problem.FastSubsystem], by
/// the step size divided by the number of stages.
///
/// @param dt the step size, in seconds
/// @param halfRanges the half-range of each fed-back state
/// @param clipBounds the range to which each design state is clamped after a step; angles are
///   wrapped instead
public record RolloutSpec(
    RolloutPerturbation perturbation,
    IntegrationScheme scheme,
    double dt,
    List<Double> halfRanges,
    List<Range> clipBounds) {
  /// The step size is chosen for this relative change of the derivative over half a step.
  public static final double TARGET_DERIVATIVE_CHANGE = 0.35;

  /// A step with a larger relative change is rejected: it counts as a step of zero duration.
  public static final double MAX_DERIVATIVE_CHANGE = 0.7;

  /// The minimum step size is dt divided by this.
  public static final double MAX_STEP_REDUCTION = 32;

  /// The maximum ratio of consecutive step sizes.
  public static final double MAX_STEP_GROWTH = 1.5;

  public RolloutSpec {
    halfRanges = List.copyOf(halfRanges);
    clipBounds = List.copyOf(clipBounds);
  }
}
