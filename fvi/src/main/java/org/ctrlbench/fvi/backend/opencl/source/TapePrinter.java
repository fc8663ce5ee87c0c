package org.ctrlbench.fvi.backend.opencl.source;

import java.util.List;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Tape;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.fvi.problem.SymbolicFunction;

/// Prints a function's tape as OpenCL C. A tape has only indices and numbers, so the code contains
/// no text from a task file.
final class TapePrinter {
  private TapePrinter() {}

  /// Prints `void name(a0, a1, a2, out)`, whose arguments are arrays of doubles.
  static String printFunction(String name, SymbolicFunction function) {
    Tape tape = Tape.of(function.outputs(), function.arguments());
    var code = new StringBuilder("INLINE void ").append(name);
    code.append("(const double *a0, const double *a1, const double *a2, double *out) {\n");
    List<Tape.Instruction> instructions = tape.instructions();
    for (int i = 0; i < instructions.size(); i++) {
      code.append("  double t" + i + " = " + printInstruction(instructions.get(i)) + ";\n");
    }
    for (int i = 0; i < tape.outputs().size(); i++) {
      code.append("  out[" + i + "] = t" + tape.outputs().get(i) + ";\n");
    }
    return code.append("}\n").toString();
  }

  /// Prints a literal that has exactly the given value.
  static String printDouble(double value) {
    if (Double.isFinite(value)) {
      return Double.toHexString(value);
    }
    return Double.isNaN(value) ? "NAN" : value > 0 ? "INFINITY" : "-INFINITY";
  }

  private static String printInstruction(Tape.Instruction instruction) {
    return switch (instruction) {
      case Tape.Literal(double value) -> printDouble(value);
      case Tape.Load(int vector, int index) -> "a" + vector + "[" + index + "]";
      case Tape.UnaryInstruction(UnaryOp op, int argument) ->
          getFunctionName(op) + "(t" + argument + ")";
      case Tape.BinaryInstruction(BinaryOp op, int left, int right) ->
          op.isInfix()
              ? "t" + left + " " + op.getSymbol() + " t" + right
              : getFunctionName(op) + "(t" + left + ", t" + right + ")";
    };
  }

  private static String getFunctionName(UnaryOp op) {
    return switch (op) {
      case NEGATE -> "-";
      case ABS -> "fabs";
      case SIGN -> "compute_sign";
      default -> op.getSymbol();
    };
  }

  private static String getFunctionName(BinaryOp op) {
    return switch (op) {
      case MIN -> "compute_min";
      case MAX -> "compute_max";
      default -> op.getSymbol();
    };
  }
}
