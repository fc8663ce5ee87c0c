package org.ctrlbench.envs.design;

import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.numerics.Internal;
import org.ejml.simple.SimpleMatrix;

/// A plant in design coordinates: dy/dt = a(y) + G(y) v, where a includes the trim input and the
/// integrators. v is not saturated. The [ModelAccessGuard] checks and counts every evaluation.
/// Threads may share a model.
public final class DesignModel {
  private final Plant plant;
  private final Frame frame;
  private final EquilibriumSpec equilibrium;
  private final ModelAccessGuard guard;
  private final int n;
  private final int m;

  @Internal
  public DesignModel(
      Plant plant, Frame frame, EquilibriumSpec equilibrium, ModelAccessGuard guard) {
    this.plant = plant;
    this.frame = frame;
    this.equilibrium = equilibrium;
    this.guard = guard;
    this.n = frame.getTrim().getStateCount();
    this.m = frame.getTrim().getInputCount();
  }

  public Frame getFrame() {
    return frame;
  }

  @Internal
  public EquilibriumSpec getEquilibrium() {
    return equilibrium;
  }

  /// Returns a model of `newPlant` with the same frame and guard.
  @Internal
  public DesignModel withPlant(Plant newPlant, EquilibriumSpec newEquilibrium) {
    return new DesignModel(newPlant, frame, newEquilibrium, guard);
  }

  /// Returns the parameters' names, nominal values and ranges.
  public List<PlantParameter> getDeclaredParameters() {
    return plant.getEquations().getParameters();
  }

  public double[] getParameterValues() {
    guard.requireInputGainAccess();
    return plant.getParameterValues();
  }

  /// Returns the physical equations, for a method that compiles its own code.
  public Equations getEquations() {
    guard.requireDriftAccess();
    return plant.getEquations();
  }

  /// Returns the physical plant with any correction. Its evaluations are not counted.
  public Plant getPlant() {
    guard.requireDriftAccess();
    return plant;
  }

  /// Returns the model with other parameter values, in the same frame.
  public DesignModel withParameters(double[] values) {
    return new DesignModel(plant.withParameters(values), frame, equilibrium, guard);
  }

  /// Returns the model with `dA` y + `dB` v + `offset` added to dy/dt, replacing any earlier
  /// correction. The integrators' rows and columns are ignored.
  public DesignModel withCorrection(double[][] dA, double[][] dB, double[] offset) {
    Coordinates coordinates = frame.getCoordinates();
    var SxInverse = new SimpleMatrix(coordinates.SxInverse());
    SimpleMatrix A = SxInverse.mult(new SimpleMatrix(dA)).mult(new SimpleMatrix(coordinates.Sx()));
    SimpleMatrix B = SxInverse.mult(new SimpleMatrix(dB)).mult(new SimpleMatrix(coordinates.Su()));
    // d = Sx⁻¹ offset − A xe − B ue
    SimpleMatrix d =
        SxInverse.mult(new SimpleMatrix(offset))
            .minus(A.mult(new SimpleMatrix(frame.getTrim().x())))
            .minus(B.mult(new SimpleMatrix(frame.getTrim().u())));
    var correction = new AffineCorrection(A.toArray2(), B.toArray2(), d.getDDRM().getData());
    return new DesignModel(plant.withCorrection(correction), frame, equilibrium, guard);
  }

  /// Returns the same plant in design coordinates about `trim`.
  public DesignModel withTrim(Trim trim) {
    return new DesignModel(plant, frame.withTrim(trim), equilibrium, guard);
  }

  /// Returns the same plant in design coordinates about its own equilibrium.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if it has none near the current trim
  public DesignModel withEquilibriumTrim() {
    guard.requireDriftAccess();
    return withTrim(equilibrium.solveTrimNear(plant, frame.getTrim()));
  }

  /// Returns the model whose steep restoring terms are replaced by their secants, so that its
  /// Jacobian is [#linearizeForDesign]. It is this model if there are no such terms.
  public DesignModel withoutSteepTerms() {
    return plant.getEquations().hasSteepTerms()
        ? new DesignModel(plant.withoutSteepTerms(), frame, equilibrium, guard)
        : this;
  }

  /// Returns a model with the same variables and equilibrium specification, and dx/dt = 0. It
  /// contains neither f nor g, so a model-free method may fit it with [#withCorrection].
  public DesignModel createZeroDynamicsModel() {
    Equations equations = plant.getEquations();
    var zeroEquations =
        new Equations(
            equations.getStates(),
            equations.getInputs(),
            equations.getParameters(),
            Collections.nCopies(n, ExprFactory.ZERO));
    return new DesignModel(
        zeroEquations.createNominalPlant(), frame, equilibrium, new ModelAccessGuard());
  }

  /// Returns G alone, which a policy or a basis may retain.
  public InputGain getInputGain() {
    guard.requireInputGainAccess();
    return new InputGain(plant, frame);
  }

  /// Writes a(y) + G(y) v to `result`. Entries of `y` and `result` beyond the design state are
  /// ignored.
  public void computeDerivative(double[] y, double[] v, double[] result) {
    guard.requireDriftAccess();
    guard.counter.evaluationCount.increment();
    if (frame.isPhysical()) {
      plant.computeDerivative(y, v, result);
      return;
    }
    double[] physicalDerivative = new double[n];
    plant.computeDerivative(frame.toPhysicalState(y), frame.toPhysicalInput(v), physicalDerivative);
    frame.computeDesignDerivative(y, physicalDerivative, result);
  }

  /// Writes a(y), and G(y) in row-major order.
  public void computeAffineTerms(double[] y, double[] a, double[] G) {
    guard.requireDriftAccess();
    guard.counter.evaluationCount.increment();
    double[] fg = new double[n + n * m];
    if (frame.isPhysical()) {
      plant.computeAffineTerms(y, fg);
      System.arraycopy(fg, 0, a, 0, n);
      System.arraycopy(fg, n, G, 0, n * m);
      return;
    }
    plant.computeAffineTerms(frame.toPhysicalState(y), fg);
    // a = Sx (f + g ue)
    Trim trim = frame.getTrim();
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < m; j++) {
        fg[i] += fg[n + i * m + j] * trim.getInput(j);
      }
    }
    frame.computeDesignDerivative(y, fg, a);
    frame.computeDesignInputMatrix(fg, n, G);
  }

  /// Returns the linear model for which gains are designed: [#linearizeForDesign] at the trim.
  public Linearization linearize() {
    return linearizeForDesign(new double[frame.getCoordinates().size()], new double[m]);
  }

  /// Returns the Jacobians of dξ/dt with respect to ξ and v at the trim, which determine local
  /// stability. Hidden states are omitted.
  public Linearization linearizeExactly() {
    return linearize(new double[frame.getCoordinates().size()], new double[m]);
  }

  /// Returns the Jacobians of dξ/dt with respect to ξ and v at (`y`, `v`).
  public Linearization linearize(double[] y, double[] v) {
    return computeLinearization(
        plant::linearize, y, v, frame.getCoordinates().feedbackStateCount());
  }

  /// Returns the same Jacobians with the secant slope for steep restoring terms such as friction;
  /// see [Plant#linearizeForDesign].
  public Linearization linearizeForDesign(double[] y, double[] v) {
    return computeLinearization(
        plant::linearizeForDesign, y, v, frame.getCoordinates().feedbackStateCount());
  }

  /// Returns [#linearize()] for all of y, including the hidden states.
  public Linearization linearizeWithHiddenStates() {
    int size = frame.getCoordinates().size();
    return computeLinearization(plant::linearizeForDesign, new double[size], new double[m], size);
  }

  /// Returns [#linearizeExactly] for all of y, including the hidden states.
  public Linearization linearizeExactlyWithHiddenStates() {
    int size = frame.getCoordinates().size();
    return computeLinearization(plant::linearize, new double[size], new double[m], size);
  }

  private Linearization computeLinearization(
      BiFunction<double[], double[], Linearization> linearizer,
      double[] y,
      double[] v,
      int stateCount) {
    guard.requireDriftAccess();
    guard.counter.jacobianEvaluationCount.increment();
    Coordinates coordinates = frame.getCoordinates();
    Linearization physical = linearizer.apply(frame.toPhysicalState(y), frame.toPhysicalInput(v));
    SimpleMatrix Sx = new SimpleMatrix(coordinates.Sx()).rows(0, stateCount);
    SimpleMatrix SxInverse = new SimpleMatrix(coordinates.SxInverse()).cols(0, stateCount);
    SimpleMatrix A = Sx.mult(new SimpleMatrix(physical.A())).mult(SxInverse);
    SimpleMatrix B =
        Sx.mult(new SimpleMatrix(physical.B())).mult(new SimpleMatrix(coordinates.SuInverse()));
    coordinates.integrators().forEach(z -> A.set(z.index(), z.outputIndex(), 1));
    return new Linearization(A.toArray2(), B.toArray2());
  }

  /// Adds rollouts that a method simulated on this model to the usage counts.
  public void countRollouts(long episodeCount, long sampleCount) {
    guard.counter.episodeCount.add(episodeCount);
    guard.counter.sampleCount.add(sampleCount);
  }

  /// Adds evaluations that a method made with its own code, compiled from [#getEquations].
  public void countEvaluations(long evaluationCount, long jacobianEvaluationCount) {
    guard.counter.evaluationCount.add(evaluationCount);
    guard.counter.jacobianEvaluationCount.add(jacobianEvaluationCount);
  }
}
