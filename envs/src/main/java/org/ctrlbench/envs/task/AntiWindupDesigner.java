package org.ctrlbench.envs.task;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.design.AntiWindup;
import org.ctrlbench.envs.design.AntiWindup.InputBounds;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.RiccatiException;
import org.ctrlbench.numerics.linalg.RiccatiSolver;
import org.ejml.simple.SimpleMatrix;

/// Derives a task's [AntiWindup] from its nominal model, so that every controller gets the same
/// one.
///
/// The directions in which the integrators move the inputs are those of the regulator for Q and R,
/// designed per control loop. Only the directions matter, so a cross term is not needed.
final class AntiWindupDesigner {
  /// The boundary layer's width, as a fraction of the distance from the trim to the limit. The loop
  /// is stiffer in a narrower one.
  private static final double LAYER_FRACTION = 0.002;

  /// A log-cos cost's greedy input only approaches its limit. At 80 % of it, the input has lost 90
  /// % of its slope.
  private static final double LOG_COS_LAYER_FRACTION = 0.2;

  private AntiWindupDesigner() {}

  /// Returns `frame` with anti-windup if it has both integrators and input limits. A task without a
  /// regulator gets none, and is rejected with the cause when a method designs for it.
  static Frame addAntiWindup(
      Frame frame, Equations equations, EquilibriumSpec equilibrium, Cost cost) {
    Coordinates coordinates = frame.getCoordinates();
    if (coordinates.integrators().isEmpty() || !frame.hasInputLimits()) {
      return frame;
    }
    Linearization plant =
        new DesignModel(equations.createNominalPlant(), frame, equilibrium, new ModelAccessGuard())
            .linearize();
    var singleLoop =
        new ControlLoop(
            IntStream.range(0, coordinates.feedbackStateCount()).toArray(),
            IntStream.range(0, coordinates.getInputCount()).toArray());
    return findGain(plant, cost, coordinates.loops())
        .or(() -> findGain(plant, cost, List.of(singleLoop)))
        .map(K -> frame.withAntiWindup(createAntiWindup(frame, equations, cost, K)))
        .orElse(frame);
  }

  private static AntiWindup createAntiWindup(
      Frame frame, Equations equations, Cost cost, SimpleMatrix K) {
    Coordinates coordinates = frame.getCoordinates();
    int[] inputIndices = IntStream.range(0, coordinates.getInputCount()).toArray();
    int[] integratorIndices =
        coordinates.integrators().stream().mapToInt(IntegralState::index).toArray();
    // D = −Su⁻¹ K_z
    SimpleMatrix D =
        Matrices.fromRows(coordinates.SuInverse())
            .mult(Matrices.extractBlock(K, inputIndices, integratorIndices))
            .negative();
    SimpleMatrix Su = Matrices.fromRows(coordinates.Su());
    SimpleMatrix physicalR = Su.transpose().mult(Matrices.fromRows(cost.R())).mult(Su);
    double layerFraction =
        cost.input() instanceof InputCost.LogCos ? LOG_COS_LAYER_FRACTION : LAYER_FRACTION;
    return new AntiWindup(
        D,
        IntStream.of(inputIndices).mapToDouble(j -> physicalR.get(j, j)).toArray(),
        IntStream.of(inputIndices)
            .mapToObj(j ->
                InputBounds.of(
                    equations.getInputs().get(j).limit(),
                    frame.getTrim().getInput(j),
                    layerFraction))
            .toList());
  }

  /// Returns K = R⁻¹BᵀP for each of `loops`, or empty if one has no stabilizing solution.
  private static Optional<SimpleMatrix> findGain(
      Linearization plant, Cost cost, List<ControlLoop> loops) {
    var K = new SimpleMatrix(cost.R().length, cost.Q().length);
    for (ControlLoop loop : loops) {
      int[] states = loop.stateIndices();
      int[] inputs = loop.inputIndices();
      SimpleMatrix A = Matrices.extractBlock(Matrices.fromRows(plant.A()), states, states);
      SimpleMatrix B = Matrices.extractBlock(Matrices.fromRows(plant.B()), states, inputs);
      SimpleMatrix Q = Matrices.extractBlock(Matrices.fromRows(cost.Q()), states, states);
      SimpleMatrix R = Matrices.extractBlock(Matrices.fromRows(cost.R()), inputs, inputs);
      try {
        SimpleMatrix P = RiccatiSolver.solveContinuous(A, B, Q, R);
        Matrices.insertBlock(R.solve(B.transpose().mult(P)), K, inputs, states);
      } catch (RiccatiException _) {
        return Optional.empty();
      }
    }
    return Optional.of(K);
  }
}
