package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.experiments.measurement.CostMapAnalysis;
import org.ctrlbench.experiments.measurement.InputRangeAnalysis;
import org.ctrlbench.experiments.measurement.LearningCurveAnalysis;
import org.ctrlbench.experiments.measurement.MonteCarloAnalysis;
import org.ctrlbench.experiments.measurement.StepResponseAnalysis;
import org.ctrlbench.experiments.measurement.SubmissionCurveAnalysis;
import org.ctrlbench.experiments.robustness.RobustnessReport;
import org.ctrlbench.experiments.robustness.StudyRobustness;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.trial.TuningResult;
import org.ctrlbench.experiments.tuning.TuningTables;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.store.CodeFingerprint;
import org.ctrlbench.models.store.Digests;
import org.ctrlbench.numerics.Internal;

/// Builds a study's [Results] from its stored trials. It runs simulations, but no training.
///
/// To add a report section, write a function from the plants to a [ReportSection], and list it in
/// `buildMeasurementSections`.
@Internal
public final class ResultsBuilder {
  /// With more plants, the terminal shows the overview table instead of one ranking for each.
  private static final int MAX_TERMINAL_PLANT_COUNT = 3;

  /// With more plants, the report has the overview table and no rankings.
  private static final int MAX_RANKED_PLANT_COUNT = 60;

  private static final int MAX_PLOTTED_PLANT_COUNT = 12;

  /// With more labels, the overview table is included only if it replaces the terminal rankings.
  private static final int MAX_OVERVIEW_LABEL_COUNT = 12;

  private static final int MAX_PLOTTED_CURVE_SET_COUNT = 40;

  private final Study study;
  private final List<TuningResult> tuningResults;
  private final List<PlantResults> plants;
  private final Map<PlantResults, ReferenceCosts> referencesByPlant = new LinkedHashMap<>();

  private ResultsBuilder(StudyManifest manifest, List<PlantResults> plants) {
    this.study = manifest.study();
    this.tuningResults = manifest.tuningResults();
    this.plants = plants;
  }

  /// A digest of everything that determines the results: the manifest and the analysis code.
  public static String computeFingerprint(StudyManifest manifest) {
    return Digests.digestJson(List.of(manifest, CodeFingerprint.getProductDigest()));
  }

  public static Results buildResults(
      StudyContext context,
      StudyManifest manifest,
      OutputDirectory directory,
      int threadCount,
      StudyListener listener) {
    var builder =
        new ResultsBuilder(
            manifest, PlantResults.loadAll(context, manifest, directory, threadCount));
    listener.beginStage("Computing reference costs");
    builder.computeReferences(threadCount, listener);
    return builder.assembleResults(computeFingerprint(manifest), threadCount, listener);
  }

  /// The references of a scored plant are computed once, from the trials of all its budgets and
  /// training plants, so that every ratio on it has the same divisor.
  private void computeReferences(int threadCount, StudyListener listener) {
    Function<PlantResults, List<Object>> scoredPlantKey =
        plant -> List.of(plant.getTaskName(), plant.conditions().plant());
    Map<List<Object>, List<TrialGroup>> groupsByKey =
        plants.stream()
            .collect(
                Collectors.groupingBy(
                    scoredPlantKey,
                    Collectors.flatMapping(plant -> plant.groups().stream(), Collectors.toList())));
    var referencesByKey = new HashMap<List<Object>, ReferenceCosts>();
    for (PlantResults plant : plants) {
      referencesByPlant.put(
          plant,
          referencesByKey.computeIfAbsent(
              scoredPlantKey.apply(plant),
              key ->
                  ReferenceCosts.of(
                      plant.withGroups(Objects.requireNonNull(groupsByKey.get(key))),
                      threadCount)));
      listener.reportProgress(referencesByPlant.size(), plants.size());
    }
  }

  private Results assembleResults(String fingerprint, int threadCount, StudyListener listener) {
    referencesByPlant.forEach((plant, references) ->
        GroupSummary.summarizeGroups(plant, references).forEach(ResultsBuilder::recordCostMetrics));
    // The measurements record the metrics that the study's custom tables query, so they run first.
    List<ReportSection> measurementSections = buildMeasurementSections(listener);
    List<RobustnessReport> robustness =
        StudyRobustness.analyzeRequestedPlants(plants, threadCount, listener);
    var resolver = new QueryResolver(referencesByPlant);
    List<Table> customTables = study.tables().stream().map(resolver::buildTable).toList();
    List<Figure> customFigures = study.figures().stream().map(resolver::buildFigure).toList();
    List<PairedTestAnalysis> pairedTests =
        plants.stream()
            .map(plant ->
                PairedTestAnalysis.of(plant, Objects.requireNonNull(referencesByPlant.get(plant))))
            .toList();
    var sections = new ArrayList<ReportSection>();
    sections.add(new ReportSection("Findings", "", customTables, customFigures));
    List<BudgetCurves> curves = BudgetCurves.collectCurves(referencesByPlant);
    sections.add(buildBudgetSection(curves));
    sections.add(buildRankingSection());
    sections.add(RobustnessReport.buildSection(robustness));
    sections.add(TuningTables.buildSection(tuningResults));
    if (plants.size() <= MAX_RANKED_PLANT_COUNT) {
      sections.add(PairedTestAnalysis.buildSection(pairedTests));
    }
    sections.add(buildSweepSection());
    sections.addAll(measurementSections);
    sections.add(buildMethodSection());
    return new Results(
        Results.FORMAT_VERSION,
        fingerprint,
        study.title(),
        study.notes(),
        buildRows(),
        pairedTests.stream().flatMap(analysis -> analysis.tests().stream()).toList(),
        buildSummaryTables(customTables, curves, robustness),
        sections.stream().filter(ReportSection::hasContent).toList());
  }

  private List<ReportSection> buildMeasurementSections(StudyListener listener) {
    return List.of(
        LearningCurveAnalysis.buildSection(plants),
        SubmissionCurveAnalysis.buildSection(plants),
        StepResponseAnalysis.buildSection(plants),
        CostMapAnalysis.buildSection(plants, listener),
        MonteCarloAnalysis.buildSection(plants, listener),
        InputRangeAnalysis.buildSection(selectLargestBudgets()));
  }

  /// The terminal shows the study's own tables in place of the rankings. With many rankings, the
  /// tables of a few budget lists replace theirs.
  private List<Table> buildSummaryTables(
      List<Table> customTables, List<BudgetCurves> curves, List<RobustnessReport> robustness) {
    boolean showsCurves = curves.size() <= MAX_TERMINAL_PLANT_COUNT;
    var rankedPlants = new LinkedHashMap<>(referencesByPlant);
    if (showsCurves && plants.size() > MAX_TERMINAL_PLANT_COUNT) {
      curves.forEach(curveSet -> curveSet.plants().forEach(rankedPlants::remove));
    }
    var tables = new ArrayList<>(customTables);
    if (customTables.isEmpty() && rankedPlants.size() > MAX_TERMINAL_PLANT_COUNT) {
      tables.addAll(OverviewTables.buildTables(rankedPlants));
    } else if (customTables.isEmpty()) {
      rankedPlants.forEach(
          (plant, references) -> tables.add(RankingTables.buildRanking(plant, references, true)));
    }
    if (showsCurves) {
      curves.forEach(curveSet -> tables.addAll(BudgetTables.buildTables(curveSet)));
    }
    robustness.forEach(report -> tables.add(report.buildTable()));
    tables.addAll(TuningTables.buildWinnerTable(tuningResults));
    return tables;
  }

  private static ReportSection buildBudgetSection(List<BudgetCurves> curves) {
    return new ReportSection(
        "Cost against data",
        """
        Each method is trained once for each budget, which the environment enforces. A method may \
        use less than its budget; the figures and the tables of needed data give what it used. \
        Data simulated on the nominal model are not plant data, and are not limited.\
        """,
        curves.stream().flatMap(curveSet -> BudgetTables.buildTables(curveSet).stream()).toList(),
        curves.stream()
            .filter(_ -> curves.size() <= MAX_PLOTTED_CURVE_SET_COUNT)
            .flatMap(curveSet -> DataFigures.buildCurveFigures(curveSet).stream())
            .toList());
  }

  /// Returns the plants without those that have a smaller budget of a list.
  private List<PlantResults> selectLargestBudgets() {
    var selectedPlants = new ArrayList<>(plants);
    for (BudgetCurves curves : BudgetCurves.collectCurves(referencesByPlant)) {
      selectedPlants.removeAll(curves.plants().subList(0, curves.plants().size() - 1));
    }
    return selectedPlants;
  }

  private ReportSection buildRankingSection() {
    var tables = new ArrayList<Table>();
    long labelCount = study.trials().stream().map(TrialSpec::getLabel).distinct().count();
    if (plants.size() > MAX_TERMINAL_PLANT_COUNT
        || (plants.size() > 1 && labelCount <= MAX_OVERVIEW_LABEL_COUNT)) {
      tables.addAll(OverviewTables.buildTables(referencesByPlant));
    }
    tables.addAll(
        collectPerPlant(
            MAX_RANKED_PLANT_COUNT,
            (plant, references) -> List.of(RankingTables.buildRanking(plant, references, false))));
    return new ReportSection(
        "Ranking",
        """
        Every controller is scored on the actual plant with the same initial states, ODE solver, \
        horizon, input limits and cost. A start succeeds if the loop settles and violates no \
        constraint. Methods are ranked by success rate, then by the fraction of ok runs, then by \
        the cost from the starts at which they all succeed. Preparation may read the nominal \
        model; the last column gives the model knowledge that learning used.\
        """,
        tables,
        collectPerPlant(MAX_PLOTTED_PLANT_COUNT, TradeOffFigures::buildResourceFigures));
  }

  private ReportSection buildSweepSection() {
    // A figure varies either the training plant, or the test plant of one training.
    var plantsByFigure = new LinkedHashMap<TrialConditions, Map<PlantResults, ReferenceCosts>>();
    referencesByPlant.forEach((plant, references) -> {
      TrialConditions conditions = plant.conditions();
      var nominalPlant = new PlantSpec(Map.of(), conditions.plant().scenario());
      Stream.of(
              conditions.trainedOn(),
              Objects.requireNonNullElse(conditions.trainedOn(), conditions.plant()))
          .distinct()
          .map(trainedOn ->
              new TrialConditions(conditions.task(), nominalPlant, trainedOn, conditions.budget()))
          .forEach(key ->
              plantsByFigure
                  .computeIfAbsent(key, _ -> new LinkedHashMap<>())
                  .put(plant, references));
    });
    var figures = new ArrayList<Figure>();
    plantsByFigure.forEach((conditions, figurePlants) ->
        TradeOffFigures.buildModelErrorFigure(conditions.formatName(), figurePlants)
            .ifPresent(figures::add));
    figures.addAll(collectPerPlant(MAX_PLOTTED_PLANT_COUNT, TradeOffFigures::buildSettingFigures));
    return new ReportSection("Sweeps", "", List.of(), figures);
  }

  /// Lists the departures from the published algorithms, with one row for each distinct list.
  private ReportSection buildMethodSection() {
    var familiesByDepartures = new LinkedHashMap<List<String>, List<String>>();
    for (PlantResults plant : plants) {
      for (TrialGroup group : plant.groups()) {
        List<String> departures = group.trials().getFirst().run().departures();
        if (!departures.isEmpty()) {
          familiesByDepartures
              .computeIfAbsent(departures, _ -> new ArrayList<>())
              .add(group.getSpec().baseLabel());
        }
      }
    }
    var rows = new ArrayList<List<Cell>>();
    familiesByDepartures.forEach((departures, families) ->
        rows.add(
            List.of(
                Cell.of(String.join(", ", families.stream().distinct().toList())),
                Cell.of(String.join(" ", departures)))));
    var table =
        new Table(
            "How the settings depart from the published algorithms",
            List.of("method", "departures"),
            rows,
            List.of());
    return ReportSection.of(
        "Methods", "Each trial's record lists every setting.", table, List.of());
  }

  /// Concatenates the items of all plants, or returns none if there are over `maxPlantCount`.
  private <T> List<T> collectPerPlant(
      int maxPlantCount, BiFunction<PlantResults, ReferenceCosts, List<T>> itemBuilder) {
    var items = new ArrayList<T>();
    if (plants.size() <= maxPlantCount) {
      referencesByPlant.forEach(
          (plant, references) -> items.addAll(itemBuilder.apply(plant, references)));
    }
    return items;
  }

  private static void recordCostMetrics(GroupSummary summary) {
    Map<MetricKey, Double> metrics = summary.group().metrics();
    double meanCost = summary.computeMeanCost();
    ReferenceCosts references = summary.references();
    metrics.put(MetricKey.Aggregate.COST, meanCost);
    metrics.put(
        MetricKey.Aggregate.ALL_STARTS_COST_OVER_LQR, meanCost / references.computeLqrMean());
    metrics.put(
        MetricKey.Aggregate.ALL_STARTS_COST_OVER_BEST, meanCost / references.computeBestMean());
    metrics.put(MetricKey.Aggregate.COST_OVER_LQR, summary.computeRatioToLqr().value());
    metrics.put(MetricKey.Aggregate.COST_OVER_BEST, summary.computeRatioToBest().value());
    metrics.put(MetricKey.Aggregate.MEDIAN_COST, summary.computeMedianCost());
    metrics.put(MetricKey.Aggregate.SUCCESS_RATE, summary.computeSuccessRate());
    metrics.put(MetricKey.Aggregate.CONSTRAINT_VIOLATION_RATE, summary.computeViolationRate());
  }

  /// Returns one row for each trial, in the study's order.
  private List<TrialRow> buildRows() {
    var rowsBySpec = new IdentityHashMap<TrialSpec, TrialRow>();
    referencesByPlant.forEach((plant, references) ->
        plant.groups().stream()
            .flatMap(group -> group.trials().stream())
            .forEach(trial -> rowsBySpec.put(trial.spec(), TrialRow.of(trial, references))));
    return study.trials().stream()
        .map(spec -> Objects.requireNonNull(rowsBySpec.get(spec)))
        .toList();
  }
}
