package org.ctrlbench.envs.expr;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.numerics.ode.SwitchKind;

/// Rewrites a [Tape] so that each nonsmooth operation reads its branch b from a variable:
///
/// | operation | switching function | on a branch |
/// |---|---|---|
/// | sign x, floor x | x | b |
/// | abs x | x | b x |
/// | max(x, y) | x − y | ½ (1 + b) x + ½ (1 − b) y |
/// | min(x, y) | x − y | ½ (1 − b) x + ½ (1 + b) y |
///
/// Operations with the same switching function share a branch. Inner operations come first.
final class BranchExtractor {
  private static final Expr HALF = createConstant(0.5);

  /// The `right` of a switching function that is its left operand alone.
  private static final int NO_OPERAND = -1;

  /// Identifies a switching function by the instructions of its operands.
  private record SwitchKey(int left, int right, boolean floor) {}

  final List<SwitchKind> kinds = new ArrayList<>();
  final List<Expr> switchingFunctions = new ArrayList<>();
  final List<String> branchNames = new ArrayList<>();
  final List<Expr> outputs;

  private final boolean freezeKinks;
  private final List<Expr> nodes = new ArrayList<>();
  private final Map<SwitchKey, Integer> indexByKey = new HashMap<>();

  /// Rewrites `tape`, whose third argument vector holds constants.
  ///
  /// @param freezeKinks false to leave `abs`, `min` and `max` as they are. Their switching
  ///   functions are still listed
  BranchExtractor(Tape tape, List<List<String>> argumentNames, boolean freezeKinks) {
    this.freezeKinks = freezeKinks;
    boolean[] variable = new boolean[tape.instructions().size()];
    for (Tape.Instruction instruction : tape.instructions()) {
      int index = nodes.size();
      switch (instruction) {
        case Tape.Literal(double value) -> nodes.add(createConstant(value));
        case Tape.Load(int vector, int entry) -> {
          variable[index] = vector < 2;
          nodes.add(new Expr.Variable(argumentNames.get(vector).get(entry)));
        }
        case Tape.UnaryInstruction(UnaryOp op, int argument) -> {
          variable[index] = variable[argument];
          var node = new Expr.Unary(op, nodes.get(argument));
          nodes.add(variable[index] ? rewriteUnary(node, argument) : node);
        }
        case Tape.BinaryInstruction(BinaryOp op, int left, int right) -> {
          variable[index] = variable[left] || variable[right];
          var node = new Expr.Binary(op, nodes.get(left), nodes.get(right));
          boolean isKink = variable[index] && (op == BinaryOp.MIN || op == BinaryOp.MAX);
          nodes.add(isKink ? rewriteExtremum(node, left, right) : node);
        }
      }
    }
    this.outputs = tape.outputs().stream().map(nodes::get).toList();
  }

  private Expr rewriteUnary(Expr.Unary node, int argument) {
    return switch (node.op()) {
      case SIGN -> addSwitch(SwitchKind.SIGN, argument, NO_OPERAND);
      case FLOOR -> addSwitch(SwitchKind.FLOOR, argument, NO_OPERAND);
      case ABS -> {
        Expr branch = addSwitch(SwitchKind.KINK, argument, NO_OPERAND);
        yield freezeKinks ? multiply(branch, node.argument()) : node;
      }
      default -> node;
    };
  }

  private Expr rewriteExtremum(Expr.Binary node, int left, int right) {
    // max(0, x) and max(x, 0) share the switching function x with sign x and |x|.
    boolean swapped = ExprFactory.isConstant(node.left(), 0);
    Expr first = swapped ? node.right() : node.left();
    Expr second = swapped ? node.left() : node.right();
    Expr branch =
        addSwitch(
            SwitchKind.KINK,
            swapped ? right : left,
            ExprFactory.isConstant(second, 0) ? NO_OPERAND : right);
    if (!freezeKinks) {
      return node;
    }
    // The weights are exactly 0 and 1, so the result has the bits of the selected operand.
    Expr above = multiply(HALF, add(ONE, branch));
    Expr below = multiply(HALF, subtract(ONE, branch));
    boolean isMaximum = node.op() == BinaryOp.MAX;
    return add(
        multiply(isMaximum ? above : below, first), multiply(isMaximum ? below : above, second));
  }

  /// Returns the branch variable of a switching function, which is added if it is new.
  private Expr addSwitch(SwitchKind kind, int left, int right) {
    int index =
        indexByKey.computeIfAbsent(
            new SwitchKey(left, right, kind == SwitchKind.FLOOR), _ -> kinds.size());
    if (index == kinds.size()) {
      kinds.add(kind);
      // No identifier of a task file contains a space.
      branchNames.add("branch " + index);
      switchingFunctions.add(
          right == NO_OPERAND ? nodes.get(left) : subtract(nodes.get(left), nodes.get(right)));
    } else if (kind == SwitchKind.SIGN) {
      kinds.set(index, kind);
    }
    return new Expr.Variable(branchNames.get(index));
  }
}
