package org.ctrlbench.experiments.analysis;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.ScalarPlantStudy;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.node.ObjectNode;

/// Analyzes invented runs from one start, whose best known cost is 1. Each run uses its whole
/// budget of episodes, at 2 s each.
class BudgetCurvesTest {
  private static final Trainer TRAINER =
      new Trainer(Tasks.parseTask("plant", ScalarPlantStudy.TASK));
  private static final List<double[]> STARTS = List.of(new double[] {2, 0});
  private static final Evaluator EVALUATOR = TRAINER.evaluator(Map.of(), 1);
  private static final double NO_CONTROLLER = Double.NaN;

  private final Map<PlantResults, ReferenceCosts> referencesByPlant = new LinkedHashMap<>();

  @Test
  void findsSmallestBudgetFromWhichMedianCostStaysWithinTolerance() {
    addBudget(1000, 1.02, 1.03, 1.005);
    addBudget(1, 1.001, 1.001, 1.001);
    addBudget(3, 1.001, NO_CONTROLLER, NO_CONTROLLER);
    addBudget(10, 1.08, 1.09, NO_CONTROLLER);
    addBudget(100, 1.04, 1.04, 3);
    Table table = BudgetTables.buildTables(collectCurves()).getLast();
    assertEquals(20, ScalarPlantStudy.getNumber(table, 0, "10 %: seconds"));
    assertEquals(10, ScalarPlantStudy.getNumber(table, 0, "10 %: episodes"));
    assertEquals(100, ScalarPlantStudy.getNumber(table, 0, "5 %: episodes"));
    assertEquals("", ScalarPlantStudy.getCell(table, 0, "1 %: seconds").exact());
  }

  @Test
  void plotsMeanWithBandAndOmitsBudgetWithMostlyFailedRuns() {
    addBudget(1, 1.5, NO_CONTROLLER, NO_CONTROLLER);
    addBudget(10, 2, 3, NO_CONTROLLER);
    addBudget(100, 1.1, 1.2, 1.3);
    List<Figure> figures = DataFigures.buildCurveFigures(collectCurves());
    Figure.Series curve = figures.getFirst().series().getFirst();
    assertArrayEquals(new double[] {20, 200}, curve.x());
    assertArrayEquals(new double[] {2.5, 1.2}, curve.y(), 1e-12);
    // With so few runs, over 2.5 % of the resamples repeat the lowest or the highest one.
    assertArrayEquals(new double[] {2, 1.1}, curve.low(), 1e-12);
    assertArrayEquals(new double[] {3, 1.3}, curve.high(), 1e-12);
    assertArrayEquals(new double[] {10, 100}, figures.getLast().series().getFirst().x());
  }

  @Test
  void measuresFromBestResultIfNoLabelComesCloseToBestKnownCost() {
    addBudget(1, 2.15);
    addBudget(10, 2);
    List<Table> tables = BudgetTables.buildTables(collectCurves());
    assertEquals("", ScalarPlantStudy.getCell(tables.get(1), 0, "10 %: episodes").exact());
    assertEquals(1, ScalarPlantStudy.getNumber(tables.get(2), 0, "10 %: episodes"));
    assertEquals(10, ScalarPlantStudy.getNumber(tables.get(2), 0, "5 %: episodes"));
  }

  private BudgetCurves collectCurves() {
    return BudgetCurves.collectCurves(referencesByPlant).getFirst();
  }

  private void addBudget(int episodeCount, double... costs) {
    Request request =
        Request.of("ipa").withBudget(Budget.UNLIMITED.with(Budget.EPISODES, episodeCount));
    List<TrialSummary> trials =
        IntStream.range(0, costs.length)
            .mapToObj(seed -> createTrial(request.withSeed(seed), costs[seed]))
            .toList();
    referencesByPlant.put(
        new PlantResults(
            TRAINER,
            trials.getFirst().spec().getConditions(),
            STARTS,
            MeasurementSpec.STANDARD,
            EVALUATOR,
            List.of(new TrialGroup(trials, new HashMap<>()))),
        new ReferenceCosts(
            EVALUATOR.score(TRAINER.getProblem().createLqrPolicy(), STARTS),
            new double[] {1},
            ReferenceCosts.Source.TRAJECTORIES,
            false));
  }

  private static TrialSummary createTrial(Request request, double cost) {
    Status status = Double.isNaN(cost) ? Status.INSUFFICIENT_DATA : Status.OK;
    long episodeCount = request.budget().maxEpisodeCount();
    ObjectNode tree =
        Json.toObjectNode(new RunRecordBuilder("plant", request).setFailure(status, "").build());
    tree.withObject("/counts/plant")
        .put("episodes", episodeCount)
        .put("seconds", 2.0 * episodeCount);
    return new TrialSummary(
        TrialSpec.of("plant", request),
        "key",
        new TrialRepository(Path.of("")),
        Json.MAPPER.treeToValue(tree, RunRecord.class),
        status,
        "",
        status == Status.OK ? new double[] {cost} : new double[0],
        null,
        List.of(),
        false);
  }
}
