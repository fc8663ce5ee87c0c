package org.ctrlbench.experiments.tuning;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.ScalarPlantStudy;
import org.ctrlbench.experiments.StudyOutputReader;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.SettingRange;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.TuningSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.trial.TuningResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RandomSearchTest {
  @TempDir Path directory;

  @Test
  void selectsBestCandidateAndWritesRunnableStudy() throws IOException {
    // Policy iteration converges monotonically, so the most iterations give the lowest cost.
    Results results =
        ScalarPlantStudy.runStudy(
            directory,
            """
            tasks = [{ task = "plant.toml", starts = [[1, 0], [-0.5, 1]], optimum = false }]
            actual = { a = 0.8 }
            budget = { episodes = 5 }
            test = { actual = { a = 0.7 } }
            tune = { trials = 6, starts = 3 }
            methods = ["lqr", { method = "ipa", tune.ranges.iterations = { values = [1, 6] } }]
            """);
    Path output = directory.resolve("out");
    StudyManifest manifest = new OutputDirectory(output).readManifest();
    TuningResult tuning = manifest.tuningResults().getFirst();
    assertEquals(List.of("iterations=6"), tuning.winner());
    assertEquals(2, tuning.candidates().size());
    assertEquals(4, results.rows().size());
    assertEquals(List.of("iterations=6"), manifest.study().trials().getLast().settings());

    Study tuned = Studies.read(output.resolve(OutputDirectory.TUNED_STUDY_FILE));
    assertEquals(manifest.keys(), StudyManifest.of(new StudyContext(tuned)).keys());

    // The second run finds every record, also those of the search.
    Map<String, String> records = StudyOutputReader.readRecordTexts(output);
    assertEquals(4 + 2, records.size());
    CliRunner.runForJson("run --out", output, directory.resolve("study.toml"));
    assertEquals(records, StudyOutputReader.readRecordTexts(output));
  }

  @Test
  void ranksCandidatesBySuccessesAndThenByCommonCost() {
    double nan = Double.NaN;
    CandidateRuns cheapButUnreliable = createCandidate("a", 1, nan, nan);
    CandidateRuns failsFromCostlyStart = createCandidate("b", 3, 1, nan);
    CandidateRuns best = createCandidate("c", 2, nan, 100);
    assertEquals(
        Optional.of(best),
        CandidateRuns.selectWinner(List.of(cheapButUnreliable, failsFromCostlyStart, best)));
    assertEquals(
        Optional.empty(), CandidateRuns.selectWinner(List.of(createCandidate("d", nan, nan))));
  }

  @Test
  void drawsSameQuantilesForEveryLabel() {
    var linear = new SettingRange("a", 0, 1, false, false, List.of());
    var logarithmic = new SettingRange("b", 1, 1000, true, false, List.of());
    var integral = new SettingRange("c", 2, 4, false, true, List.of());
    double[] fractions = sampleValues(linear, 600);
    double[] values = sampleValues(logarithmic, 50);
    for (int k = 0; k < values.length; k++) {
      assertEquals(fractions[k], Math.log10(values[k]) / 3, 1e-3);
    }
    double[] integers = sampleValues(integral, 600);
    for (int k = 0; k < integers.length; k++) {
      assertEquals(2 + Math.floor(3 * fractions[k]), integers[k]);
    }
    assertEquals(0.5, Statistics.computeMean(fractions), 0.05);
  }

  @Test
  void drawsValidationStartsNearButApartFromScoredStarts() {
    List<double[]> scored =
        List.of(new double[] {3, 5, 7}, new double[] {1, 15, 7}, new double[] {-1, 5, 7});
    for (double[] x : ValidationStarts.sampleStates(scored, new double[] {1, 5, 7}, 200)) {
      assertTrue(Math.abs(x[0] - 1) <= 2 && x[1] >= 5 && x[2] == 7);
      assertTrue(Math.hypot((x[0] - 1) / 4, (x[1] - 5) / 10) <= 1 + 1e-12);
      assertTrue(scored.stream().noneMatch(start -> Arrays.equals(start, x)));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tune.ranges.iterations = [1, 9]                                         | MISSING_KEY
          tune = { trials = 0, ranges.iterations = [1, 9] }                       | OUT_OF_RANGE
          tune = { trials = 2.5, ranges.iterations = [1, 9] }                     | NOT_AN_INTEGER
          tune = { trials = 2, ranges = {} }                                      | EMPTY_SECTION
          tune = { trials = 2, ranges.iteration = [1, 9] }                        | UNKNOWN_NAME
          tune = { trials = 2, ranges.iterations = [9, 1] }                       | INVALID_RANGE_BOUNDS
          tune = { trials = 2, ranges.iterations = [1, 2, 3] }                    | INVALID_RANGE
          tune = { trials = 2, ranges.iterations = [1.5, 9] }                     | WRONG_SETTING_TYPE
          tune = { trials = 2, ranges.iterations = [-5, 9] }                      | OUT_OF_RANGE
          tune = { trials = 2, ranges.iterations.values = [] }                    | INVALID_RANGE
          tune = { trials = 2, ranges.iterations = [1, 9] }, sweep.iterations = [1] | SWEPT_AND_TUNED
          """)
  void rejectsInvalidSearchWithItsPosition(String keys, String expectedCode) throws IOException {
    Files.writeString(directory.resolve("plant.toml"), ScalarPlantStudy.TASK);
    Path file =
        Files.writeString(
            directory.resolve("study.toml"),
            "tasks = [\"plant.toml\"]\nmethods = [{ method = \"ipa\", %s }]".formatted(keys));
    BadInputException error = assertThrows(BadInputException.class, () -> Studies.read(file));
    assertEquals(expectedCode, error.getCode().toString());
    assertEquals(2, error.findFileLocation().orElseThrow().line());
  }

  private static double[] sampleValues(SettingRange range, int count) {
    return new TuningSpec("plant", range.key(), count, 1, 1, List.of(range))
        .sampleCandidates().stream()
            .mapToDouble(assignments -> Double.parseDouble(assignments.getFirst().substring(2)))
            .toArray();
  }

  private static CandidateRuns createCandidate(String name, double... costs) {
    return new CandidateRuns(List.of(name), List.of(costs), List.of());
  }
}
