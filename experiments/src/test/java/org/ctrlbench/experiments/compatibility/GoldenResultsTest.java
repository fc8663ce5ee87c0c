package org.ctrlbench.experiments.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.ctrlbench.envs.log.LogReader;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Compares the status, cost, gain, inputs and counts of every method with stored values. They are
/// those of release 0.1.0, except for the default ADP methods and for learning from logs.
///
/// Numbers must agree to a relative tolerance of 1e-6, and counts must be equal, except for the
/// model evaluations of a calibration. `-Dgolden.exact=true` demands equal bits, which checks a
/// refactoring against values that were regenerated just before it on the same machine.
///
/// After an intended change of results, run this class with `-Dgolden.update=true`, and review the
/// difference in `experiments/src/test/resources/compatibility/golden-results.txt`.
class GoldenResultsTest {
  private static final SnapshotFile GOLDEN_FILE = SnapshotFile.of("golden-results.txt");
  private static final String LIMITED_TASK =
      SnapshotFile.DIRECTORY.resolve("limited.toml").toString();

  private static final double TOLERANCE = 1e-6;

  /// FVI trains in single precision. Its vector kernels work lane by lane, so the vector width does
  /// not affect the result. The scalar kernels round differently, as does `Math` on another
  /// architecture. With the scalar kernels the results differ by a few times 1e-7.
  private static final double FOREIGN_KERNEL_TOLERANCE = 1e-5;

  private static final Pattern RECORDED_KEYS =
      Pattern.compile(
          "status|counts\\.(source|samples|episodes|iterations|plant\\.\\w+|model\\.\\w+)|mean_cost");

  /// The points at which a policy is evaluated, in the unit cube of the task's ranges.
  private static final double[][] UNIT_POINTS = {
    {0.55, 0.48, 0.52, 0.45, 0.5, 0.53, 0.5}, {0.25, 0.7, 0.4, 0.65, 0.35, 0.6, 0.5}
  };

  private static final List<String> SHORT_ADP_SETTINGS =
      List.of("search.degrees=[4]", "search.passes=2", "search.judges=8");

  private static final List<String> SHORT_FVI_SETTINGS =
      List.of(
          "iterations=2",
          "sampling.states=256",
          "network.width=16",
          "network.depth=2",
          "fit.epochs=3",
          "survey.every=1",
          "survey.starts=8");

  private final List<String> mismatches = new ArrayList<>();

  @Test
  void reproducesLqr() throws IOException {
    trainOnThreeTasks("lqr", List.of());
    assertNoMismatch();
  }

  @Test
  void reproducesIpa() throws IOException {
    trainOnThreeTasks("ipa", List.of());
    trainAndCompare("pendulum-paper", "pendulum", createPaperRequest("ipa", List.of()));
    assertNoMismatch();
  }

  @Test
  void reproducesAdp() throws IOException {
    for (String method : List.of("irl", "spi", "radp", "ctvi")) {
      trainOnThreeTasks(method, SHORT_ADP_SETTINGS);
      // SPI counts solver steps, and over its published 500 s these depend on rounding.
      List<String> settings = method.equals("spi") ? List.of("data.seconds=10") : List.of();
      trainAndCompare("vrabie-paper", "vrabie", createPaperRequest(method, settings));
    }
    List<String> restarts =
        List.of("data.source=restarts", "data.seconds=0.5", "data.intervals=5", "iterations=10");
    trainAndCompare("vrabie-restarts", "vrabie", createPaperRequest("irl", restarts));
    trainAndCompare("limited-run", LIMITED_TASK, createRequest("radp", List.of("data.source=run")));
    assertNoMismatch();
  }

  @Test
  void reproducesFvi() throws IOException {
    for (String method : List.of("cfvi", "rfvi")) {
      trainOnThreeTasks(method, SHORT_FVI_SETTINGS);
      trainAndCompare("pendulum-paper", "pendulum", createPaperRequest(method, SHORT_FVI_SETTINGS));
    }
    assertNoMismatch();
  }

  @Test
  void reproducesLearningFromLog(@TempDir Path directory) throws IOException {
    Path logFile = directory.resolve("log.csv");
    CliRunner.runForJson("simulate --actual mass=1.1 --noise 0.001 --out", logFile, LIMITED_TASK);
    trainFromLog("limited-log", logFile, createRequest("ipa", List.of()));
    trainFromLog("limited-log", logFile, createRequest("radp", SHORT_ADP_SETTINGS));

    Path episodeFile = directory.resolve("episodes.csv");
    String options = "--set " + String.join(" --set ", SHORT_ADP_SETTINGS);
    CliRunner.runForJson("simulate --method ctvi " + options + " --out", episodeFile, LIMITED_TASK);
    trainFromLog("limited-episodes", episodeFile, createRequest("ctvi", SHORT_ADP_SETTINGS));
    assertNoMismatch();
  }

  private void trainFromLog(String caseName, Path logFile, Request request) throws IOException {
    Task task = Tasks.load(LIMITED_TASK);
    var trainer = new Trainer(task);
    Run run =
        new LogTrainer(trainer, LogSettings.DEFAULT)
            .train(request, LogReader.read(logFile, task.equations()));
    compareRun(request.method() + "/" + caseName, trainer, run);
  }

  /// Trains with model error (`pendulum`), with input limits, and with integrators (`hsv`).
  private void trainOnThreeTasks(String method, List<String> settings) throws IOException {
    Request request = createRequest(method, settings);
    trainAndCompare("pendulum", "pendulum", request.withActual("nu", 0.75));
    trainAndCompare("limited", LIMITED_TASK, request);
    if (settings.equals(SHORT_ADP_SETTINGS)) {
      request = request.withSetting("search.degrees=[]");
    }
    trainAndCompare("hsv", "hsv", request.withActual("nu", 0.9));
  }

  private static Request createRequest(String method, List<String> settings) {
    Request request = Request.of(method).withThreadCount(1);
    for (String setting : settings) {
      request = request.withSetting(setting);
    }
    return request;
  }

  private static Request createPaperRequest(String method, List<String> settings) {
    return createRequest(method, settings).withPreset(Preset.PAPER);
  }

  private void trainAndCompare(String caseName, String taskName, Request request)
      throws IOException {
    var trainer = new Trainer(Tasks.load(taskName));
    compareRun(request.method() + "/" + caseName, trainer, trainer.train(request));
  }

  private void compareRun(String section, Trainer trainer, Run run) throws IOException {
    var recordValues = new TreeMap<String, String>();
    JsonValues.visitLeaves(
        "",
        JsonValues.serializeValue(run.record()),
        (path, value) -> recordValues.put(path, String.valueOf(value)));
    var actual = new TreeMap<>(recordValues);
    actual.keySet().removeIf(path -> !RECORDED_KEYS.matcher(path).matches());
    run.model().ifPresent(model -> actual.putAll(describePolicy(trainer, run, model.policy())));
    if (Boolean.getBoolean("golden.update")) {
      GOLDEN_FILE.writeSection(section, actual);
      GOLDEN_FILE.writeSection("platform", Map.of("architecture", System.getProperty("os.arch")));
    }
    Map<String, String> expected = GOLDEN_FILE.readSection(section);
    assertFalse(expected.isEmpty(), "No golden values for " + section);
    double tolerance = selectTolerance(section, recordValues);
    boolean calibratesModel =
        "true".equals(recordValues.get("settings.calibrate"))
            || "estimated".equals(recordValues.get("settings.form"));
    if (tolerance > 0 && calibratesModel) {
      // The number of iterations of a calibration depends on rounding and on the optimizer.
      expected.remove("counts.model.evaluations");
    }
    for (String key : new TreeSet<>(expected.keySet())) {
      String actualValue = actual.getOrDefault(key, "absent");
      if (!matchesValue(expected.get(key), actualValue, tolerance)) {
        mismatches.add(
            "%s %s: expected %s, actual %s"
                .formatted(section, key, expected.get(key), actualValue));
      }
    }
  }

  /// Returns each row of the gain, and the design input at each of [#UNIT_POINTS], as a vector.
  private static Map<String, String> describePolicy(Trainer trainer, Run run, Policy policy) {
    var vectors = new TreeMap<String, String>();
    double[][] gain = run.record().gain();
    for (int row = 0; row < gain.length; row++) {
      vectors.put("gain[" + row + "]", formatVector(gain[row]));
    }
    int stateCount = trainer.getProblem().coordinates().size();
    for (int index = 0; index < UNIT_POINTS.length; index++) {
      double[] state =
          trainer.getProblem().scales().region().at(Arrays.copyOf(UNIT_POINTS[index], stateCount));
      double[] input = new double[gain.length];
      policy.act(state, input);
      vectors.put("input[" + index + "]", formatVector(input));
    }
    return vectors;
  }

  private static String formatVector(double[] vector) {
    return String.join(" ", Arrays.stream(vector).mapToObj(Double::toString).toList());
  }

  private static double selectTolerance(String section, Map<String, String> recordValues)
      throws IOException {
    if (Boolean.getBoolean("golden.exact")) {
      return 0;
    }
    String goldenArchitecture = GOLDEN_FILE.readSection("platform").get("architecture");
    boolean foreignKernels =
        !System.getProperty("os.arch").equals(goldenArchitecture)
            || recordValues.getOrDefault("platform.backend", "").contains("scalar");
    return section.contains("fvi/") && foreignKernels ? FOREIGN_KERNEL_TOLERANCE : TOLERANCE;
  }

  /// Integers and words must be equal. A real vector must satisfy ‖actual − expected‖∞ ≤
  /// `tolerance` · ‖expected‖∞.
  private static boolean matchesValue(String expected, String actual, double tolerance) {
    if (!expected.contains(".") || !actual.contains(".")) {
      return expected.equals(actual);
    }
    double[] expectedVector = parseVector(expected);
    double[] actualVector = parseVector(actual);
    double maxError = tolerance * Arrays.stream(expectedVector).map(Math::abs).max().orElseThrow();
    boolean matches = expectedVector.length == actualVector.length;
    for (int index = 0; matches && index < expectedVector.length; index++) {
      matches = Math.abs(expectedVector[index] - actualVector[index]) <= maxError;
    }
    return matches;
  }

  private static double[] parseVector(String text) {
    return Arrays.stream(text.split(" ")).mapToDouble(Double::parseDouble).toArray();
  }

  private void assertNoMismatch() {
    assertEquals(0, mismatches.size(), () -> "\n" + String.join("\n", mismatches) + "\n");
  }
}
