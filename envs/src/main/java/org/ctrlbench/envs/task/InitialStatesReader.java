package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;

/// Reads `[starts]`: the physical initial states from which controllers are scored.
final class InitialStatesReader {
  private static final int MAX_GRID_SIZE = 100_000;
  private static final double DEFAULT_AXIS_COUNT = 11;

  /// The center of a grid can differ from the trim by rounding error.
  private static final double RELATIVE_TOLERANCE = 1e-12;

  private InitialStatesReader() {}

  static List<double[]> readInitialStates(TomlNode section, SymbolTable symbols, Trim trim) {
    section.requireKnownKeys("points", "grid", "skip_equilibrium");
    var states = new ArrayList<double[]>();
    for (TomlNode point : section.findChild("points").map(TomlNode::getItems).orElse(List.of())) {
      double[] x = point.getItemsOrSelf().stream().mapToDouble(symbols::readNumber).toArray();
      if (x.length != trim.getStateCount()) {
        throw point.createError(TaskError.WRONG_POINT_LENGTH, trim.getStateCount(), x.length);
      }
      states.add(x);
    }
    section.findChild("grid").ifPresent(grid -> states.addAll(readGrid(grid, symbols, trim)));
    if (section.findChild("skip_equilibrium").map(TomlNode::asBoolean).orElse(false)) {
      double[] maxMagnitudes = new double[trim.getStateCount()];
      Arrays.setAll(
          maxMagnitudes, i -> states.stream().mapToDouble(x -> Math.abs(x[i])).max().orElse(0));
      states.removeIf(x -> isAtTrim(x, trim, maxMagnitudes));
    }
    if (states.isEmpty()) {
      throw section.createError(TaskError.NO_INITIAL_STATE);
    }
    return states;
  }

  private static boolean isAtTrim(double[] x, Trim trim, double[] scales) {
    return IntStream.range(0, x.length)
        .allMatch(i -> Math.abs(x[i] - trim.getState(i)) <= RELATIVE_TOLERANCE * scales[i]);
  }

  /// Reads a grid, in which an omitted state stays at its trim value.
  private static List<double[]> readGrid(TomlNode grid, SymbolTable symbols, Trim trim) {
    List<String> stateNames = SymbolTable.getNames(symbols.states);
    Range[] ranges = Arrays.stream(trim.x()).mapToObj(x -> new Range(x, x)).toArray(Range[]::new);
    int[] counts = new int[stateNames.size()];
    Arrays.fill(counts, 1);
    double gridSize = 1;
    for (TomlEntry axis : grid.getEntries("state", stateNames)) {
      int i = stateNames.indexOf(axis.name());
      TomlNode node = axis.node();
      node.requireKnownKeys("range", "count");
      ranges[i] =
          symbols.readFiniteRange(node.getChild("range", "{ range = [-1, 1] }"), trim.getState(i));
      double count =
          node.findChild("count").map(symbols::readPositiveNumber).orElse(DEFAULT_AXIS_COUNT);
      if (count != Math.rint(count)) {
        throw node.createError(TaskError.GRID_COUNT_NOT_INTEGER, count);
      }
      gridSize *= count;
      if (gridSize > MAX_GRID_SIZE) {
        throw node.createError(TaskError.GRID_TOO_LARGE, MAX_GRID_SIZE);
      }
      counts[i] = (int) count;
    }
    List<double[]> points = Points.createGrid(counts);
    points.forEach(point -> Arrays.setAll(point, i -> ranges[i].mapUnitPoint(point[i])));
    return points;
  }
}
