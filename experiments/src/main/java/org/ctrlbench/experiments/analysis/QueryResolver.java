package org.ctrlbench.experiments.analysis;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.FigureSpec;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.study.ResultQuery;
import org.ctrlbench.experiments.study.TableSpec;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.Json;
import org.hipparchus.stat.StatUtils;
import org.hipparchus.util.MathArrays;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// Builds the custom tables and figures of a study by evaluating their queries.
final class QueryResolver {
  private static final int DEFAULT_DIGITS = 4;

  private final Map<String, List<GroupSummary>> groupsByLabel;

  // A one-entry cache of full records, since the cells of a row mostly query the same group.
  private List<TrialSummary> cachedTrials = List.of();
  private List<JsonNode> cachedRecords = List.of();

  QueryResolver(Map<PlantResults, ReferenceCosts> referencesByPlant) {
    groupsByLabel =
        referencesByPlant.entrySet().stream()
            .flatMap(
                entry -> GroupSummary.summarizeGroups(entry.getKey(), entry.getValue()).stream())
            .collect(Collectors.groupingBy(GroupSummary::getLabel));
  }

  Table buildTable(TableSpec spec) {
    List<List<Cell>> rows =
        spec.rows().stream().map(row -> row.stream().map(this::buildCell).toList()).toList();
    return new Table(spec.title(), spec.columns(), rows, spec.notes());
  }

  Figure buildFigure(FigureSpec spec) {
    List<Figure.Series> series =
        spec.labels().stream()
            .flatMap(label -> findGroup(label, trial -> trial.task().equals(spec.task())).stream())
            .flatMap(summary -> buildSeries(spec, summary.group()).stream())
            .toList();
    return Figure.of(
        spec.title(),
        new Figure.Axis("iteration", false),
        new Figure.Axis(spec.axis(), spec.logarithmic()),
        series);
  }

  /// Plots an array of the group's first record, with one series for each vector component.
  private static List<Figure.Series> buildSeries(FigureSpec spec, TrialGroup group) {
    JsonNode record = Json.toTree(group.trials().getFirst().loadRecord());
    List<double[]> vectors =
        JsonPaths.resolvePath(record, spec.value())
            .valueStream()
            .map(JsonPaths::flattenNumbers)
            .toList();
    int componentCount = countCommonComponents(vectors);
    double[] iterations = IntStream.rangeClosed(1, vectors.size()).asDoubleStream().toArray();
    String namePrefix = (spec.labels().size() > 1 ? group.getLabel() + ", " : "") + spec.axis();
    return IntStream.range(0, componentCount)
        .mapToObj(i ->
            Figure.Series.of(
                componentCount == 1 ? group.getLabel() : namePrefix + " " + (i + 1),
                group.getSpec().method(),
                Figure.Style.MARKED_LINE,
                iterations,
                extractComponent(vectors, i)))
        .toList();
  }

  private Cell buildCell(TableSpec.CellSpec spec) {
    ResultQuery query = spec.query();
    Double number = spec.number();
    if (query != null) {
      return findGroup(query.label(), query::matchesConditions)
          .map(summary -> evaluateQuery(query, summary))
          .orElse(Cell.NONE);
    }
    if (number == null) {
      String text = Objects.requireNonNullElse(spec.text(), "");
      // A placeholder counts as numeric, so that its column stays right-aligned.
      return text.equals("-") || text.isEmpty() ? new Cell(text, "", true) : Cell.of(text);
    }
    return number == Math.rint(number) && Math.abs(number) < 1e10
        ? Cell.ofCount(number.longValue())
        : new Cell(Cell.formatCompact(number, 7), number.toString(), true);
  }

  private Cell evaluateQuery(ResultQuery query, GroupSummary summary) {
    String path = Objects.requireNonNull(query.value());
    int digits = Objects.requireNonNullElse(query.digits(), DEFAULT_DIGITS);
    Optional<CostRatio> ratio = findCostRatio(query, summary);
    if (ratio.isPresent()) {
      return Cell.ofNumber(ratio.get().value(), digits)
          .withSuffix(
              ratio.get().isPartial() ? " (%s starts)".formatted(ratio.get().formatCounts()) : "");
    }
    List<JsonNode> values = collectValues(summary.group(), path);
    boolean isCount = query.statistic() == ResultQuery.Statistic.COUNT;
    if (!isCount
        && values.stream().anyMatch(JsonNode::isString)
        && values.stream().allMatch(value -> JsonPaths.flattenNumbers(value).length == 0)) {
      return Cell.of(
          values.stream()
              .map(JsonPaths::formatScalar)
              .distinct()
              .collect(Collectors.joining(", ")));
    }
    double[] result = reduceValues(values, query);
    if (query.divisorLabel() != null) {
      String divisorPath = Objects.requireNonNullElse(query.divisorPath(), path);
      double[] divisor =
          findGroup(query.divisorLabel(), query::matchesConditions)
              .map(divisorGroup ->
                  reduceValues(collectValues(divisorGroup.group(), divisorPath), query))
              .orElse(new double[0]);
      return result.length == 1 && divisor.length == 1
          ? Cell.ofNumber(result[0] / divisor[0], digits)
          : Cell.NONE;
    }
    return formatResult(
        result, digits, isCount || values.stream().allMatch(JsonNode::isIntegralNumber));
  }

  /// Returns the ratio over the common successful initial states, if `query` asks for a cost ratio.
  private Optional<CostRatio> findCostRatio(ResultQuery query, GroupSummary summary) {
    String path = Objects.requireNonNull(query.value());
    if (Objects.requireNonNullElse(query.statistic(), ResultQuery.Statistic.MEAN)
            != ResultQuery.Statistic.MEAN
        || query.distanceFrom() != null
        || !path.equals(Objects.requireNonNullElse(query.divisorPath(), path))
        || !(MetricKey.findByPath(path).orElse(null) instanceof MetricKey.Aggregate metric)) {
      return Optional.empty();
    }
    if (query.divisorLabel() != null) {
      return findGroup(query.divisorLabel(), query::matchesConditions)
          .filter(divisor ->
              metric == MetricKey.Aggregate.COST
                  && divisor.group().getSpec().task().equals(summary.group().getSpec().task()))
          .map(divisor -> summary.computeRatio(divisor.computeStartCosts()));
    }
    return switch (metric) {
      case COST_OVER_LQR -> Optional.of(summary.computeRatioToLqr());
      case COST_OVER_BEST -> Optional.of(summary.computeRatioToBest());
      default -> Optional.empty();
    };
  }

  private static Cell formatResult(double[] result, int digits, boolean isIntegral) {
    return switch (result.length) {
      case 0 -> Cell.NONE;
      case 1 ->
          isIntegral && result[0] == Math.rint(result[0])
              ? Cell.ofCount(Math.round(result[0]))
              : Cell.ofNumber(result[0], digits);
      default ->
          Cell.of(
              Arrays.stream(result)
                  .mapToObj(component -> NumberFormats.formatNumber(component, digits))
                  .collect(Collectors.joining(", ")));
    };
  }

  /// Returns the first group with this label whose trials pass `filter`.
  private Optional<GroupSummary> findGroup(@Nullable String label, Predicate<TrialSpec> filter) {
    return groupsByLabel.getOrDefault(label, List.of()).stream()
        .filter(summary -> filter.test(summary.group().getSpec()))
        .findFirst();
  }

  /// Returns the group's metric named `path`, or else the value at `path` in each of its records.
  private List<JsonNode> collectValues(TrialGroup group, String path) {
    Double metric = MetricKey.findByPath(path).map(group.metrics()::get).orElse(null);
    if (metric != null) {
      return List.of(Json.toTree(metric));
    }
    if (!group.trials().equals(cachedTrials)) {
      cachedTrials = group.trials();
      cachedRecords = cachedTrials.stream().map(QueryResolver::loadRecordTree).toList();
    }
    return cachedRecords.stream().map(record -> JsonPaths.resolvePath(record, path)).toList();
  }

  /// The stored status and cost are for the task's initial states. They are replaced by those for
  /// the study's initial states, which every other table shows.
  private static JsonNode loadRecordTree(TrialSummary trial) {
    double meanCost = trial.getMeanCost();
    return Json.toObjectNode(trial.loadRecord())
        .put("status", trial.status().toString())
        .put("message", trial.message())
        .put("mean_cost", Double.isFinite(meanCost) ? Double.valueOf(meanCost) : null);
  }

  /// Computes the query's statistic of each vector component, over the trials that have a value.
  static double[] reduceValues(List<JsonNode> values, ResultQuery query) {
    return switch (Objects.requireNonNullElse(query.statistic(), ResultQuery.Statistic.MEAN)) {
      case COUNT -> new double[] {countMatches(values, query.matches())};
      case MEAN -> reduceComponents(values, query, Statistics::computeMean);
      case MEDIAN -> reduceComponents(values, query, Statistics::computeMedian);
      case MIN -> reduceComponents(values, query, StatUtils::min);
      case MAX -> reduceComponents(values, query, StatUtils::max);
      case DEVIATION -> reduceComponents(values, query, Statistics::computeStandardDeviation);
    };
  }

  private static double countMatches(List<JsonNode> values, @Nullable String text) {
    return (double)
        values.stream().filter(value -> JsonPaths.formatScalar(value).equals(text)).count();
  }

  private static double[] reduceComponents(
      List<JsonNode> values, ResultQuery query, ToDoubleFunction<double[]> statistic) {
    double[] origin = query.distanceFrom();
    List<double[]> vectors =
        values.stream()
            .map(JsonPaths::flattenNumbers)
            .filter(
                vector -> vector.length > 0 && (origin == null || origin.length == vector.length))
            .map(vector ->
                origin == null ? vector : new double[] {MathArrays.distance(vector, origin)})
            .toList();
    return IntStream.range(0, countCommonComponents(vectors))
        .mapToDouble(i -> statistic.applyAsDouble(extractComponent(vectors, i)))
        .toArray();
  }

  private static int countCommonComponents(List<double[]> vectors) {
    return vectors.stream().mapToInt(vector -> vector.length).min().orElse(0);
  }

  private static double[] extractComponent(List<double[]> vectors, int index) {
    return vectors.stream().mapToDouble(vector -> vector[index]).toArray();
  }
}
