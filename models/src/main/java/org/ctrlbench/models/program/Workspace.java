package org.ctrlbench.models.program;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/// The position of each of a program's arrays in one flat `double[]`. Instances are immutable.
public final class Workspace {
  private final Map<ArrayVariable, Integer> offsets = new HashMap<>();
  private final SymbolList symbols = new SymbolList();

  /// Lays out `arrays` in order, followed by the other targets of `statements`.
  public Workspace(List<ArrayVariable> arrays, List<Statement> statements) {
    arrays.forEach(this::addArray);
    statements.forEach(statement -> statement.listTargets().forEach(this::addArray));
  }

  private void addArray(ArrayVariable array) {
    if (offsets.putIfAbsent(array, symbols.size()) == null) {
      array.listSymbols().forEach(symbols::addSymbol);
    }
  }

  /// Returns the total number of elements.
  public int getSize() {
    return symbols.size();
  }

  /// Returns the index of the first element of `array`.
  public int getOffset(ArrayVariable array) {
    return Objects.requireNonNull(offsets.get(array), array.name());
  }

  /// Returns the symbol of each element, in order.
  List<String> listSymbols() {
    return symbols;
  }

  /// A list with `indexOf` in constant time, because a covariance has thousands of elements.
  private static final class SymbolList extends AbstractList<String> {
    private final List<String> symbols = new ArrayList<>();
    private final Map<Object, Integer> indices = new HashMap<>();

    void addSymbol(String symbol) {
      indices.put(symbol, symbols.size());
      symbols.add(symbol);
    }

    @Override
    public String get(int index) {
      return symbols.get(index);
    }

    @Override
    public int indexOf(Object symbol) {
      return indices.getOrDefault(symbol, -1);
    }

    @Override
    public int size() {
      return symbols.size();
    }
  }
}
