package org.ctrlbench.envs.design;

import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The input matrix in design coordinates, G(y) = Sx g(x) Su⁻¹, as a fixed function that policies
/// and bases may retain. It gives no access to f, and its evaluations are not counted.
public final class InputGain {
  private final Plant plant;
  private final Frame frame;

  public InputGain(Plant plant, Frame frame) {
    this.plant = plant;
    this.frame = frame;
  }

  /// Returns the parameter values at which g is evaluated.
  public double[] getParameterValues() {
    return plant.getParameterValues();
  }

  /// Returns the constant that an affine correction adds to the physical g, or null for none.
  public double @Nullable [][] getCorrectionOffset() {
    AffineCorrection correction = plant.getCorrection();
    return correction == null ? null : correction.B();
  }

  /// Returns the physical g in row-major order, without the correction, as expressions of the
  /// states and the parameters. An identified plant's g may have terms that its task lacks.
  @Internal
  public List<Expr> deriveUncorrectedGain() {
    return plant.getEquations().deriveInputGain();
  }

  /// Returns the trim from which y is measured.
  public Trim getTrim() {
    return frame.getTrim();
  }

  /// Writes G(y) in row-major order, with a row for each entry of y and a column for each input.
  public void computeMatrix(double[] y, double[] G) {
    if (frame.isPhysical()) {
      plant.computeInputGain(y, G);
      return;
    }
    double[] g = new double[getTrim().getStateCount() * getTrim().getInputCount()];
    plant.computeInputGain(frame.toPhysicalState(y), g);
    frame.computeDesignInputMatrix(g, 0, G);
  }
}
