package org.ctrlbench.models.identification;

/// A predictor that was fitted to `data`.
///
/// @param sums the sums of a filter pass with `predictor`
record Fit(FitData data, Predictor predictor, NormalEquations sums) {
  /// Returns −2 log-posterior plus the penalties of the optional unknowns. Fits to the same data
  /// are compared by it.
  double computeScore() {
    ModelStructure structure = predictor.structure();
    return sums.getDeviance()
        + structure.computePriorCost(predictor.values())
        + structure.unknowns.stream().mapToDouble(unknown -> unknown.computePenalty(data)).sum();
  }

  QuadraticModel createQuadraticModel() {
    return new QuadraticModel(sums, predictor.values());
  }
}
