package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Figure.Axis;
import org.ctrlbench.experiments.table.Figure.Series;

/// The initial states over which every cost in one figure is averaged. They are common to all its
/// points, so that the points can be compared.
final class CostFigureScope {
  private static final int MAX_LISTED_COUNT = 6;

  private final CommonStarts starts;
  private final int startCount;
  private final List<String> omittedNames = new ArrayList<>();

  /// @param costsByPoint for each point, the cost from each initial state; NaN where unsuccessful
  CostFigureScope(List<double[]> costsByPoint) {
    starts = CommonStarts.of(costsByPoint);
    startCount = costsByPoint.getFirst().length;
  }

  /// Returns the ordinate of a point. If it is NaN, the figure's note lists `name`.
  double computeCost(String name, double[] costs) {
    double cost = starts.computeMean(costs);
    if (Double.isNaN(cost)) {
      omittedNames.add(name);
    }
    return cost;
  }

  /// Returns the ordinate of each run that succeeds from all of the initial states. If those are
  /// fewer than half of `runCount`, it returns none, and the figure's note lists `name`.
  double[] computeRunCosts(String name, List<double[]> costsByRun, int runCount) {
    double[] costs =
        costsByRun.stream().mapToDouble(starts::computeMean).filter(Double::isFinite).toArray();
    if (2 * costs.length < runCount) {
      omittedNames.add(name);
      return new double[0];
    }
    return costs;
  }

  Figure createFigure(String title, Axis xAxis, List<Series> series) {
    boolean isPartial = 0 < starts.getCount() && starts.getCount() < startCount;
    String axisName =
        isPartial
            ? "mean cost from %s of %s starts".formatted(starts.getCount(), startCount)
            : "mean cost";
    var sentences = new ArrayList<String>();
    if (isPartial) {
      sentences.add("The means cover the starts from which every plotted controller succeeds.");
    }
    if (!omittedNames.isEmpty()) {
      int unlistedCount = omittedNames.size() - MAX_LISTED_COUNT;
      sentences.add(
          "Too few successes to plot: %s%s."
              .formatted(
                  String.join("; ", omittedNames.stream().limit(MAX_LISTED_COUNT).toList()),
                  unlistedCount > 0 ? " and %s more".formatted(unlistedCount) : ""));
    }
    return Figure.of(title, xAxis, new Axis(axisName, false), series)
        .withNote(String.join(" ", sentences));
  }
}
