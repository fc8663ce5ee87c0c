package org.ctrlbench.adp.algorithm;

/// The condition numbers of CT-VI's two Gram matrices.
///
/// @param phi that of ∫ ΦΦᵀ dt
/// @param sigma that of ∫ ΣΣᵀ dt, where Σ = (u₁Ψ₁, ..., uₘΨₘ, Θ)
public record GramConditionNumbers(double phi, double sigma) {}
