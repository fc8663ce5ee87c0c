package org.ctrlbench.models.identification;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Fits a model to the exact integrals of a continuous-time simulation, so that y(t₁) − y(t₀) = ∫
/// (a + G v) dt. Sampled or noisy data need [PlantIdentifier].
///
/// There are two kinds of correction. New parameter values are valid everywhere if the model error
/// is parametric. An affine term dA y + dB v + d is valid near the data for any model error.
public final class ModelCalibrator {
  /// A relative residual below this is quadrature error.
  private static final double EXACT_RESIDUAL = 1e-7;

  private static final double RANK_CUTOFF = 1e-8;

  /// A fitted model, in the frame of the initial model.
  ///
  /// @param relativeResidual the root mean square over the states of the residual norm divided by
  ///   the increment norm
  public record Calibration(DesignModel model, double relativeResidual) {
    /// Returns whether the residual is at the level of the quadrature error.
    public boolean isExact() {
      return relativeResidual < EXACT_RESIDUAL;
    }
  }

  private final List<Interval> intervals;
  private final Coordinates coordinates;

  /// The indices of the entries of y that are not integrators.
  private final int[] plantStateIndices;

  private final SimpleMatrix increments;
  private final SimpleMatrix rowWeights;
  private final SimpleMatrix stateWeights;

  /// Creates a calibrator for `intervals`, which have quadrature nodes and are in the model's
  /// frame.
  ///
  /// @param halfRanges the scale of each design state
  public ModelCalibrator(Coordinates coordinates, List<Interval> intervals, double[] halfRanges) {
    this.intervals = intervals;
    this.coordinates = coordinates;
    this.plantStateIndices = coordinates.getPlantStateIndices();
    this.increments =
        evaluatePerInterval(
            interval -> IntervalIntegrals.computeIncrement(interval, Sample::state));
    // Normalize each interval by its distance from the trim, then each state by its increments.
    this.rowWeights = new SimpleMatrix(intervals.size(), 1);
    for (int k = 0; k < intervals.size(); k++) {
      double distance = 1e-6;
      for (int i : plantStateIndices) {
        Interval interval = intervals.get(k);
        double magnitude =
            Math.abs(interval.start().state()[i]) + Math.abs(interval.end().state()[i]);
        distance = Math.max(distance, magnitude / halfRanges[i]);
      }
      rowWeights.set(k, 1 / distance);
    }
    this.stateWeights = new SimpleMatrix(1, plantStateIndices.length);
    for (int i = 0; i < plantStateIndices.length; i++) {
      double incrementNorm = increments.getColumn(i).elementMult(rowWeights).normF();
      stateWeights.set(i, 1 / Math.max(incrementNorm, 1e-5 * halfRanges[plantStateIndices[i]]));
    }
  }

  private ModelCalibrator(ModelCalibrator other, double[] rowWeights, double[] stateWeights) {
    this.intervals = other.intervals;
    this.coordinates = other.coordinates;
    this.plantStateIndices = other.plantStateIndices;
    this.increments = other.increments;
    this.rowWeights = new SimpleMatrix(rowWeights);
    this.stateWeights = new SimpleMatrix(stateWeights).transpose();
  }

  /// Returns a calibrator for the same data, with one weight per interval and one per plant state.
  public ModelCalibrator withWeights(double[] rowWeights, double[] stateWeights) {
    return new ModelCalibrator(this, rowWeights, stateWeights);
  }

  /// Fits the parameters, and adds an affine term only if they do not explain the data.
  public Calibration fitBestModel(DesignModel model) {
    Calibration parametric = fitParameters(model);
    if (parametric.isExact()) {
      return parametric;
    }
    // Parameters fitted to a non-parametric error extrapolate badly, so they are kept only if
    // they reduce the residual threefold.
    Calibration affineOnly = fitAffineCorrection(model);
    Calibration combined = fitAffineCorrection(parametric.model());
    return combined.relativeResidual() < affineOnly.relativeResidual() / 3 && !affineOnly.isExact()
        ? combined
        : affineOnly;
  }

  /// Fits the parameters, without changing their signs; see [ParameterFit].
  public Calibration fitParameters(DesignModel model) {
    double residualScale = Math.sqrt(plantStateIndices.length);
    ParameterFit.Solution solution =
        ParameterFit.fitParameters(
            model.getParameterValues(),
            p -> computeWeightedResiduals(model.withParameters(p)).getDDRM().getData(),
            1e-4 * EXACT_RESIDUAL * residualScale);
    double residualNorm = solution.residualNorm();
    return new Calibration(
        model.withParameters(solution.parameters()),
        Double.isFinite(residualNorm) ? residualNorm / residualScale : Double.POSITIVE_INFINITY);
  }

  /// Adds the affine term that minimizes the weighted residual.
  public Calibration fitAffineCorrection(DesignModel model) {
    int m = coordinates.getInputCount();
    // residual = dA ∫ y dt + dB ∫ v dt + d (t₁ − t₀)
    double[][] rows = new double[intervals.size()][plantStateIndices.length + m + 1];
    for (int k = 0; k < rows.length; k++) {
      double[] y = IntervalIntegrals.integrate(intervals.get(k), Sample::state);
      double[] v = IntervalIntegrals.integrate(intervals.get(k), Sample::input);
      for (int j = 0; j < rows[k].length; j++) {
        int inputIndex = j - plantStateIndices.length;
        double integral =
            inputIndex < 0
                ? y[plantStateIndices[j]]
                : inputIndex < m ? v[inputIndex] : intervals.get(k).getDurationSeconds();
        rows[k][j] = rowWeights.get(k) * integral;
      }
    }
    SimpleMatrix residuals = computeWeightedResiduals(model);
    if (residuals.hasUncountable()) {
      return new Calibration(model, Double.POSITIVE_INFINITY);
    }
    LeastSquares fit = LeastSquares.solve(rows, residuals.toArray2(), RANK_CUTOFF);
    double[][] dA = new double[coordinates.size()][coordinates.size()];
    double[][] dB = new double[coordinates.size()][m];
    double[] d = new double[coordinates.size()];
    for (int i = 0; i < plantStateIndices.length; i++) {
      SimpleMatrix weights = fit.getSolution().getColumn(i).divide(stateWeights.get(i));
      for (int j = 0; j < plantStateIndices.length; j++) {
        dA[plantStateIndices[i]][plantStateIndices[j]] = weights.get(j);
      }
      Arrays.setAll(dB[plantStateIndices[i]], j -> weights.get(plantStateIndices.length + j));
      d[plantStateIndices[i]] = weights.get(plantStateIndices.length + m);
    }
    return new Calibration(
        model.withCorrection(dA, dB, d),
        fit.computeRelativeResidual() * computeRelativeResidual(residuals));
  }

  /// Returns the weighted y(t₁) − y(t₀) − ∫ (a + G v) dt, with one row per interval.
  private SimpleMatrix computeWeightedResiduals(DesignModel model) {
    double[] derivative = new double[coordinates.size()];
    SimpleMatrix predicted =
        evaluatePerInterval(interval ->
            IntervalIntegrals.integrate(
                interval,
                node -> {
                  model.computeDerivative(node.state(), node.input(), derivative);
                  return derivative;
                }));
    return increments.minus(predicted).elementMult(rowWeights.mult(stateWeights));
  }

  private double computeRelativeResidual(SimpleMatrix residuals) {
    return residuals.hasUncountable()
        ? Double.POSITIVE_INFINITY
        : residuals.normF() / Math.sqrt(plantStateIndices.length);
  }

  private SimpleMatrix evaluatePerInterval(Function<Interval, double[]> vector) {
    SimpleMatrix matrix =
        Matrices.fromRows(intervals.stream().map(vector).toArray(double[][]::new));
    return Matrices.extractBlock(
        matrix, IntStream.range(0, intervals.size()).toArray(), plantStateIndices);
  }
}
