package org.ctrlbench.envs.sim;

import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// Evaluates the plant of a loop, or its linearization from the expression graph. This gives an
/// implicit solver the plant's exact Jacobian within that of the whole loop. Not thread-safe.
final class LinearizablePlant {
  private final LoopPlant plant;
  private boolean linearized;
  private @Nullable Tangent tangent;

  /// The design coordinates about x = 0 and u = 0, which convert deviations without cancellation.
  private @Nullable Frame deviationFrame;

  /// The physical Jacobians at a loop state and input.
  private record Tangent(double[] state, double[] input, double[][] A, double[][] B) {}

  LinearizablePlant(LoopPlant plant) {
    this.plant = plant;
  }

  /// While `action` runs, the derivative is A δx + B δu about the first point that it evaluates.
  void runLinearized(Runnable action) {
    linearized = true;
    try {
      action.run();
    } finally {
      linearized = false;
      tangent = null;
    }
  }

  boolean isLinearized() {
    return linearized;
  }

  /// See [LoopPlant#computeDerivative].
  void computeDerivative(double[] loopState, double[] input, double[] derivative) {
    if (!linearized) {
      plant.computeDerivative(loopState, input, derivative);
      return;
    }
    if (tangent == null) {
      Linearization jacobians = linearizePlant(loopState, input);
      tangent = new Tangent(loopState.clone(), input.clone(), jacobians.A(), jacobians.B());
    }
    double[] stateChange = subtractVectors(loopState, tangent.state());
    double[] inputChange = subtractVectors(input, tangent.input());
    if (plant instanceof DesignLoopPlant design && !design.model().getFrame().isPhysical()) {
      Frame frame = getDeviationFrame(design.model().getFrame());
      double[] physicalChange = new double[tangent.A().length];
      applyTangent(
          tangent,
          frame.toPhysicalState(stateChange),
          frame.toPhysicalInput(inputChange),
          physicalChange);
      frame.computeDesignDerivative(loopState, physicalChange, derivative);
    } else {
      applyTangent(tangent, stateChange, inputChange, derivative);
    }
  }

  private Linearization linearizePlant(double[] loopState, double[] input) {
    return switch (plant) {
      case DesignLoopPlant design -> {
        Frame frame = design.model().getFrame();
        design.model().countEvaluations(0, 1);
        yield design
            .model()
            .getPlant()
            .linearize(frame.toPhysicalState(loopState), frame.toPhysicalInput(input));
      }
      case PhysicalLoopPlant physical -> {
        double[] x = new double[physical.getStateCount()];
        physical.computePhysicalState(loopState, x);
        yield physical.getPlant().linearize(x, input);
      }
    };
  }

  private Frame getDeviationFrame(Frame frame) {
    if (deviationFrame == null) {
      Trim trim = frame.getTrim();
      deviationFrame =
          frame.withTrim(
              new Trim(new double[trim.getStateCount()], new double[trim.getInputCount()]));
    }
    return deviationFrame;
  }

  /// A partial derivative that does not exist affects only its own column.
  private static void applyTangent(Tangent tangent, double[] dx, double[] du, double[] result) {
    double[][] A = tangent.A();
    for (int i = 0; i < A.length; i++) {
      result[i] = Matrices.dot(tangent.B()[i], du);
      for (int j = 0; j < A.length; j++) {
        result[i] += dx[j] == 0 ? 0 : A[i][j] * dx[j];
      }
    }
  }

  private static double[] subtractVectors(double[] minuend, double[] subtrahend) {
    double[] difference = new double[subtrahend.length];
    for (int i = 0; i < difference.length; i++) {
      difference[i] = minuend[i] - subtrahend[i];
    }
    return difference;
  }
}
