package org.ctrlbench.models.program;

import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;

/// One step of a program over arrays of fixed size. An array may be assigned more than once.
public sealed interface Statement {
  /// Returns the arrays that this statement writes, in whole or in part.
  List<ArrayVariable> listTargets();

  /// Returns the symbols of the elements that this statement may read.
  Set<String> collectReadSymbols();

  /// Returns the symbols of the elements that any of `statements` may read.
  static Set<String> collectReadSymbols(List<Statement> statements) {
    return statements.stream()
        .flatMap(statement -> statement.collectReadSymbols().stream())
        .collect(Collectors.toSet());
  }

  private static List<ArrayVariable> listTargets(List<Statement> statements) {
    return statements.stream()
        .flatMap(statement -> statement.listTargets().stream())
        .distinct()
        .toList();
  }

  /// Assigns an expression to each element of `target`. All are evaluated before any is stored.
  ///
  /// @param comment empty for none
  record Assignment(String comment, ArrayVariable target, List<Expr> values) implements Statement {
    public Assignment {
      if (values.size() != target.getElementCount()) {
        throw new IllegalArgumentException(
            "%s has %d elements, but %d values are assigned"
                .formatted(target.name(), target.getElementCount(), values.size()));
      }
      values = List.copyOf(values);
    }

    @Override
    public List<ArrayVariable> listTargets() {
      return List.of(target);
    }

    @Override
    public Set<String> collectReadSymbols() {
      var symbols = new HashSet<String>();
      for (Expr node : ExprAnalysis.collectOperations(values)) {
        switch (node) {
          case Expr.Unary unary -> addSymbol(unary.argument(), symbols);
          case Expr.Binary binary -> {
            addSymbol(binary.left(), symbols);
            addSymbol(binary.right(), symbols);
          }
          case Expr.Constant _, Expr.Variable _ -> {}
        }
      }
      values.forEach(value -> addSymbol(value, symbols));
      return symbols;
    }

    private static void addSymbol(Expr operand, Set<String> symbols) {
      if (operand instanceof Expr.Variable(String symbol)) {
        symbols.add(symbol);
      }
    }
  }

  /// The elements of a vector at `offset` + `loopStride` i + `stride` k, for k = 0, 1, …, where i
  /// is the zero-based index of the innermost enclosing [Loop].
  record Slice(ArrayVariable array, int offset, int loopStride, int stride) {
    /// Returns the consecutive elements from `offset`.
    public static Slice of(ArrayVariable array, int offset) {
      return new Slice(array, offset, 0, 1);
    }

    public int getIndex(int loopIndex, int k) {
      return offset + loopStride * loopIndex + stride * k;
    }
  }

  /// Copies `count` elements, in ascending order of k.
  record Copy(Slice source, Slice target, int count) implements Statement {
    /// Creates the copy that fills all of `target`.
    public static Copy of(Slice source, ArrayVariable target) {
      return new Copy(source, Slice.of(target, 0), target.getElementCount());
    }

    @Override
    public List<ArrayVariable> listTargets() {
      return List.of(target.array());
    }

    @Override
    public Set<String> collectReadSymbols() {
      return Set.copyOf(source.array().listSymbols());
    }
  }

  /// Runs `body` `count` times.
  ///
  /// @param comment empty for none
  record Loop(String comment, int count, List<Statement> body) implements Statement {
    public Loop {
      body = List.copyOf(body);
    }

    @Override
    public List<ArrayVariable> listTargets() {
      return Statement.listTargets(body);
    }

    @Override
    public Set<String> collectReadSymbols() {
      return Statement.collectReadSymbols(body);
    }
  }

  /// Runs `body` if `left` < `right`, which is false if either is NaN. Each has one element.
  record Branch(ArrayVariable left, ArrayVariable right, List<Statement> body)
      implements Statement {
    public Branch {
      body = List.copyOf(body);
    }

    @Override
    public List<ArrayVariable> listTargets() {
      return Statement.listTargets(body);
    }

    @Override
    public Set<String> collectReadSymbols() {
      var symbols = new HashSet<>(Statement.collectReadSymbols(body));
      symbols.addAll(left.listSymbols());
      symbols.addAll(right.listSymbols());
      return symbols;
    }
  }

  /// Assigns the gradient of the value network with respect to `features`. Only exported code has
  /// this statement, because Java evaluates a network in batches.
  record NetworkPass(ArrayVariable target, ArrayVariable features) implements Statement {
    @Override
    public List<ArrayVariable> listTargets() {
      return List.of(target);
    }

    @Override
    public Set<String> collectReadSymbols() {
      return Set.copyOf(features.listSymbols());
    }
  }
}
