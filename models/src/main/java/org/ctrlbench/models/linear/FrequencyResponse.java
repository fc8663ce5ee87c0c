package org.ctrlbench.models.linear;

import java.util.List;
import java.util.stream.DoubleStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.decomposition.hessenberg.HessenbergSimilarDecomposition_DDRM;
import org.ejml.simple.SimpleMatrix;

/// The response T = k (σ I − M)⁻¹ b of a stable system with one input and one output, at the
/// frequency ω in rad/s. In continuous time σ = jω. With a sample time h, σ = (exp(jωh) − 1) / h is
/// the delta operator, which stays accurate as h approaches 0.
public final class FrequencyResponse {
  /// Beyond the poles, the grid ends where |T| has fallen to this value.
  public static final double MIN_MAGNITUDE = 1e-10;

  /// The bound on the relative change of T's denominator between neighboring grid points.
  private static final double GRID_RESOLUTION = 0.25;

  /// The distance of the grid from 0 and from the Nyquist frequency, in steps.
  private static final double ENDPOINT_OFFSET = 1e-3;

  /// The step past a pole that is on the axis to working precision, relative to ω.
  private static final double MIN_RELATIVE_STEP = 1e-13;

  /// The recurrence rescales at this magnitude, and a subdiagonal entry below its inverse is 0.
  private static final double RESCALING_THRESHOLD = 1e100;

  /// The upper Hessenberg form of (0, k; b, M). It has the same T, and b is a multiple of e₁.
  private final double[][] hessenberg;

  /// The number of leading states that the input reaches.
  private final int order;

  private final List<Complex_F64> poles;
  private final double h;

  /// Creates the response in O(n³) operations, after which one frequency takes O(n²).
  ///
  /// @param poles the eigenvalues of `M`
  /// @param h the sample time in seconds; 0 for continuous time
  public FrequencyResponse(
      SimpleMatrix M, SimpleMatrix b, SimpleMatrix k, List<Complex_F64> poles, double h) {
    int n = M.getNumRows();
    var system = new SimpleMatrix(n + 1, n + 1);
    system.insertIntoThis(0, 1, k);
    system.insertIntoThis(1, 0, b);
    system.insertIntoThis(1, 1, M);
    var decomposition = new HessenbergSimilarDecomposition_DDRM(n + 1);
    decomposition.decompose(Matrices.balanceMatrix(system));
    this.hessenberg =
        SimpleMatrix.wrap(decomposition.getH(new DMatrixRMaj(n + 1, n + 1))).toArray2();
    int reachedCount = 0;
    while (reachedCount < n
        && Math.abs(hessenberg[reachedCount + 1][reachedCount]) > 1 / RESCALING_THRESHOLD) {
      reachedCount++;
    }
    this.order = reachedCount;
    this.poles = poles;
    this.h = h;
  }

  /// Returns T(`omega`) by Hyman's method: row i of (σ I − M) x = b x₀ is solved for xᵢ₋₁.
  public Complex_F64 computeResponse(double omega) {
    Complex_F64 sigma = computeSigma(omega);
    double[] real = new double[order + 1];
    double[] imaginary = new double[order + 1];
    real[order] = 1;
    for (int i = order; i >= 1; i--) {
      double[] row = hessenberg[i];
      double realSum = sigma.real * real[i] - sigma.imaginary * imaginary[i];
      double imaginarySum = sigma.real * imaginary[i] + sigma.imaginary * real[i];
      for (int j = i; j <= order; j++) {
        realSum -= row[j] * real[j];
        imaginarySum -= row[j] * imaginary[j];
      }
      real[i - 1] = realSum / row[i - 1];
      imaginary[i - 1] = imaginarySum / row[i - 1];
      double magnitude = Math.abs(real[i - 1]) + Math.abs(imaginary[i - 1]);
      if (magnitude > RESCALING_THRESHOLD) {
        for (int j = i - 1; j <= order; j++) {
          real[j] /= magnitude;
          imaginary[j] /= magnitude;
        }
      }
    }
    return new Complex_F64(
            Matrices.dot(real, hessenberg[0]), Matrices.dot(imaginary, hessenberg[0]))
        .divide(new Complex_F64(real[0], imaginary[0]));
  }

  /// Returns ascending frequencies between which T is nearly quadratic. The steps shrink with the
  /// distance to the poles, so the grid resolves any damping ratio and any spread of time scales.
  /// It omits 0 and the Nyquist frequency, where T is real.
  double[] createFrequencyGrid() {
    DoubleStream.Builder grid = DoubleStream.builder();
    double omega = ENDPOINT_OFFSET * computeStep(0);
    double endFrequency =
        h > 0
            ? Math.PI / h - ENDPOINT_OFFSET * computeStep(Math.PI / h)
            : 2 * poles.stream().mapToDouble(Complex_F64::getMagnitude).max().orElseThrow();
    while (omega < endFrequency) {
      grid.add(omega);
      omega += Math.max(computeStep(omega), MIN_RELATIVE_STEP * omega);
    }
    omega = endFrequency;
    grid.add(omega);
    // A distant zero can put a phase crossover far beyond the poles.
    while (h == 0 && computeResponse(omega).getMagnitude() > MIN_MAGNITUDE) {
      omega += Math.max(computeStep(omega), GRID_RESOLUTION * (omega - endFrequency) / 4);
      grid.add(omega);
    }
    return grid.build().toArray();
  }

  /// |d ln Π (σ − λᵢ) / dω| ≤ Σ 1 / |σ − λᵢ|, since |dσ/dω| = 1.
  private double computeStep(double omega) {
    Complex_F64 sigma = computeSigma(omega);
    double sum = 0;
    for (Complex_F64 pole : poles) {
      double dx = sigma.real - pole.real;
      double dy = sigma.imaginary - pole.imaginary;
      sum += 1 / Math.sqrt(dx * dx + dy * dy);
    }
    return Math.max(GRID_RESOLUTION / sum, 1 / RESCALING_THRESHOLD);
  }

  private Complex_F64 computeSigma(double omega) {
    if (h == 0) {
      return new Complex_F64(0, omega);
    }
    double halfSine = Math.sin(omega * h / 2);
    return new Complex_F64(-2 * halfSine * halfSine / h, Math.sin(omega * h) / h);
  }
}
