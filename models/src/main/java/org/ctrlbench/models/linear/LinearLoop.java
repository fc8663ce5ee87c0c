package org.ctrlbench.models.linear;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// The loop dξ/dt = A ξ + B u(t − τ), u = −K ξ, in continuous time or under a zero-order hold.
/// Under the hold the controller's states advance by z ← z + h A ξ, as integrators do in exported
/// code. A sample time h of 0 stands for continuous time. The matrices are shared, and must not be
/// modified.
///
/// @param controllerIndices the entries of ξ that belong to the controller. They act on the other
///   entries only through K, and their rows of B are 0
/// @param delaySeconds τ, the sum of the input delay and the measurement delay. In a time-invariant
///   loop the two have the same effect
public record LinearLoop(
    SimpleMatrix A,
    SimpleMatrix B,
    SimpleMatrix K,
    List<Integer> controllerIndices,
    double delaySeconds) {
  /// The order of the Padé approximant of a delay. Its error is below 1e-6 up to ω τ = 14.
  private static final int PADE_ORDER = 16;

  /// A delay is exact if it has at most this many samples over all inputs, or as many as the
  /// controller has states.
  private static final int MAX_DELAY_STATE_COUNT = 64;

  /// The search multiplies h by this factor, which is small so that it finds the first instability.
  private static final double SEARCH_FACTOR = 1.03;

  /// Below this fraction of the shortest time constant the poles move linearly with h, so the
  /// search doubles h.
  private static final double LINEAR_RELATIVE_SAMPLE_TIME = 0.02;

  /// The search starts at this fraction of the shortest time constant.
  private static final double MIN_RELATIVE_SAMPLE_TIME = 1e-6;

  /// The search ends at this multiple of the longest time constant.
  private static final double MAX_RELATIVE_SAMPLE_TIME = 1e4;

  private static final int BISECTION_COUNT = 45;

  /// Creates a loop without a delay.
  public LinearLoop(
      SimpleMatrix A, SimpleMatrix B, SimpleMatrix K, List<Integer> controllerIndices) {
    this(A, B, K, controllerIndices, 0);
  }

  public int getStateCount() {
    return A.getNumRows();
  }

  public int getInputCount() {
    return B.getNumCols();
  }

  /// Returns A − B K, which ignores the delay.
  public SimpleMatrix computeClosedLoopMatrix() {
    return A.minus(B.mult(K));
  }

  /// Returns the loop of the states at `indices`, with the other states fixed at 0.
  public LinearLoop selectStates(int[] indices) {
    int[] inputIndices = IntStream.range(0, getInputCount()).toArray();
    List<Integer> indexList = Arrays.stream(indices).boxed().toList();
    return new LinearLoop(
        Matrices.extractBlock(A, indices, indices),
        Matrices.extractBlock(B, indices, inputIndices),
        Matrices.extractBlock(K, inputIndices, indices),
        controllerIndices.stream().map(indexList::indexOf).filter(index -> index >= 0).toList(),
        delaySeconds);
  }

  /// Returns A with the controller's rows set to 0.
  public SimpleMatrix extractPlantMatrix() {
    SimpleMatrix plantMatrix = A.copy();
    controllerIndices.forEach(index -> plantMatrix.setRow(index, 0, new double[getStateCount()]));
    return plantMatrix;
  }

  /// Returns the Γ of ξ(t + h) − ξ(t) = Γ (A ξ(t) + B u). A controller state's row is that of h I.
  public SimpleMatrix computeHoldIntegral(double h) {
    int[] indices =
        IntStream.range(0, getStateCount()).filter(i -> !controllerIndices.contains(i)).toArray();
    SimpleMatrix gamma = SimpleMatrix.identity(getStateCount()).scale(h);
    if (indices.length > 0) {
      SimpleMatrix plantIntegral =
          MatrixExponential.computeIntegral(Matrices.extractBlock(A, indices, indices), h);
      for (int i = 0; i < indices.length; i++) {
        for (int j = 0; j < indices.length; j++) {
          gamma.set(indices[i], indices[j], plantIntegral.get(i, j));
        }
      }
    }
    return gamma;
  }

  /// Returns this loop with a delay of `seconds`.
  public LinearLoop withDelay(double seconds) {
    return new LinearLoop(A, B, K, controllerIndices, seconds);
  }

  /// Returns the loop in which each input j passes through ds/dt = `F` s + `g` uⱼ, and `c` s
  /// reaches the plant. The states s of all inputs are appended to ξ.
  public LinearLoop withInputFilter(SimpleMatrix F, SimpleMatrix g, SimpleMatrix c) {
    int n = getStateCount();
    SimpleMatrix identity = SimpleMatrix.identity(getInputCount());
    int size = n + getInputCount() * F.getNumRows();
    var newA = new SimpleMatrix(size, size);
    newA.insertIntoThis(0, 0, A);
    newA.insertIntoThis(0, n, B.kron(c));
    newA.insertIntoThis(n, n, identity.kron(F));
    var newB = new SimpleMatrix(size, getInputCount());
    newB.insertIntoThis(n, 0, identity.kron(g));
    var newK = new SimpleMatrix(getInputCount(), size);
    newK.insertIntoThis(0, 0, K);
    return new LinearLoop(newA, newB, newK, controllerIndices, delaySeconds);
  }

  /// Returns this loop if its delay can be represented exactly at the sample time `h`. Otherwise
  /// the delay becomes a Padé approximant, in its well-conditioned realization by Legendre
  /// polynomials.
  public LinearLoop approximateLongDelay(double h) {
    if (delaySeconds * getInputCount()
        <= h * Math.max(MAX_DELAY_STATE_COUNT, controllerIndices.size())) {
      return this;
    }
    var F = new SimpleMatrix(PADE_ORDER, PADE_ORDER);
    var g = new SimpleMatrix(PADE_ORDER, 1);
    for (int i = 0; i < PADE_ORDER; i++) {
      double rate = (2 * i + 1) / delaySeconds;
      g.set(i, i % 2 == 0 ? rate : -rate);
      for (int j = 0; j < PADE_ORDER; j++) {
        F.set(i, j, i < j || (i - j) % 2 == 0 ? -rate : rate);
      }
    }
    return withDelay(0).withInputFilter(F, g, SimpleMatrix.ones(1, PADE_ORDER));
  }

  /// Returns the loop at the sample instants; for `h` = 0, the continuous-time loop.
  public DeltaLoop discretize(double h) {
    return discretize(h, 0, 0);
  }

  /// Returns the same with a further delay of `extraSeconds` at the input `inputIndex`.
  public DeltaLoop discretize(double h, int inputIndex, double extraSeconds) {
    LinearLoop loop = approximateLongDelay(h);
    double[] delays = new double[getInputCount()];
    Arrays.fill(delays, loop.delaySeconds);
    delays[inputIndex] += extraSeconds;
    return DeltaLoop.of(loop, h, delays);
  }

  /// Returns the growth rate of the least stable mode in 1/s, which is negative for a stable loop:
  /// the spectral abscissa, or under a hold ln(ρ) / `h` with the spectral radius ρ.
  public double computeAbscissa(double h) {
    return discretize(h).computeAbscissa();
  }

  public boolean isStableAt(double h) {
    return computeAbscissa(h) < 0;
  }

  /// Returns the seconds up to which every sample time is stable: 0 if the continuous-time loop is
  /// unstable, and infinity if the search finds no limit.
  public double findMaxStableSampleTime() {
    double decayRate = -computeAbscissa(0);
    if (!(decayRate > 0)) {
      return 0;
    }
    double maxRate =
        Math.max(
            Matrices.computeSpectralRadius(computeClosedLoopMatrix()),
            Matrices.computeSpectralRadius(A));
    double stable = 0;
    double unstable = MIN_RELATIVE_SAMPLE_TIME / maxRate;
    while (isStableAt(unstable)) {
      if (unstable > MAX_RELATIVE_SAMPLE_TIME / decayRate) {
        return Double.POSITIVE_INFINITY;
      }
      stable = unstable;
      unstable *= stable * maxRate < LINEAR_RELATIVE_SAMPLE_TIME ? 2 : SEARCH_FACTOR;
    }
    for (int bisection = 0; bisection < BISECTION_COUNT; bisection++) {
      double midpoint = (stable + unstable) / 2;
      if (isStableAt(midpoint)) {
        stable = midpoint;
      } else {
        unstable = midpoint;
      }
    }
    return stable;
  }
}
