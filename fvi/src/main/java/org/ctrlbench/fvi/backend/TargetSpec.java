package org.ctrlbench.fvi.backend;

/// The regression target of a state: the λ-return of one rollout of N steps.
///
/// ```
/// Yₖ = min(Σⱼ γʲ dt (q + r)ⱼ + γᵏ V(xₖ), scale |e(x₀)|² + maxExcessValue), over j < k
/// Y = (1 − λ) (Y₁ + λ Y₂ + … + λᴺ⁻² Yₙ₋₁) + λᴺ⁻¹ Yₙ
/// ```
///
/// The fast entries of e are 0 in the fit, because the first step skips the fast transient, whose
/// cost they represent; see [org.ctrlbench.fvi.problem.FeatureMap].
///
/// @param discountRate −ln γ / dt, in 1/s
/// @param relativeLoss whether the loss at x₀ has the weight 1 / (V(x₀) / scale + [#VALUE_OFFSET])
///   instead of 1
public record TargetSpec(
    int stepCount,
    double lambda,
    double discountRate,
    double maxExcessValue,
    boolean relativeLoss) {
  /// Keeps the weight of the relative loss finite at the goal.
  public static final double VALUE_OFFSET = 0.01;
}
