package org.ctrlbench.envs.design;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// Design coordinates about one trim (xe, ue): converts between (x, u) and (y, v), saturates v, and
/// applies the anti-windup that goes with those limits.
public final class Frame {
  private final Coordinates coordinates;
  private final List<InputVariable> inputs;
  private final Trim trim;
  private final Range[] inputLimits;
  private final IntegralState[] integrators;
  private final @Nullable AntiWindup antiWindup;
  private final boolean limited;
  private final boolean physical;

  // Private copies, because the accessors of Coordinates and Trim copy on every call.
  private final double[][] Sx;

  private final double[][] Su;
  private final double[][] SuInverse;
  private final SparseMatrix sparseSx;
  private final SparseMatrix sparseSxInverse;
  private final SparseMatrix sparseSuInverse;
  private final SparseMatrix sparseSu;
  private final double[] xe;
  private final double[] ue;

  public Frame(Coordinates coordinates, List<InputVariable> inputs, Trim trim) {
    this(coordinates, inputs, trim, null);
  }

  private Frame(
      Coordinates coordinates,
      List<InputVariable> inputs,
      Trim trim,
      @Nullable AntiWindup antiWindup) {
    this.antiWindup = antiWindup;
    this.coordinates = coordinates;
    this.inputs = List.copyOf(inputs);
    this.trim = trim;
    this.Sx = coordinates.Sx();

    this.Su = coordinates.Su();
    this.SuInverse = coordinates.SuInverse();
    this.sparseSx = new SparseMatrix(Sx);
    this.sparseSxInverse = new SparseMatrix(coordinates.SxInverse());
    this.sparseSu = new SparseMatrix(Su);
    this.sparseSuInverse = new SparseMatrix(SuInverse);
    this.xe = trim.x();
    this.ue = trim.u();
    this.inputLimits = inputs.stream().map(InputVariable::limit).toArray(Range[]::new);
    this.integrators = coordinates.integrators().toArray(IntegralState[]::new);
    this.limited = Arrays.stream(inputLimits).anyMatch(Range::hasFiniteBound);
    this.physical = isIdentityMap(Sx, xe) && isIdentityMap(Su, ue);
  }

  /// Returns the same coordinates about `newTrim`.
  public Frame withTrim(Trim newTrim) {
    return new Frame(coordinates, inputs, newTrim, antiWindup);
  }

  /// Returns the frame of a plant that has the further physical states `names`, which are appended
  /// to x and, as hidden states, to y. `extendedTrim` includes them.
  @Internal
  public Frame withFurtherStates(List<String> names, Trim extendedTrim) {
    return new Frame(coordinates.withFurtherStates(names), inputs, extendedTrim, antiWindup);
  }

  @Internal
  public Frame withAntiWindup(AntiWindup newAntiWindup) {
    return new Frame(coordinates, inputs, trim, newAntiWindup);
  }

  /// Returns the same frame with dz/dt = e at any input, for a regression that is linear in z.
  public Frame withoutAntiWindup() {
    return new Frame(coordinates, inputs, trim, null);
  }

  /// Returns whether dz/dt depends on the input, which needs both integrators and input limits.
  public boolean hasAntiWindup() {
    return antiWindup != null;
  }

  /// Overwrites the error e of each integrator with its dz/dt under the design input `v`, which may
  /// be saturated or not.
  public void applyAntiWindup(double[] outputErrors, double[] v) {
    if (antiWindup != null) {
      antiWindup.applyToErrors(outputErrors, toPhysicalInput(v));
    }
  }

  /// Returns the result of [#applyAntiWindup] as expressions.
  @Internal
  public List<Expr> buildIntegralRates(List<Expr> outputErrors, List<Expr> v) {
    List<Expr> deviation = ExprVectors.multiplyMatrix(SuInverse, v);
    return buildIntegralRatesForPhysicalInput(
        outputErrors,
        ExprVectors.createVector(
            ue.length, j -> ExprFactory.add(deviation.get(j), ExprFactory.createConstant(ue[j]))));
  }

  /// Returns the same for the physical input `u`.
  @Internal
  public List<Expr> buildIntegralRatesForPhysicalInput(List<Expr> outputErrors, List<Expr> u) {
    return antiWindup == null ? outputErrors : antiWindup.buildIntegralRates(outputErrors, u);
  }

  /// Writes dz/dt of each integrator at (`y`, `v`) to the first entries of `result`, for a
  /// reference of 0.
  public void computeIntegralRates(double[] y, double[] v, double[] result) {
    for (int k = 0; k < integrators.length; k++) {
      result[k] = coordinates.computeIntegralDerivative(integrators[k], y);
    }
    applyAntiWindup(result, v);
  }

  public Coordinates getCoordinates() {
    return coordinates;
  }

  public Trim getTrim() {
    return trim;
  }

  /// Returns whether y = x and v = u, so that no conversion is needed.
  public boolean isPhysical() {
    return physical;
  }

  public boolean hasInputLimits() {
    return limited;
  }

  /// Returns y = Sx (x − xe), with the integrators at 0 and angles not wrapped.
  public double[] toDesignState(double[] x) {
    return toDesignVector(sparseSx, x, xe);
  }

  /// Returns v = Su (u − ue).
  public double[] toDesignInput(double[] u) {
    return toDesignVector(sparseSu, u, ue);
  }

  /// Returns x = xe + Sx⁻¹ y.
  public double[] toPhysicalState(double[] y) {
    return toPhysicalVector(sparseSxInverse, y, xe);
  }

  /// Writes [#toPhysicalState] to `x`.
  @Internal
  public void computePhysicalState(double[] y, double[] x) {
    computePhysicalVector(sparseSxInverse, y, xe, x);
  }

  /// Writes [#toPhysicalInput] to `u`.
  @Internal
  public void computePhysicalInput(double[] v, double[] u) {
    computePhysicalVector(sparseSuInverse, v, ue, u);
  }

  /// Overwrites the entries of `y` other than the integrators with those of [#toDesignState].
  @Internal
  public void insertPhysicalState(double[] x, double[] y) {
    sparseSx.multiplyDeviation(x, xe, y);
  }

  /// Returns u = ue + Su⁻¹ v, not saturated.
  public double[] toPhysicalInput(double[] v) {
    return toPhysicalVector(sparseSuInverse, v, ue);
  }

  /// Writes dy/dt at (`y`, `v`) to `result`, given dx/dt in the first entries of
  /// `physicalDerivative`.
  public void computeDesignDerivative(
      double[] y, double[] v, double[] physicalDerivative, double[] result) {
    computeDesignDerivative(y, physicalDerivative, result);
    if (antiWindup != null) {
      double[] integralRates = new double[integrators.length];
      computeIntegralRates(y, v, integralRates);
      for (int k = 0; k < integrators.length; k++) {
        result[integrators[k].index()] = integralRates[k];
      }
    }
  }

  /// Writes the same without anti-windup, which is affine in the input.
  public void computeDesignDerivative(double[] y, double[] physicalDerivative, double[] result) {
    sparseSx.multiply(physicalDerivative, result);
    for (IntegralState integrator : integrators) {
      result[integrator.index()] = coordinates.computeIntegralDerivative(integrator, y);
    }
  }

  /// Writes G = Sx g Su⁻¹ in row-major order, given g in row-major order from `g[offset]`.
  void computeDesignInputMatrix(double[] g, int offset, double[] G) {
    int m = ue.length;
    Arrays.fill(G, 0, Sx.length * m, 0);
    for (int i = 0; i < xe.length; i++) {
      for (int j = 0; j < m; j++) {
        double entry = 0;
        for (int l = 0; l < m; l++) {
          entry += g[offset + i * m + l] * SuInverse[l][j];
        }
        for (int k = 0; entry != 0 && k < Sx.length; k++) {
          G[k * m + j] += Sx[k][i] * entry;
        }
      }
    }
  }

  /// Clamps the physical input that `v` represents to its limits, and overwrites `v` with the
  /// result.
  public void saturateInput(double[] v) {
    if (!limited) {
      return;
    }
    double[] u = physical ? v : toPhysicalInput(v);
    boolean clamped = false;
    for (int j = 0; j < inputLimits.length; j++) {
      if (!inputLimits[j].contains(u[j])) {
        u[j] = inputLimits[j].clamp(u[j]);
        clamped = true;
      }
    }
    if (clamped && !physical) {
      System.arraycopy(toDesignInput(u), 0, v, 0, u.length);
    }
  }

  /// Returns the range of the design input `inputIndex` over all physical inputs within the limits.
  public Range getDesignInputLimit(int inputIndex) {
    double low = 0;
    double high = 0;
    for (int k = 0; k < inputLimits.length; k++) {
      double weight = Su[inputIndex][k];
      if (weight != 0) {
        double atLowLimit = weight * (inputLimits[k].low() - ue[k]);
        double atHighLimit = weight * (inputLimits[k].high() - ue[k]);
        low += Math.min(atLowLimit, atHighLimit);
        high += Math.max(atLowLimit, atHighLimit);
      }
    }
    return new Range(low, high);
  }

  private double[] toDesignVector(SparseMatrix S, double[] physicalVector, double[] origin) {
    return physical ? physicalVector.clone() : S.multiplyDeviation(physicalVector, origin);
  }

  private double[] toPhysicalVector(SparseMatrix inverse, double[] designVector, double[] origin) {
    if (physical) {
      return Arrays.copyOf(designVector, origin.length);
    }
    double[] physicalVector = new double[origin.length];
    computePhysicalVector(inverse, designVector, origin, physicalVector);
    return physicalVector;
  }

  private void computePhysicalVector(
      SparseMatrix inverse, double[] designVector, double[] origin, double[] result) {
    if (physical) {
      System.arraycopy(designVector, 0, result, 0, origin.length);
      return;
    }
    inverse.multiply(designVector, result);
    for (int i = 0; i < origin.length; i++) {
      result[i] += origin[i];
    }
  }

  /// Returns whether S (x − origin) = x for all x.
  private static boolean isIdentityMap(double[][] S, double[] origin) {
    boolean identity = S.length == origin.length;
    for (int i = 0; identity && i < S.length; i++) {
      identity = origin[i] == 0;
      for (int j = 0; j < S.length; j++) {
        identity &= S[i][j] == (i == j ? 1 : 0);
      }
    }
    return identity;
  }
}
