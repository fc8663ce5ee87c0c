package org.ctrlbench.models.policy;

/// A controller that applies a state-feedback law to an estimate of the state. A policy's gain and
/// value estimate are those of that law.
public interface EstimatorBasedLaw extends SampledLaw {
  /// Returns the law that receives the estimate.
  Law getStateFeedback();
}
