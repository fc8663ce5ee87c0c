package org.ctrlbench.models.program;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;

/// A scalar, vector or matrix variable of a program. Its name never comes from a task file, so it
/// cannot collide with a keyword of a target language.
///
/// @param shape empty for a scalar, the length for a vector, and rows and columns for a matrix
public record ArrayVariable(String name, List<Integer> shape) {
  public static ArrayVariable ofScalar(String name) {
    return new ArrayVariable(name, List.of());
  }

  public static ArrayVariable ofVector(String name, int length) {
    return new ArrayVariable(name, List.of(length));
  }

  public static ArrayVariable ofMatrix(String name, int rowCount, int columnCount) {
    return new ArrayVariable(name, List.of(rowCount, columnCount));
  }

  /// Returns the names of `variables`, separated by commas.
  public static String joinNames(List<ArrayVariable> variables) {
    return variables.stream().map(ArrayVariable::name).collect(Collectors.joining(", "));
  }

  public boolean isScalar() {
    return shape.isEmpty();
  }

  public boolean isMatrix() {
    return shape.size() == 2;
  }

  public int getElementCount() {
    return shape.stream().reduce(1, (product, length) -> product * length);
  }

  /// Returns the number of columns. A vector is one column.
  public int getColumnCount() {
    return isMatrix() ? shape.getLast() : 1;
  }

  /// Returns the elements' names in expressions, in row-major order. The `#` makes them invalid in
  /// a task file.
  public List<String> listSymbols() {
    return IntStream.range(0, getElementCount()).mapToObj(k -> name + "#" + k).toList();
  }

  /// Returns the elements as expressions, in row-major order.
  public List<Expr> listElements() {
    return listSymbols().stream().map(ExprFactory::createVariable).toList();
  }

  /// Formats the subscripts of the element at a row-major `index`, for arrays that start at `base`.
  public String formatSubscripts(int index, int base) {
    String row = Integer.toString(index / getColumnCount() + base);
    return isMatrix() ? row + ", " + (index % getColumnCount() + base) : row;
  }
}
