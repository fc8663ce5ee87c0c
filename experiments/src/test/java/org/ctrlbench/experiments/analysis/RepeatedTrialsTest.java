package org.ctrlbench.experiments.analysis;

import static org.ctrlbench.experiments.ScalarPlantStudy.getCell;
import static org.ctrlbench.experiments.ScalarPlantStudy.getNumber;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.ScalarPlantStudy;
import org.ctrlbench.experiments.analysis.PairedTest.PairingUnit;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.ScoreSummary;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;

/// Rankings and paired tests of synthetic trials. Their costs are multiples of nominal LQR's, which
/// is x₀² on the plant of [ScalarPlantStudy], from x₀ = 0.1, 0.2, …, 0.8.
class RepeatedTrialsTest {
  private static final int START_COUNT = 8;
  private static final Trainer TRAINER =
      new Trainer(Tasks.parseTask("plant", ScalarPlantStudy.TASK));
  private static final ReferenceCosts REFERENCES = ReferenceCosts.of(createPlant(List.of()), 1);

  private final List<TrialGroup> groups = new ArrayList<>();

  @Test
  void quotesFailedRunsAndCountsRunsInMean() {
    addGroup(
        createTrial("a", 0, Status.OK, scaleCosts(2)),
        createTrial("a", 1, Status.OFFSET, scaleCosts(9), 0, 1, 2, 3, 4, 5, 6, 7),
        createTrial("a", 2, Status.OK, scaleCosts(4)),
        createTrial("a", 3, Status.FAILED, new double[0]));
    Table table = buildRanking();
    assertEquals("2 ok, 1 offset, 1 failed", getCell(table, 0, "status").text());
    assertEquals("2 of 4", getCell(table, 0, "runs").text());
    assertEquals(0.5, getNumber(table, 0, "success"));
    assertEquals(3 * 0.255, getNumber(table, 0, "cost"), 1e-12);
    assertEquals(3, getNumber(table, 0, "/ LQR"), 1e-5);
    assertEquals("16 of 24", getCell(table, 0, "starts (LQR)").text());
    assertEquals(
        List.of("a, seed 1 (offset): message 1", "a, seed 3 (failed): message 3"),
        table.notes().stream().filter(note -> note.contains("message")).toList());
  }

  @Test
  void showsIntervalOnlyIfRunsDiffer() {
    addSeeds("fixed", 1, 1, 1 + 1e-12);
    addSeeds("random", 2, 3, 4);
    addSeeds("narrow", 10, 10.00001);
    addGroup(
        createTrial("crashed", 0, Status.OK, scaleCosts(1)),
        createTrial("crashed", 1, Status.OK, scaleCosts(1)),
        createTrial("crashed", 2, Status.FAILED, new double[0]));
    Table table = buildRanking();
    assertEquals("deterministic", getCell(table, 0, "95 % interval").text());
    assertEquals("0.51000 to 1.0200", getCell(table, 1, "95 % interval").text());
    assertEquals("2.550000 to 2.550003", getCell(table, 2, "95 % interval").text());
    assertEquals("-", getCell(table, 3, "95 % interval").text());
    assertFalse(table.columns().contains("/ best known"));
  }

  @Test
  void ranksBySuccessRateAndThenByCostFromCommonStarts() {
    double[] costs = scaleCosts(1);
    costs[0] = 1e6;
    addGroup(createTrial("cheap", 0, Status.UNSTABLE, costs, 0));
    // Its mean is the lower one both over all starts, and over its own successful starts.
    addGroup(createTrial("costly", 0, Status.UNSTABLE, scaleCosts(1.1), 7));
    addSeeds("reliable", 5);
    Table table = buildRanking();
    assertEquals(
        List.of("reliable", "cheap", "costly"),
        table.rows().stream().map(row -> row.getFirst().text()).toList());
    assertEquals(1, getNumber(table, 1, "/ LQR"), 1e-5);
    assertEquals(0.305, getNumber(table, 1, "median"), 1e-12);
  }

  @Test
  void pairsDeterministicLabelsByStartWhateverTheirSeedCount() {
    double[] factors = {1.1, 1.2, 0.95, 1.3, 1.4, 1.5, 1.25, 1.15};
    double[] costs = scaleCosts(1);
    Arrays.setAll(costs, k -> factors[k] * costs[k]);
    addSeeds("a", 1, 1, 1, 1, 1, 1, 1, 1, 1, 1);
    addGroup(createTrial("b", 0, Status.OK, costs), createTrial("b", 1, Status.OK, costs));
    PairedTest test = runPairedTests().getFirst();
    assertEquals(PairingUnit.START, test.pairedBy());
    assertEquals(8, test.pairs());
    // scipy.stats.wilcoxon(log(factors))
    assertEquals(0.015625, test.pValue());
    assertEquals("a", test.lowerCostLabel());
  }

  @Test
  void countsRepeatedCostsOnceAndIgnoresTiesAndLostStarts() {
    addGroup(createTrial("a", 0, Status.OK, new double[] {1, 2, 3, 4, 4, 3, 2, 1}));
    addGroup(
        createTrial(
            "b", 0, Status.UNSTABLE, new double[] {2, 3, 3.0001, 0, 0, 3.0001, 3, 2}, 3, 4));
    PairedTest test = runPairedTests().getFirst();
    assertEquals(6, test.ratioStarts());
    assertEquals(2, test.pairs());
    assertEquals(0.5, test.pValue());
  }

  @Test
  void findsNoSignificanceFromThreeSeedsDespiteManyStarts() {
    addSeeds("a", 0.5, 0.6, 0.7);
    addSeeds("b", 1);
    PairedTest test = runPairedTests().getFirst();
    assertEquals(PairingUnit.RUN, test.pairedBy());
    assertEquals(0.25, test.pValue());
    assertNull(test.lowerCostLabel());
  }

  @Test
  void pairsRunsBySeedAndAppliesHolmCorrection() {
    addSeeds("a", 1, 2, 3, 4, 5, 6, 7);
    addGroup(
        IntStream.range(0, 7)
            .mapToObj(k -> createTrial("b", 6 - k, Status.OK, scaleCosts(7.5 - k)))
            .toArray(TrialSummary[]::new));
    addSeeds("c", 10);
    // All 7 pairs agree in each of the 3 tests: p = 2⁻⁶.
    List<PairedTest> tests = runPairedTests();
    assertEquals(List.of("a", "a", "b"), tests.stream().map(PairedTest::lowerCostLabel).toList());
    tests.forEach(test -> assertEquals(3.0 / 64, test.adjustedPValue()));
  }

  @Test
  void correctsForAllPairsWhenTestingAgainstFirstLabelOnly() {
    IntStream.rangeClosed(1, 13).forEach(k -> addSeeds("label " + k, k));
    List<PairedTest> tests = runPairedTests();
    assertEquals(12, tests.size());
    assertEquals(78.0 / 128, tests.getFirst().adjustedPValue());
  }

  @Test
  void omitsRarelySuccessfulControllerFromCommonStarts() {
    double nan = Double.NaN;
    double[] rare = {nan, nan, nan, 1};
    var starts =
        CommonStarts.of(List.of(rare, new double[] {nan, 1, 1, 1}, new double[] {9, 1, 2, 3}));
    assertEquals(2, starts.computeMean(new double[] {9, 1, 2, 3}));
    assertTrue(Double.isNaN(starts.computeMean(rare)));
  }

  private Table buildRanking() {
    return RankingTables.buildRanking(createPlant(groups), REFERENCES, true);
  }

  private List<PairedTest> runPairedTests() {
    return PairedTestAnalysis.of(createPlant(groups), REFERENCES).tests();
  }

  private void addGroup(TrialSummary... trials) {
    groups.add(new TrialGroup(List.of(trials), new HashMap<>()));
  }

  /// Adds one `ok` trial for each factor on LQR's costs.
  private void addSeeds(String label, double... factors) {
    addGroup(
        IntStream.range(0, factors.length)
            .mapToObj(seed -> createTrial(label, seed, Status.OK, scaleCosts(factors[seed])))
            .toArray(TrialSummary[]::new));
  }

  private static double[] scaleCosts(double factor) {
    return IntStream.rangeClosed(1, START_COUNT).mapToDouble(k -> factor * k * k / 100).toArray();
  }

  private static TrialSummary createTrial(
      String label, long seed, Status status, double[] costs, Integer... unsuccessfulStarts) {
    Request request = Request.of(label).withSeed(seed);
    String message = "message " + seed;
    RunRecord run = new RunRecordBuilder("plant", request).setFailure(status, message).build();
    return new TrialSummary(
        TrialSpec.of("plant", request),
        label + seed,
        new TrialRepository(Path.of("")),
        run,
        status,
        message,
        costs,
        costs.length == 0
            ? null
            : new ScoreSummary(
                null,
                List.of(unsuccessfulStarts),
                List.of(),
                0,
                List.of("message of a warning"),
                null),
        List.of(),
        false);
  }

  private static PlantResults createPlant(List<TrialGroup> groups) {
    return new PlantResults(
        TRAINER,
        new TrialConditions("plant", PlantSpec.NOMINAL, null, Budget.UNLIMITED),
        IntStream.rangeClosed(1, START_COUNT).mapToObj(k -> new double[] {k / 10.0, 0}).toList(),
        new MeasurementSpec(false, false, List.of(), null, null, List.of()),
        TRAINER.evaluator(Map.of(), 1),
        groups);
  }
}
