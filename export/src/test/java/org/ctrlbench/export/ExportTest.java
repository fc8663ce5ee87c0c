package org.ctrlbench.export;

import static org.ctrlbench.export.ExportTestModels.createActorLaw;
import static org.ctrlbench.export.ExportTestModels.createGreedyLaw;
import static org.ctrlbench.export.ExportTestModels.createNetworkModel;
import static org.ctrlbench.export.ExportTestModels.loadTask;
import static org.ctrlbench.export.ExportTestModels.replaceLaw;
import static org.ctrlbench.export.ExportTestModels.trainLqr;
import static org.ctrlbench.export.ExportTestModels.trainModel;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.export.SourceExporter.TargetLanguage;
import org.ctrlbench.export.emit.EmitError;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.score.DiscreteController;
import org.ctrlbench.models.score.StabilityMargins;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/// Runs exported code with each language's own tools, and compares it with the Java original.
class ExportTest {
  private static final int SAMPLE_COUNT = 1000;

  @TempDir Path directory;

  private record ControllerCase(String description, Model model, double tolerance) {}

  static Stream<Arguments> listControllers() {
    Request ipa =
        Request.of("ipa")
            .withActual("nu", 0.75)
            .withSetting("policy='greedy'")
            .withSetting("calibrate=false");
    Request quarticIrl =
        Request.of("irl").withSetting("search.degrees=[4]").withSetting("search.passes=1");
    Model lqr = trainLqr("edge-cases");
    return Stream.of(
            new ControllerCase("linear, wrapped and limited", lqr, 1e-10),
            new ControllerCase(
                "greedy, with every function in g",
                replaceLaw(lqr, createGreedyLaw(lqr.task())),
                1e-10),
            new ControllerCase("actor", replaceLaw(lqr, createActorLaw(lqr.task())), 1e-10),
            new ControllerCase("basis critic", trainModel("sos", quarticIrl), 1e-10),
            new ControllerCase(
                "corrected g and trim, with integrators", trainModel("hsv", ipa), 1e-10),
            new ControllerCase(
                "network with an angle and log-cos", createNetworkModel("cartpole", true), 1e-4),
            new ControllerCase("network with integrators", createNetworkModel("hsv", false), 1e-4))
        .flatMap(testCase ->
            Stream.of(TargetLanguage.values())
                .map(language ->
                    Arguments.of(
                        testCase.description, language, testCase.model, testCase.tolerance)));
  }

  @ParameterizedTest(name = "{0} in {1}")
  @MethodSource("listControllers")
  void computesSameInputAsPolicy(
      String description, TargetLanguage language, Model model, double tolerance) throws Exception {
    int n = model.task().equations().getStates().size();
    int m = model.task().equations().getInputs().size();
    int integratorCount = model.task().getCoordinates().integrators().size();
    var random = new SplittableRandom(1);
    var rows = new ArrayList<double[]>();
    var expected = DoubleStream.builder();
    for (double[] x : sampleStates(model.task())) {
      // A row has the state, the integrals, and zeros for the references and the command.
      double[] integrals = random.doubles(integratorCount, -1, 1).toArray();
      rows.add(Arrays.copyOf(x, n + 3 * integratorCount));
      System.arraycopy(integrals, 0, rows.getLast(), n, integratorCount);
      Arrays.stream(model.policy().control(x, integrals)).forEach(expected);
    }
    String stepCall =
        switch (language) {
          case C -> "control_step(a, a + %1$d, 0.1, a + %2$d, u, a + %1$d); print_values(u, %3$d);";
          case PYTHON -> "print_values(m.step(a[:%1$d], a[%1$d:%2$d], 0.1, a[%2$d:])[0])";
          case MATLAB -> "print_values(exported(a(1:%1$d), a(%1$d+1:%2$d), 0.1, a(%2$d+1:end)));";
        };
    String statements =
        integratorCount == 0
            ? formatControlCall(language, m)
            : stepCall.formatted(n, n + 2 * integratorCount, m);
    assertClose(
        expected.build().toArray(), runController(model, language, statements, rows), tolerance);
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void advancesIntegralsAndPrefiltersByClosedForm(TargetLanguage language) throws Exception {
    Model model = trainLqr("hsv");
    // The task's outputs are V / (100 ft/s) and γ in degrees, with the prefilter rates 0.75 and
    // 0.5.
    double[] x = model.policy().frame().getTrim().x();
    x[0] += 30;
    x[1] += Math.toRadians(-0.2);
    double[] row =
        DoubleStream.concat(Arrays.stream(x), DoubleStream.of(1, 2, 0.1, 0.4, 1, -1)).toArray();
    String statements =
        switch (language) {
          case C ->
              "control_start(a, u); print_values(u, 4);"
                  + " control_step(a, a + 5, 2, a + 9, u, a + 5); print_values(a + 5, 4);";
          case PYTHON -> "print_values(m.start(a[:5]), m.step(a[:5], a[5:9], 2, a[9:])[1])";
          case MATLAB ->
              "print_values(exported(a(1:5)));"
                  + " [u, next] = exported(a(1:5), a(6:9), 2, a(10:11)); print_values(next);";
        };
    double[] actual = runController(model, language, statements, List.of(row));
    assertArrayEquals(new double[] {0, 0, 0.3, -0.2}, Arrays.copyOf(actual, 4), 1e-12);
    double[] expectedNext = {
      1 + 2 * (0.3 - 0.1), 2 + 2 * (-0.2 - 0.4), 1 - 0.9 * Math.exp(-1.5), -1 + 1.4 * Math.exp(-1)
    };
    assertArrayEquals(expectedNext, Arrays.copyOfRange(actual, 4, actual.length), 1e-12);
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void stepsWithSameAntiWindupAsJava(TargetLanguage language) throws Exception {
    Model model = trainLqr("limited-integrators");
    var random = new SplittableRandom(5);
    var rows = new ArrayList<double[]>();
    var expected = DoubleStream.builder();
    var controller = new DiscreteController(model.policy());
    int correctedCount = 0;
    for (int k = 0; k < 100; k++) {
      // A row has the state, the integrals, the references and the command.
      double[] row = random.doubles(8, -0.6, 0.6).toArray();
      rows.add(row);
      double[] next =
          controller
              .computeStep(row, Arrays.copyOfRange(row, 2, 6), 0.5, Arrays.copyOfRange(row, 6, 8))
              .nextControllerState();
      Arrays.stream(next).forEach(expected);
      correctedCount += next[0] == row[2] + 0.5 * (row[0] - row[4]) ? 0 : 1;
    }
    assertTrue(correctedCount > 20 && correctedCount < 90, correctedCount + " corrected steps");
    String statements =
        switch (language) {
          case C -> "control_step(a, a + 2, 0.5, a + 6, u, a + 2); print_values(a + 2, 4);";
          case PYTHON -> "print_values(m.step(a[:2], a[2:6], 0.5, a[6:])[1])";
          case MATLAB -> "[u, next] = exported(a(1:2), a(3:6), 0.5, a(7:8)); print_values(next);";
        };
    assertClose(
        expected.build().toArray(), runController(model, language, statements, rows), 1e-10);
  }

  @ParameterizedTest
  @CsvSource({"cross-term, 1, true", "pendulum, 3, false"})
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void unrollsMatlabNetworkOfAnyDepth(
      String taskName, int hiddenLayerCount, boolean hasLinearLastDiagonal) throws Exception {
    // One feature makes every matrix a scalar, and a linear diagonal leaves no softplus entry.
    Model lqr = trainLqr(taskName);
    Model model = createNetworkModel(lqr, hiddenLayerCount, hasLinearLastDiagonal);
    double[] x = sampleStates(model.task()).getLast();
    String statements = formatControlCall(TargetLanguage.MATLAB, 1);
    assertClose(
        model.policy().control(x),
        runController(model, TargetLanguage.MATLAB, statements, List.of(x)),
        1e-4);
  }

  @Test
  void statesMarginsAndExcessCostInHeader() {
    Model model = trainModel("pendulum", Request.of("lqr"));
    String source = SourceExporter.exportController(model, TargetLanguage.C, "control");
    assertTrue(
        source.contains("margins: " + StabilityMargins.formatMargins(model.record().margins())));
    assertTrue(source.contains("status: ok"));
    assertFalse(source.contains("more than nominal LQR"));

    Model detuned =
        trainModel(
            "pendulum",
            Request.of("ipa").withSetting("iterations=1").withSetting("first_gain=[[30, 20]]"));
    String sentence = detuned.record().lqr().formatExcessCost().orElseThrow();
    assertTrue(
        SourceExporter.exportController(detuned, TargetLanguage.C, "control").contains(sentence));
  }

  @ParameterizedTest
  @CsvSource({
    "hsv,C",
    "hsv,PYTHON",
    "hsv,MATLAB",
    "swingup,PYTHON",
    "edge-cases,C",
    "edge-cases,PYTHON",
    "edge-cases,MATLAB"
  })
  void computesSameDerivativeAndCostAsTask(String taskName, TargetLanguage language)
      throws Exception {
    Task task = loadTask(taskName);
    Map<String, Double> parameters = taskName.equals("hsv") ? Map.of("nu", 0.75) : Map.of();
    Frame frame = task.createActualModel(parameters).getFrame();
    Plant plant = task.createPlant(parameters);
    int n = task.equations().getStates().size();
    int m = task.equations().getInputs().size();
    var random = new SplittableRandom(2);
    var rows = new ArrayList<double[]>();
    var expected = DoubleStream.builder();
    for (double[] x : sampleStates(task).subList(0, 200)) {
      // For swingup this exceeds the input limit, where the log-cos cost saturates.
      double[] u = random.doubles(m, -3, 3).toArray();
      double[] derivative = new double[n];
      plant.computeDerivative(x, u, derivative);
      Arrays.stream(derivative).forEach(expected);
      expected.add(task.cost().rate(frame.toDesignState(x), frame.toDesignInput(u)));
      rows.add(DoubleStream.concat(Arrays.stream(x), Arrays.stream(u)).toArray());
    }
    String template =
        language == TargetLanguage.PYTHON
            ? "x, u = a[:%1$d], a[%1$d:]; print_values(m.f(x) + m.g(x) @ u, m.cost(x, u%2$s))"
            : "x = a(1:%1$d); u = a(%1$d+1:end); print_values([m.f(x) + m.g(x) * u; m.cost(x, u%2$s)]);";
    String statements =
        language == TargetLanguage.C
            ? """
            double g[%1$d * %2$d];
            control_f(a, u);
            control_g(a, g);
            for (int k = 0; k < %1$d * %2$d; k++) u[k / %2$d] += g[k] * a[%1$d + k %% %2$d];
            control_cost(a, a + %1$d, %3$s u + %1$d);
            print_values(u, %1$d + 1);
            """
                .formatted(n, m, taskName.equals("hsv") ? "(double[]){0, 0}, " : "")
            : template.formatted(n, taskName.equals("hsv") ? ", [0, 0]" : "");
    String source = SourceExporter.exportTask(task, parameters, language, Toolchain.FILE_STEM);
    double[] actual = new Toolchain(language, directory).runStatements(source, statements, rows);
    assertClose(expected.build().toArray(), actual, 1e-10);
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void propagatesNanThroughInputLimits(TargetLanguage language) throws Exception {
    List<double[]> rows = List.of(new double[] {0, Double.NaN});
    double[] u = runController(trainLqr("swingup"), language, formatControlCall(language, 1), rows);
    assertArrayEquals(new double[] {Double.NaN}, u);
  }

  @Test
  void detectsModifiedExport() throws IOException {
    Path file = directory.resolve("task.py");
    String source =
        SourceExporter.exportTask(loadTask("sos"), Map.of(), TargetLanguage.PYTHON, "task");
    assertTrue(SourceExporter.isUnmodifiedExport(Files.writeString(file, source)));
    assertFalse(
        SourceExporter.isUnmodifiedExport(Files.writeString(file, source.replace("x[1]", "x[0]"))));
    assertFalse(SourceExporter.isUnmodifiedExport(Files.writeString(file, "")));
  }

  @Test
  void recognizesChecksumLineOfFirstRelease() throws IOException {
    // The checksum is from Python's zlib.crc32.
    String source = "x = 1\n\n# Checksum of the lines above, as exported: 8357193e\n";
    assertTrue(
        SourceExporter.isUnmodifiedExport(Files.writeString(directory.resolve("old.py"), source)));
  }

  @ParameterizedTest
  @CsvSource({
    "my-control, INVALID_MATLAB_NAME",
    "2nd, INVALID_MATLAB_NAME",
    "end, INVALID_MATLAB_NAME",
    "sin, MATLAB_NAME_COLLISION",
    "zeros, MATLAB_NAME_COLLISION"
  })
  void rejectsFileNameThatMatlabCannotCall(String fileStem, EmitError expectedCode) {
    Task task = loadTask("pendulum");
    BadInputException error =
        assertThrows(
            BadInputException.class,
            () -> SourceExporter.exportTask(task, Map.of(), TargetLanguage.MATLAB, fileStem));
    assertEquals(expectedCode, error.getCode());
    assertEquals(fileStem, error.getField("name"));
  }

  private double[] runController(
      Model model, TargetLanguage language, String statements, List<double[]> rows)
      throws Exception {
    String source = SourceExporter.exportController(model, language, Toolchain.FILE_STEM);
    return new Toolchain(language, directory).runStatements(source, statements, rows);
  }

  private static String formatControlCall(TargetLanguage language, int inputCount) {
    return switch (language) {
      case C -> "control(a, u); print_values(u, %d);".formatted(inputCount);
      case PYTHON -> "print_values(m.control(a))";
      case MATLAB -> "print_values(exported(a));";
    };
  }

  /// Bounds each element's error relative to max(1, |expected|).
  private static void assertClose(double[] expected, double[] actual, double tolerance) {
    assertEquals(expected.length, actual.length);
    double maxError = 0;
    for (int k = 0; k < expected.length; k++) {
      maxError =
          Math.max(
              maxError, Math.abs(actual[k] - expected[k]) / Math.max(1, Math.abs(expected[k])));
    }
    assertEquals(0, maxError, tolerance);
  }

  /// Samples 1.5 times the state ranges, so that angles wrap. The first two have angles of ∓π.
  private static List<double[]> sampleStates(Task task) {
    Region region = Problem.of(task).scales().region();
    int n = task.equations().getStates().size();
    var random = new SplittableRandom(0);
    var states = new ArrayList<double[]>();
    for (int k = 0; k < SAMPLE_COUNT; k++) {
      double[] x = region.mapToPhysicalState(random.doubles(n, -1.5, 1.5).toArray());
      for (int i = 0; k < 2 && i < n; i++) {
        x[i] = task.equations().getStates().get(i).angle() ? (2 * k - 1) * Math.PI : x[i];
      }
      states.add(x);
    }
    return states;
  }
}
