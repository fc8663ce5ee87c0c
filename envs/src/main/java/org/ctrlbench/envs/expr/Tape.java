package org.ctrlbench.envs.expr;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/// Expressions as straight-line code, with common subexpressions eliminated. It holds only indices
/// and numbers, so no user text reaches generated code.
///
/// @param instructions in execution order; operands are indices of earlier instructions
/// @param outputs for each expression, the index of the instruction that computes it
public record Tape(List<Instruction> instructions, List<Integer> outputs) {
  /// Integer powers up to this exponent are expanded to products.
  private static final int MAX_EXPANDED_EXPONENT = 64;

  /// Computes one value.
  public sealed interface Instruction {}

  /// A numeric constant.
  public record Literal(double value) implements Instruction {}

  /// Reads entry `index` of argument vector `vector`.
  public record Load(int vector, int index) implements Instruction {}

  /// Applies `op` to the result of an earlier instruction.
  public record UnaryInstruction(UnaryOp op, int argument) implements Instruction {}

  /// Applies `op` to the results of two earlier instructions.
  public record BinaryInstruction(BinaryOp op, int left, int right) implements Instruction {}

  /// Creates the tape of `expressions`.
  ///
  /// @param argumentNames for each argument vector, the variable name of each entry
  public static Tape of(List<Expr> expressions, List<List<String>> argumentNames) {
    var builder = new TapeBuilder(argumentNames);
    List<Integer> outputs = expressions.stream().map(builder::visit).toList();
    return new Tape(List.copyOf(builder.instructions), outputs);
  }

  private static final class TapeBuilder extends MemoizingVisitor<Integer> {
    private final List<List<String>> argumentNames;
    private final List<Instruction> instructions = new ArrayList<>();
    private final Map<Instruction, Integer> indexByInstruction = new HashMap<>();

    TapeBuilder(List<List<String>> argumentNames) {
      this.argumentNames = argumentNames;
    }

    @Override
    protected Integer visitConstant(Expr.Constant node) {
      return appendInstruction(new Literal(node.value()));
    }

    @Override
    protected Integer visitVariable(Expr.Variable node) {
      for (int vector = 0; vector < argumentNames.size(); vector++) {
        int index = argumentNames.get(vector).indexOf(node.name());
        if (index >= 0) {
          return appendInstruction(new Load(vector, index));
        }
      }
      throw new IllegalArgumentException("'" + node.name() + "' is not in any argument vector");
    }

    @Override
    protected Integer visitUnary(Expr.Unary node, Integer argument) {
      return appendInstruction(new UnaryInstruction(node.op(), argument));
    }

    @Override
    protected Integer visitBinary(Expr.Binary node, Integer left, Integer right) {
      if (node.op() == BinaryOp.POWER && node.right() instanceof Expr.Constant(double k)) {
        if (k == Math.rint(k) && k != 0 && Math.abs(k) <= MAX_EXPANDED_EXPONENT) {
          int product = appendIntegerPower(left, (int) Math.abs(k));
          return k > 0
              ? product
              : appendInstruction(
                  new BinaryInstruction(
                      BinaryOp.DIVIDE, appendInstruction(new Literal(1)), product));
        }
      }
      return appendInstruction(new BinaryInstruction(node.op(), left, right));
    }

    private int appendIntegerPower(int base, int k) {
      if (k == 1) {
        return base;
      }
      return appendInstruction(
          new BinaryInstruction(
              BinaryOp.MULTIPLY,
              appendIntegerPower(base, k / 2),
              appendIntegerPower(base, k - k / 2)));
    }

    private int appendInstruction(Instruction instruction) {
      Integer existingIndex = indexByInstruction.putIfAbsent(instruction, instructions.size());
      if (existingIndex != null) {
        return existingIndex;
      }
      instructions.add(instruction);
      return instructions.size() - 1;
    }
  }
}
