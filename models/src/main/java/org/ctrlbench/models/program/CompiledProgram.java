package org.ctrlbench.models.program;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Branch;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.NetworkPass;
import org.ctrlbench.models.program.Statement.Slice;

/// Statements compiled to bytecode that runs on a [Workspace]. Threads may share it.
///
/// Consecutive statements and short loops are executed symbolically and compiled as one function.
/// That folds constant elements, drops unused ones, and keeps intermediate values in registers. It
/// does not reorder floating-point operations.
public final class CompiledProgram {
  /// A loop with more operations than this, over all iterations, is not unrolled.
  private static final int MAX_UNROLLED_OPERATION_COUNT = 800;

  /// A function is closed at this size, which bounds the depth of its expressions.
  private static final int MAX_FUSED_OPERATION_COUNT = 2000;

  private final Instruction[] instructions;

  private sealed interface Instruction {}

  /// Stores output k of `function` at `targetIndices[k]`.
  private record Call(CompiledFunction function, int[] targetIndices) implements Instruction {}

  private record Move(Copy copy, int sourceOffset, int targetOffset) implements Instruction {}

  private record Repetition(int count, CompiledProgram body) implements Instruction {}

  private record Condition(int leftIndex, int rightIndex, CompiledProgram body)
      implements Instruction {}

  private CompiledProgram(List<Instruction> instructions) {
    this.instructions = instructions.toArray(Instruction[]::new);
  }

  /// Compiles `statements`. After a run, only the elements in `resultSymbols` are valid.
  public static CompiledProgram compile(
      List<Statement> statements, Workspace workspace, Set<String> resultSymbols) {
    var compiler = new Compiler(workspace);
    for (int k = 0; k < statements.size(); k++) {
      Statement statement = statements.get(k);
      long operationCount = countOperations(statement);
      boolean isFused =
          statement instanceof Assignment
              || (operationCount <= MAX_UNROLLED_OPERATION_COUNT
                  && !dependsOnOuterLoop(statement)
                  && !containsBranch(statement));
      if (isFused && compiler.operationCount + operationCount <= MAX_FUSED_OPERATION_COUNT) {
        compiler.executeSymbolically(statement, 0);
        continue;
      }
      var liveSymbols = new HashSet<>(resultSymbols);
      statements
          .subList(k, statements.size())
          .forEach(later -> liveSymbols.addAll(later.collectReadSymbols()));
      compiler.closeFunction(liveSymbols);
      if (isFused) {
        compiler.executeSymbolically(statement, 0);
      } else {
        compiler.addInstruction(statement, liveSymbols);
      }
    }
    compiler.closeFunction(resultSymbols);
    return new CompiledProgram(compiler.instructions);
  }

  /// Runs the program on `values`, the workspace's elements. `scratch` must be as long.
  public void run(double[] values, double[] scratch) {
    runIteration(values, scratch, 0);
  }

  private void runIteration(double[] values, double[] scratch, int loopIndex) {
    for (Instruction instruction : instructions) {
      if (instruction instanceof Call call) {
        call.function.evaluate(values, CompiledFunction.UNUSED, CompiledFunction.UNUSED, scratch);
        int[] targetIndices = call.targetIndices;
        for (int k = 0; k < targetIndices.length; k++) {
          values[targetIndices[k]] = scratch[k];
        }
      } else if (instruction instanceof Move move) {
        Copy copy = move.copy;
        int source = move.sourceOffset + copy.source().getIndex(loopIndex, 0);
        int target = move.targetOffset + copy.target().getIndex(loopIndex, 0);
        int sourceStride = copy.source().stride();
        int targetStride = copy.target().stride();
        for (int k = 0; k < copy.count(); k++) {
          values[target + k * targetStride] = values[source + k * sourceStride];
        }
      } else if (instruction instanceof Repetition repetition) {
        for (int i = 0; i < repetition.count; i++) {
          repetition.body.runIteration(values, scratch, i);
        }
      } else if (instruction instanceof Condition condition
          && values[condition.leftIndex] < values[condition.rightIndex]) {
        condition.body.runIteration(values, scratch, loopIndex);
      }
    }
  }

  private static boolean dependsOnOuterLoop(Statement statement) {
    return statement instanceof Copy copy
        && (copy.source().loopStride() != 0 || copy.target().loopStride() != 0);
  }

  private static boolean containsBranch(Statement statement) {
    return statement instanceof Branch
        || (statement instanceof Loop loop
            && loop.body().stream().anyMatch(CompiledProgram::containsBranch));
  }

  private static long countOperations(Statement statement) {
    return switch (statement) {
      case Assignment assignment -> ExprAnalysis.collectOperations(assignment.values()).size();
      case Copy copy -> copy.count();
      case Loop loop ->
          loop.count() * loop.body().stream().mapToLong(CompiledProgram::countOperations).sum();
      case Branch branch ->
          branch.body().stream().mapToLong(CompiledProgram::countOperations).sum();
      case NetworkPass pass -> throw new IllegalArgumentException("cannot compile " + pass);
    };
  }

  private static final class Compiler {
    private final Workspace workspace;
    private final List<Instruction> instructions = new ArrayList<>();

    /// The elements that the open function assigns, as expressions of the workspace before it.
    private final Map<String, Expr> pendingValues = new LinkedHashMap<>();

    private long operationCount;

    Compiler(Workspace workspace) {
      this.workspace = workspace;
    }

    void executeSymbolically(Statement statement, int loopIndex) {
      switch (statement) {
        case Assignment assignment -> {
          List<Expr> values =
              assignment.values().stream().map(new Substitution(pendingValues)::visit).toList();
          for (int k = 0; k < values.size(); k++) {
            pendingValues.put(getSymbol(assignment.target(), k), values.get(k));
          }
          operationCount += countOperations(assignment);
        }
        case Copy(Slice source, Slice target, int count) -> {
          for (int k = 0; k < count; k++) {
            String symbol = getSymbol(source.array(), source.getIndex(loopIndex, k));
            pendingValues.put(
                getSymbol(target.array(), target.getIndex(loopIndex, k)),
                pendingValues.getOrDefault(symbol, ExprFactory.createVariable(symbol)));
          }
        }
        case Loop loop -> {
          for (int i = 0; i < loop.count(); i++) {
            for (Statement inner : loop.body()) {
              executeSymbolically(inner, i);
            }
          }
        }
        case Branch _, NetworkPass _ ->
            throw new IllegalArgumentException("cannot execute " + statement + " symbolically");
      }
    }

    void addInstruction(Statement statement, Set<String> liveSymbols) {
      if (statement instanceof Loop loop) {
        instructions.add(
            new Repetition(loop.count(), compile(loop.body(), workspace, liveSymbols)));
      } else if (statement instanceof Branch branch) {
        instructions.add(
            new Condition(
                workspace.getOffset(branch.left()),
                workspace.getOffset(branch.right()),
                compile(branch.body(), workspace, liveSymbols)));
      } else if (statement instanceof Copy copy) {
        instructions.add(
            new Move(
                copy,
                workspace.getOffset(copy.source().array()),
                workspace.getOffset(copy.target().array())));
      }
    }

    void closeFunction(Set<String> liveSymbols) {
      pendingValues.keySet().retainAll(liveSymbols);
      if (!pendingValues.isEmpty()) {
        List<String> symbols = workspace.listSymbols();
        instructions.add(
            new Call(
                CompiledFunction.compile(List.copyOf(pendingValues.values()), List.of(symbols)),
                pendingValues.keySet().stream().mapToInt(symbols::indexOf).toArray()));
      }
      pendingValues.clear();
      operationCount = 0;
    }

    private String getSymbol(ArrayVariable array, int index) {
      return workspace.listSymbols().get(workspace.getOffset(array) + index);
    }
  }
}
