package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Figure.Axis;
import org.ctrlbench.experiments.table.Figure.Series;
import org.ctrlbench.experiments.table.Figure.Style;
import org.ctrlbench.models.run.RunRecord;

/// Figures of mean cost against plant data, training time, model error and a swept setting.
final class TradeOffFigures {
  /// With more families, the combinations of color and marker are not distinguishable.
  private static final int MAX_FAMILY_COUNT = 12;

  /// A setting's axis is logarithmic if max / min exceeds this ratio.
  private static final double MAX_LINEAR_SETTING_RATIO = 30;

  private static final String NUMBER_PATTERN = "-?[\\d.]+(E-?\\d+)?";

  private TradeOffFigures() {}

  /// Cost against plant seconds and against training time; none if no method used any data, or if
  /// the plant is one point of the curves of [DataFigures].
  static List<Figure> buildResourceFigures(PlantResults plant, ReferenceCosts references) {
    if (!plant.conditions().budget().isUnlimited()
        || groupByFamily(plant, references).size() > MAX_FAMILY_COUNT) {
      return List.of();
    }
    return Stream.of(
            buildScatterFigure(
                plant,
                references,
                "data",
                "plant seconds (a dashed line uses none)",
                run -> run.counts().plant().seconds()),
            buildScatterFigure(
                plant,
                references,
                "time",
                "training time in s (hollow: no plant data)",
                RunRecord::trainSeconds))
        .filter(
            figure -> figure.series().stream().anyMatch(series -> series.style() != Style.LEVEL))
        .toList();
  }

  /// Requires at least three plants of one task that differ in exactly one parameter, and have the
  /// same labels.
  static Optional<Figure> buildModelErrorFigure(
      String name, Map<PlantResults, ReferenceCosts> referencesByPlant) {
    List<String> parameters =
        referencesByPlant.keySet().stream()
            .flatMap(plant -> plant.actual().keySet().stream())
            .distinct()
            .toList();
    long labelListCount =
        referencesByPlant.keySet().stream()
            .map(plant -> plant.groups().stream().map(TrialGroup::getLabel).toList())
            .distinct()
            .count();
    if (referencesByPlant.size() < 3 || parameters.size() != 1 || labelListCount != 1) {
      return Optional.empty();
    }
    String parameter = parameters.getFirst();
    PlantResults firstPlant = referencesByPlant.keySet().iterator().next();
    int parameterIndex =
        firstPlant.trainer().getTask().equations().getParameterNames().indexOf(parameter);
    ToDoubleFunction<PlantResults> parameterValue =
        plant ->
            plant
                .trainer()
                .getTask()
                .createPlant(plant.actual())
                .getParameterValues()[parameterIndex];
    List<PlantResults> plants =
        referencesByPlant.keySet().stream()
            .sorted(Comparator.comparingDouble(parameterValue))
            .toList();
    double[] x = plants.stream().mapToDouble(parameterValue).toArray();
    List<ReferenceCosts> references = plants.stream().map(referencesByPlant::get).toList();
    List<List<double[]>> costsByPlant =
        IntStream.range(0, x.length)
            .mapToObj(i ->
                GroupSummary.summarizeGroups(plants.get(i), references.get(i)).stream()
                    .map(GroupSummary::computeStartCosts)
                    .toList())
            .toList();
    var scope = new CostFigureScope(costsByPlant.stream().flatMap(List::stream).toList());
    var series = new ArrayList<Series>();
    for (int groupIndex = 0; groupIndex < firstPlant.groups().size(); groupIndex++) {
      TrialGroup group = firstPlant.groups().get(groupIndex);
      double[] y = new double[x.length];
      for (int i = 0; i < y.length; i++) {
        y[i] =
            scope.computeCost(
                "%s at %s".formatted(group.getLabel(), NumberFormats.formatNumber(x[i])),
                costsByPlant.get(i).get(groupIndex));
      }
      series.add(Series.of(group.getLabel(), group.getSpec().method(), Style.MARKED_LINE, x, y));
    }
    if (references.stream().allMatch(ReferenceCosts::hasBestCosts)) {
      double[] bestCosts =
          references.stream()
              .mapToDouble(costs -> scope.computeCost("best known", costs.bestCosts()))
              .toArray();
      series.add(Series.of("best known", "", Style.LINE, x, bestCosts));
    }
    return Optional.of(
        scope.createFigure(
            name + ": cost against model error", new Axis("actual " + parameter, false), series));
  }

  /// One figure for each family in which exactly one numeric setting is swept.
  static List<Figure> buildSettingFigures(PlantResults plant, ReferenceCosts references) {
    return groupByFamily(plant, references).values().stream()
        .filter(TradeOffFigures::isNumericSweep)
        .map(family -> buildSettingFigure(plant, references, family))
        .toList();
  }

  private static boolean isNumericSweep(List<GroupSummary> family) {
    return family.size() > 1
        && family.getFirst().group().getSpec().sweptSettings().size() == 1
        && family.stream().allMatch(summary -> getSweptValue(summary).matches(NUMBER_PATTERN));
  }

  private static Figure buildSettingFigure(
      PlantResults plant, ReferenceCosts references, List<GroupSummary> family) {
    ToDoubleFunction<GroupSummary> settingValue =
        summary -> Double.parseDouble(getSweptValue(summary));
    List<GroupSummary> sorted =
        family.stream().sorted(Comparator.comparingDouble(settingValue)).toList();
    double[] x = sorted.stream().mapToDouble(settingValue).toArray();
    CostFigureScope scope = createScope(sorted, references);
    double[] y = sorted.stream().mapToDouble(summary -> computeCost(scope, summary)).toArray();
    TrialSpec spec = family.getFirst().group().getSpec();
    String settingKey = spec.sweptSettings().getFirst().split("=", 2)[0];
    var series = new ArrayList<Series>();
    series.add(Series.of(spec.baseLabel(), spec.method(), Style.MARKED_LINE, x, y));
    series.addAll(buildReferenceLines(scope, references));
    return scope.createFigure(
        "%s: %s against %s".formatted(plant.getDisplayName(), spec.baseLabel(), settingKey),
        new Axis(settingKey, x[0] > 0 && x[x.length - 1] > MAX_LINEAR_SETTING_RATIO * x[0]),
        series);
  }

  private static String getSweptValue(GroupSummary summary) {
    return summary.group().getSpec().sweptSettings().getFirst().split("=", 2)[1];
  }

  private static Figure buildScatterFigure(
      PlantResults plant,
      ReferenceCosts references,
      String resourceName,
      String axisName,
      ToDoubleFunction<RunRecord> resourceMetric) {
    Predicate<GroupSummary> isTrained =
        summary ->
            summary.getRepresentativeRecord().counts().episodeCount() > 0
                && !summary.collectScoredTrials().isEmpty();
    CostFigureScope scope =
        createScope(
            GroupSummary.summarizeGroups(plant, references).stream().filter(isTrained).toList(),
            references);
    var series = new ArrayList<Series>();
    for (List<GroupSummary> family : groupByFamily(plant, references).values()) {
      List<GroupSummary> points =
          family.stream()
              .filter(isTrained)
              .filter(summary -> Double.isFinite(computeCost(scope, summary)))
              .toList();
      if (points.stream().allMatch(point -> point.computeMedian(resourceMetric) == 0)) {
        // A logarithmic axis cannot show 0.
        points.forEach(point ->
            series.add(
                Series.ofLevel(
                    point.getLabel(),
                    point.group().getSpec().method(),
                    computeCost(scope, point))));
      } else {
        TrialSpec spec = points.getFirst().group().getSpec();
        series.add(
            Series.of(
                spec.baseLabel(),
                spec.method(),
                points.getFirst().usesPlantData() ? Style.POINTS : Style.HOLLOW_POINTS,
                points.stream().mapToDouble(point -> point.computeMedian(resourceMetric)).toArray(),
                points.stream().mapToDouble(point -> computeCost(scope, point)).toArray()));
      }
    }
    series.addAll(buildReferenceLines(scope, references));
    return scope.createFigure(
        plant.getDisplayName() + ": cost against " + resourceName,
        new Axis(axisName, true),
        series);
  }

  static CostFigureScope createScope(List<GroupSummary> summaries, ReferenceCosts references) {
    return new CostFigureScope(
        Stream.concat(
                summaries.stream().map(GroupSummary::computeStartCosts),
                Stream.of(references.getSuccessfulLqrCosts()))
            .toList());
  }

  private static double computeCost(CostFigureScope scope, GroupSummary summary) {
    return scope.computeCost(summary.getLabel(), summary.computeStartCosts());
  }

  static List<Series> buildReferenceLines(CostFigureScope scope, ReferenceCosts references) {
    var lines = new ArrayList<Series>();
    lines.add(
        Series.ofLevel(
            "nominal LQR",
            "lqr",
            scope.computeCost("nominal LQR", references.getSuccessfulLqrCosts())));
    if (references.hasBestCosts()) {
      String label = references.getBestLabel();
      lines.add(Series.ofLevel(label, "", scope.computeCost(label, references.bestCosts())));
    }
    return lines.stream().filter(line -> Double.isFinite(line.y()[0])).toList();
  }

  private static Map<String, List<GroupSummary>> groupByFamily(
      PlantResults plant, ReferenceCosts references) {
    return GroupSummary.summarizeGroups(plant, references).stream()
        .collect(
            Collectors.groupingBy(
                summary -> summary.group().getSpec().baseLabel(),
                LinkedHashMap::new,
                Collectors.toList()));
  }
}
