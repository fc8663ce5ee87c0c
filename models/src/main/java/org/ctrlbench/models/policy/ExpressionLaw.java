package org.ctrlbench.models.policy;

import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.PiecewiseFunction;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.SwitchKind;

/// A law with one expression for each input, in the physical states (with angles wrapped about the
/// trim) and the errors e. Its switching functions are known, so a relay slides in a simulation.
@Internal
public final class ExpressionLaw implements Law {
  private final Frame frame;
  private final boolean usesDesignInputs;
  private final CompiledFunction function;
  private final PiecewiseFunction pieces;

  /// Compiles `inputs`. A physical state shadows a design coordinate of the same name.
  ///
  /// @param usesDesignInputs whether `inputs` are v instead of the physical u
  public ExpressionLaw(
      Frame frame, List<String> stateNames, List<Expr> inputs, boolean usesDesignInputs) {
    List<List<String>> argumentNames =
        List.of(stateNames, frame.getCoordinates().getFeedbackStateNames(), List.of());
    this.frame = frame;
    this.usesDesignInputs = usesDesignInputs;
    this.function = CompiledFunction.compile(inputs, argumentNames);
    this.pieces = new PiecewiseFunction(inputs, argumentNames);
  }

  @Override
  public void act(double[] e, double[] y, double[] v) {
    function.evaluate(toWrappedState(y), e, CompiledFunction.UNUSED, v);
    convertToDesignInput(v);
  }

  public List<SwitchKind> getSwitchKinds() {
    return pieces.getSwitchKinds();
  }

  /// Returns the smooth pieces of this law, for a loop in whose arrays its branches and switching
  /// values start at `offset`.
  public Pieces createPieces(int offset) {
    return new Pieces(offset);
  }

  /// The law on given branches. Not thread-safe.
  public final class Pieces {
    private final PiecewiseFunction.Evaluator evaluator =
        pieces.createEvaluator(CompiledFunction.UNUSED);
    private final int offset;

    private Pieces(int offset) {
      this.offset = offset;
    }

    /// Writes the design input `v`.
    public void computeInput(double[] e, double[] y, double[] branches, double[] v) {
      evaluator.computeOutputs(toWrappedState(y), e, branches, offset, v);
      convertToDesignInput(v);
    }

    public void computeSwitchingValues(double[] e, double[] y, double[] branches, double[] values) {
      evaluator.computeSwitchingValues(toWrappedState(y), e, branches, offset, values);
    }
  }

  private double[] toWrappedState(double[] y) {
    return frame.toPhysicalState(frame.getCoordinates().wrapAngles(y));
  }

  private void convertToDesignInput(double[] input) {
    if (!usesDesignInputs) {
      System.arraycopy(frame.toDesignInput(input), 0, input, 0, input.length);
    }
  }
}
