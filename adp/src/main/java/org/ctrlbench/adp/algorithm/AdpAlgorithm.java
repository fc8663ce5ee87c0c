package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.models.policy.Law;
import org.jspecify.annotations.Nullable;

/// One of the four algorithms, bound to a plant for one call of a learner.
public interface AdpAlgorithm {
  /// Performs iterations on one stage of bases and one dataset.
  @FunctionalInterface
  interface IterationStep {
    /// Returns the iterate that follows `current`.
    ///
    /// @param damping the rate λ, in 1/s, of a proximal term: the new critic V must explain the
    ///   cost rate less λ (V − V_current). With 0 the step is one of policy iteration. The current
    ///   policy may be unstable if λ exceeds twice its growth rate.
    /// @throws DivergenceException if the plant or the weights diverge
    /// @throws RankDeficiencyException if the data do not determine the weights
    PolicyIterate computeNextIterate(PolicyIterate current, double damping);
  }

  /// Returns what [#createStep] reads of its dataset.
  DataRequest.Content getRequiredContent();

  IterationStep createStep(BasisSet bases, Dataset dataset);

  /// Returns the law that these weights define.
  Law createLaw(BasisSet bases, double[] criticWeights, double[][] actorWeights);

  /// Returns the damping of the first iteration: 0 for policy iteration, and positive for a flow.
  default double getInitialDamping() {
    return 0;
  }

  /// Returns the condition numbers of the published CT-VI, once it has data.
  default @Nullable GramConditionNumbers getGramConditionNumbers() {
    return null;
  }
}
