package org.ctrlbench.adp.learn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.models.policy.Law;

/// The iterations on one dataset, before any of them is evaluated on the plant.
///
/// @param iterates those with a positive critic, in order
/// @param exact whether they converged to a critic that fits the data to the solver's accuracy
/// @param basisResidual the largest relative residual of a step since the last undamped iterate.
///   Damping shrinks a residual whatever the basis, so that of a damped final iterate would hide a
///   poor one
record IterationSequence(List<PolicyIterate> iterates, boolean exact, double basisResidual) {
  /// The factor by which the damping decreases after each successful step.
  static final double DAMPING_DECAY = 3;

  /// A relative residual below this is integration error.
  static final double EXACT_RESIDUAL = 1e-6;

  /// The sequence has converged when the cost of the input change is this fraction of the cost
  /// rate. An accurate fit lowers it to the squared residual, down to the second value.
  private static final double CHANGE_TOLERANCE = 1e-4;

  private static final double EXACT_CHANGE_TOLERANCE = 1e-12;

  /// The sequence ends when its penalties reach this sum.
  private static final int MAX_PENALTY = 6;

  private static final int NEGATIVE_CRITIC_PENALTY = 1;
  private static final int GROWING_STEP_PENALTY = 3;

  /// Iterates from `initialIterate` until convergence, for at most the configured number of steps.
  /// A negative critic shows that the evaluated policy is unstable, so its step is repeated with
  /// more damping.
  ///
  /// @param nearTrim whether `dataset` lies in the linear neighborhood of the trim
  static IterationSequence runIterations(
      LearningRun run,
      PolicyIterate initialIterate,
      BasisSet bases,
      Dataset dataset,
      boolean nearTrim) {
    PlantContext plant = run.plant();
    AdpAlgorithm.IterationStep step = run.algorithm().createStep(bases, dataset);
    double damping = run.algorithm().getInitialDamping();
    boolean isFlow = damping > 0;
    var iterates = new ArrayList<PolicyIterate>();
    PolicyIterate current = initialIterate;
    double previousChange = Double.POSITIVE_INFINITY;
    double basisResidual = 0;
    int penalty = 0;
    for (int k = 0; k < run.settings().iterationCount() && penalty < MAX_PENALTY; k++) {
      PolicyIterate next = step.computeNextIterate(current, damping);
      run.recorder().recordIteration(next, damping);
      basisResidual = Math.max(basisResidual, next.getRelativeResidual());
      // A flow needs no stable intermediate policy, and rejecting its negative values would stall
      // it.
      boolean positive =
          nearTrim
              ? CriticChecks.isConvexAtTrim(plant, next)
              : isFlow || CriticChecks.isMostlyPositive(plant, next, dataset.episodes());
      if (!positive) {
        damping =
            Math.max(
                DAMPING_DECAY * DAMPING_DECAY * damping,
                1 / plant.valueMetric().getTimeConstantSeconds());
        penalty += NEGATIVE_CRITIC_PENALTY;
        continue;
      }
      iterates.add(next);
      boolean nearlyUndamped = damping < plant.scales().minDecayRate();
      if (nearlyUndamped) {
        basisResidual = next.getRelativeResidual();
        double change = computeRelativeChange(plant, current.law(), next.law(), dataset.episodes());
        boolean exactFit = next.getRelativeResidual() < EXACT_RESIDUAL;
        double squaredResidual = Math.pow(next.getRelativeResidual(), 2);
        if (change < Math.clamp(squaredResidual, EXACT_CHANGE_TOLERANCE, CHANGE_TOLERANCE)) {
          return new IterationSequence(iterates, exactFit, basisResidual);
        }
        penalty += change > previousChange ? GROWING_STEP_PENALTY : 0;
        previousChange = change;
      }
      current = next;
      damping = nearlyUndamped && !isFlow ? 0 : damping / DAMPING_DECAY;
    }
    return new IterationSequence(iterates, false, basisResidual);
  }

  /// Returns Σ ΔvᵀRΔv / Σ r(y, v), weighted over the initial states of `episodes`.
  static double computeRelativeChange(
      PlantContext plant, Law previousLaw, Law nextLaw, List<EpisodeSpec> episodes) {
    return computeRelativeChange(plant, previousLaw, nextLaw, previousLaw, episodes);
  }

  /// Returns the same with the cost rate of `referenceLaw`.
  static double computeRelativeChange(
      PlantContext plant,
      Law previousLaw,
      Law nextLaw,
      Law referenceLaw,
      List<EpisodeSpec> episodes) {
    double changeCost = 0;
    double totalCost = 0;
    for (EpisodeSpec episode : episodes) {
      double[] y = episode.initialState();
      double[] v = plant.computeInput(previousLaw, y);
      double[] inputChange = plant.computeInput(nextLaw, y);
      Arrays.setAll(inputChange, j -> inputChange[j] - v[j]);
      changeCost += episode.weight() * plant.cost().computeQuadraticInputRate(inputChange);
      totalCost += episode.weight() * plant.cost().rate(y, plant.computeInput(referenceLaw, y));
    }
    return changeCost / totalCost;
  }
}
