package org.ctrlbench.experiments.simulation;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.table.Figure;

/// A uniform square grid over two state variables, with all others at the nominal trim.
///
/// @param points the physical states; that of (`x[i]`, `y[j]`) has the index `i * y.length + j`
public record StateGrid(
    StateVariable xVariable,
    StateVariable yVariable,
    double[] x,
    double[] y,
    List<double[]> points) {
  /// Spans the bounding box of `initialStates` in the first two variables that differ among them. A
  /// variable that does not differ uses its declared range.
  public static StateGrid of(Task task, List<double[]> initialStates, int pointsPerAxis) {
    List<StateVariable> variables = task.equations().getStates();
    List<Integer> stateIndices =
        IntStream.range(0, variables.size())
            .boxed()
            .sorted(
                Comparator.comparing(
                    index -> computeBounds(initialStates, index).getHalfWidth() == 0))
            .limit(2)
            .sorted()
            .toList();
    int xIndex = stateIndices.get(0);
    int yIndex = stateIndices.get(1);
    double[] x = computeAxisValues(task, initialStates, xIndex, pointsPerAxis);
    double[] y = computeAxisValues(task, initialStates, yIndex, pointsPerAxis);
    var points = new ArrayList<double[]>();
    for (double xValue : x) {
      for (double yValue : y) {
        double[] point = task.frame().getTrim().x().clone();
        point[xIndex] = xValue;
        point[yIndex] = yValue;
        points.add(point);
      }
    }
    return new StateGrid(variables.get(xIndex), variables.get(yIndex), x, y, points);
  }

  public double[] evaluateAtPoints(ToDoubleFunction<double[]> function) {
    return points.stream().mapToDouble(function).toArray();
  }

  /// Creates the figure of `values` over this grid.
  ///
  /// @param values one for each point; stored in single precision to halve the size of the results
  public Figure createHeatMap(String title, String quantity, double[] values, boolean isSigned) {
    float[] floatValues = new float[values.length];
    for (int k = 0; k < values.length; k++) {
      floatValues[k] = (float) values[k];
    }
    return new Figure(
        title,
        Figure.Axis.of(xVariable.name(), xVariable.unit()),
        Figure.Axis.of(yVariable.name(), yVariable.unit()),
        List.of(),
        new Figure.Grid(quantity, x, y, floatValues, isSigned));
  }

  private static double[] computeAxisValues(
      Task task, List<double[]> initialStates, int stateIndex, int pointCount) {
    Range bounds = computeBounds(initialStates, stateIndex);
    Range range =
        bounds.getHalfWidth() > 0 ? bounds : task.equations().getStates().get(stateIndex).range();
    return Points.createGrid(pointCount).stream()
        .mapToDouble(unitPoint -> range.mapUnitPoint(unitPoint[0]))
        .toArray();
  }

  private static Range computeBounds(List<double[]> initialStates, int stateIndex) {
    DoubleSummaryStatistics bounds =
        initialStates.stream().mapToDouble(state -> state[stateIndex]).summaryStatistics();
    return new Range(bounds.getMin(), bounds.getMax());
  }
}
