package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;

/// Fits the unknowns and the noise levels of a predictor by maximum likelihood.
///
/// Each iteration takes a Levenberg-Marquardt step in the unknowns for fixed filter gains, and
/// multiplies each noise level by a power of its ratio of observed to expected squared score. The
/// process noise thus falls as the model improves, which leads from a nearly convex regression to
/// an efficient estimate.
final class PredictionErrorFitter {
  private static final int MAX_ITERATION_COUNT = 40;
  private static final int MAX_TRIAL_COUNT = 7;

  /// A step that reduces the deviance by less than this is below 0.2 standard errors.
  private static final double STEP_TOLERANCE = 0.04;

  /// A noise level has converged if the deviance's derivative in its logarithm is below this.
  private static final double NOISE_TOLERANCE = 0.7;

  /// It has also converged if its ratio of scores is this close to 1.
  private static final double NOISE_RATIO_TOLERANCE = 0.02;

  /// A level with a larger ratio of scores has not converged. The ratio of a small process noise
  /// averages few independent terms, so it scatters more.
  private static final double MAX_PROCESS_RATIO = 2;

  private static final double MAX_SENSOR_RATIO = 1.05;

  private static final double MAX_NOISE_FACTOR = 50;
  private static final double MAX_NOISE_EXPONENT = 16;

  /// The largest factor by which a parameter changes in one step.
  private static final double MAX_PARAMETER_FACTOR = 4;

  /// The largest change of the delay in one step, in rows.
  private static final double MAX_DELAY_CHANGE = 3;

  private final PredictionFilter filter;
  private final FitData data;
  private final double[] noiseExponents;
  private final double[] noiseDirections;

  private PredictionErrorFitter(PredictionFilter filter, Predictor predictor) {
    this.filter = filter;
    this.data = filter.data;
    this.noiseExponents = new double[predictor.noise().getLevels().length];
    this.noiseDirections = new double[noiseExponents.length];
  }

  /// Returns the fit that starts from `initial`. The trace of `filter` is then that of the fit.
  static Fit fitPredictor(PredictionFilter filter, Predictor initial) {
    return new PredictionErrorFitter(filter, initial).iterate(initial, true);
  }

  /// Returns the fit with the noise levels of `initial`.
  static Fit fitUnknowns(PredictionFilter filter, Predictor initial) {
    return new PredictionErrorFitter(filter, initial).iterate(initial, false);
  }

  private Fit iterate(Predictor initial, boolean fitsNoise) {
    Predictor predictor = initial;
    for (int iteration = 0; ; iteration++) {
      var fit = new Fit(data, predictor, filter.runFilter(predictor));
      if (iteration == MAX_ITERATION_COUNT) {
        return fit;
      }
      Optional<NoiseModel> noise = fitsNoise ? updateNoise(predictor) : Optional.empty();
      Optional<Predictor> improved = improveUnknowns(fit);
      if (noise.isEmpty() && improved.isEmpty()) {
        return fit;
      }
      predictor = improved.orElse(predictor).withNoise(noise.orElse(predictor.noise()));
    }
  }

  /// Returns the next noise levels; empty if they have converged.
  private Optional<NoiseModel> updateNoise(Predictor predictor) {
    var smoother = new DisturbanceSmoother(filter);
    double[] levels = predictor.noise().getLevels();
    double[] proposed = levels.clone();
    boolean[] isSignificant = new boolean[levels.length];
    for (int k = 0; k < levels.length; k++) {
      double ratio = smoother.squaredScores[k] / smoother.expectedScores[k];
      if (!(ratio >= 0 && Double.isFinite(ratio))) {
        continue;
      }
      // The exponent doubles while the level keeps moving in one direction.
      double direction = Math.signum(ratio - 1);
      noiseExponents[k] =
          direction == noiseDirections[k]
              ? Math.min(MAX_NOISE_EXPONENT, 2 * noiseExponents[k])
              : Math.max(1, noiseExponents[k] / 4);
      noiseDirections[k] = direction;
      proposed[k] *=
          Math.clamp(Math.pow(ratio, noiseExponents[k]), 1 / MAX_NOISE_FACTOR, MAX_NOISE_FACTOR);
      // Near 0 a level has little effect on the deviance, even if its optimum is far higher.
      isSignificant[k] =
          ratio > (k < filter.trace.directionCount ? MAX_PROCESS_RATIO : MAX_SENSOR_RATIO)
              || (Math.abs(ratio - 1) > NOISE_RATIO_TOLERANCE
                  && Math.abs(ratio - 1) * levels[k] * smoother.expectedScores[k]
                      > NOISE_TOLERANCE);
    }
    NoiseModel noise = predictor.noise().withLevels(proposed, predictor.structure().nominal, data);
    double[] clamped = noise.getLevels();
    return IntStream.range(0, levels.length)
            .anyMatch(k -> isSignificant[k] && Math.abs(clamped[k] / levels[k] - 1) > 1e-3)
        ? Optional.of(noise)
        : Optional.empty();
  }

  /// Returns a predictor with a lower error under the present gains; empty if there is none.
  private Optional<Predictor> improveUnknowns(Fit fit) {
    Predictor predictor = fit.predictor();
    ModelStructure structure = predictor.structure();
    QuadraticModel model = fit.createQuadraticModel();
    double cost = fit.sums().squaredErrorSum + structure.computePriorCost(predictor.values());
    double damping = 0;
    for (int trial = 0; trial < MAX_TRIAL_COUNT; trial++) {
      double[] point = solveWithinLimits(model, predictor.values(), damping);
      double expectedDecrease = -model.computeCost(point);
      if (Math.abs(expectedDecrease) < STEP_TOLERANCE) {
        break;
      }
      Predictor candidate = predictor.withValues(model.toValues(point));
      if (expectedDecrease > 0
          && filter.computeFixedGainError(candidate)
                  + structure.computePriorCost(candidate.values())
              < cost - Math.min(STEP_TOLERANCE, expectedDecrease / 2)) {
        return Optional.of(candidate);
      }
      // The curvature along the rejected step is the damping that about halves it.
      double squaredLength = 0;
      for (int k = 0; k < point.length; k++) {
        squaredLength += Math.pow(point[k] - model.currentPoint[k], 2);
      }
      damping = Math.max(5 * damping, Math.abs(expectedDecrease) / squaredLength);
    }
    return Optional.empty();
  }

  /// Minimizes `model`, fixing one unknown after another at the limit that it would exceed.
  private double[] solveWithinLimits(QuadraticModel model, double[] values, double damping) {
    int[] freeIndices = model.getAllIndices();
    double[] point = model.currentPoint;
    while (true) {
      point = model.minimize(freeIndices, point, damping).point();
      int worstIndex = -1;
      double worstFraction = 1;
      for (int k : freeIndices) {
        double value = model.toValue(k, point[k]);
        double limited = computeStepLimits(model.unknowns.get(k), values[k]).clamp(value);
        double fraction = (limited - values[k]) / (value - values[k]);
        if (limited != value && fraction < worstFraction) {
          worstIndex = k;
          worstFraction = fraction;
        }
      }
      if (worstIndex < 0) {
        return point;
      }
      int fixedIndex = worstIndex;
      double start = model.currentPoint[fixedIndex];
      point[fixedIndex] = start + worstFraction * (point[fixedIndex] - start);
      freeIndices = Arrays.stream(freeIndices).filter(k -> k != fixedIndex).toArray();
    }
  }

  private Range computeStepLimits(Unknown unknown, double value) {
    double low = Double.NEGATIVE_INFINITY;
    double high = Double.POSITIVE_INFINITY;
    if (unknown.role() instanceof Unknown.Delay) {
      low = value - MAX_DELAY_CHANGE * data.stepSeconds;
      high = value + MAX_DELAY_CHANGE * data.stepSeconds;
    } else if (unknown.role() instanceof Unknown.Parameter && unknown.priorMean() != 0) {
      // A parameter that is near 0 may return to its nominal value at once.
      double near = value / MAX_PARAMETER_FACTOR;
      double far =
          Math.copySign(
              Math.max(Math.abs(value) * MAX_PARAMETER_FACTOR, Math.abs(unknown.priorMean())),
              value);
      low = Math.min(near, far);
      high = Math.max(near, far);
    }
    return new Range(unknown.bounds().clamp(low), unknown.bounds().clamp(high));
  }
}
