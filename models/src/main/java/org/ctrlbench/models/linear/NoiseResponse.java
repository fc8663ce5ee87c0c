package org.ctrlbench.models.linear;

import java.util.Arrays;
import org.ejml.simple.SimpleMatrix;

/// The stationary response of a stable, sampled [LinearLoop] to white noise that is held for one
/// sample.
public final class NoiseResponse {
  /// The covariance sums 2 to this power samples at most.
  private static final int MAX_DOUBLING_COUNT = 60;

  private static final double NEGLIGIBLE_TRANSITION = 1e-12;

  private NoiseResponse() {}

  /// Returns the standard deviation of each entry of ξ at the sample instants. Each column of the
  /// two matrices is the effect of one independent noise of unit variance.
  ///
  /// @param h the sample time in seconds, which must be positive
  /// @param measurementErrors the error in the ξ that the controller sees
  /// @param rateErrors the term that is added to dξ/dt
  public static double[] computeDeviations(
      LinearLoop loop, double h, SimpleMatrix measurementErrors, SimpleMatrix rateErrors) {
    DeltaLoop sampled = loop.discretize(h);
    int size = sampled.A().getNumRows();
    // A measurement reaches the input through K, and the controller's states through their rows.
    SimpleMatrix controllerRows = loop.A().minus(loop.extractPlantMatrix());
    SimpleMatrix measurementEffect =
        padRows(controllerRows.mult(measurementErrors), size)
            .minus(sampled.B().mult(loop.K()).mult(measurementErrors))
            .scale(h);
    SimpleMatrix G =
        measurementEffect.concatColumns(
            padRows(loop.computeHoldIntegral(h).mult(rateErrors), size));
    // Σ = Σₖ Φᵏ G Gᵀ Φᵏᵀ, summed by doubling.
    SimpleMatrix covariance = G.mult(G.transpose());
    SimpleMatrix transition =
        SimpleMatrix.identity(size).plus(h, sampled.computeClosedLoopMatrix());
    for (int k = 0;
        k < MAX_DOUBLING_COUNT && transition.elementMaxAbs() > NEGLIGIBLE_TRANSITION;
        k++) {
      covariance = covariance.plus(transition.mult(covariance).mult(transition.transpose()));
      transition = transition.mult(transition);
    }
    double[] variances = covariance.diag().getDDRM().getData();
    return Arrays.stream(variances, 0, loop.getStateCount())
        .map(variance -> Math.sqrt(Math.max(0, variance)))
        .toArray();
  }

  private static SimpleMatrix padRows(SimpleMatrix M, int rowCount) {
    var padded = new SimpleMatrix(rowCount, M.getNumCols());
    padded.insertIntoThis(0, 0, M);
    return padded;
  }
}
