package org.ctrlbench.export;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.export.SourceExporter.TargetLanguage;
import org.ctrlbench.export.emit.EmitError;
import org.ctrlbench.models.estimation.ControllerProgram;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.estimation.OutputFeedbackBatch;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.StabilityMargins;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/// Runs exported controllers with estimators on the measurements of a closed loop in Java.
class OutputFeedbackExportTest {
  private static final int SAMPLE_COUNT = 60;

  private static final String PENDULUM =
      """
      states = { theta = { range = 0.5, angle = true }, omega = { range = 3 } }
      inputs.V.limit = 10
      dynamics = { theta = "omega", omega = "48 * sin(theta) + 9.6 * V - 2.4 * omega - 2 * sign(omega)" }
      """;

  private static final String REGULATOR =
      PENDULUM + "cost = { Q = [100, 1], R = 0.01, horizon = 0.5 }\n";

  private static final String SERVO =
      PENDULUM
          + """
          integrators.z = { of = "theta", prefilter = 8 }
          cost = { Q = { theta = 100, omega = 1, z = 900 }, R = 0.01, horizon = 0.5 }
          """;

  /// The plant is stable and R is small, so a random network stabilizes it with a high gain.
  private static final String WEAK_MOTOR =
      """
      states.x.range = 1
      inputs = { u.limit = 0.5, w.limit = [-0.2, 1] }
      dynamics.x = "-x - x^3 + 30 * u + 20 * w"
      cost = { Q = [1], R = [0.01, 0.02], horizon = 2 }
      """;

  private static final String ENCODER =
      "sample_time = 0.005, input_delay = 0.01, measured = [\"theta\"]";

  private static final String EVERYTHING =
      "sample_time = 0.02, input_delay = 0.027, measurement_delay = 0.03, actuator_time_constant = 0.03, input_gain = 0.9, measured = [\"theta\"]";

  private static final Model RIG =
      new Trainer(parseTask(REGULATOR + "starts.points = [[0.1, 0]]\n", ENCODER))
          .train(Request.of("lqr").withScenario(ScenarioSpec.parse("input_gain=1.1")))
          .model()
          .orElseThrow();

  @TempDir Path directory;

  /// Each row has the measurement, then the commands.
  private record Replay(List<double[]> rows, double[] inputs) {}

  private static Task parseTask(String taskText, String scenarioKeys) {
    return Tasks.parseTask("test", taskText + "scenario = { " + scenarioKeys + " }\n");
  }

  /// Returns the controller for `scenarioKeys`. Its record only fills the header.
  private static Model createModel(
      String taskText, String scenarioKeys, UnaryOperator<Model> lawSelector) {
    Task task = parseTask(taskText, scenarioKeys);
    Problem problem = Problem.of(task);
    Model model = lawSelector.apply(new Model(task, problem.createLqrPolicy(), RIG.record()));
    return new Model(
        task, OutputFeedback.design(problem, model.policy(), problem.scenario()), RIG.record());
  }

  /// Returns a chain of nonlinear lags that is too long for Java to unroll its filter.
  private static Model createChainModel() {
    var text =
        new StringBuilder(
            "inputs = { u.limit = 2, w.limit = 2 }\ncost = { Q = { x0 = 1, x5 = 1 }, R = [1, 1], horizon = 4 }\n");
    for (int i = 0; i < 10; i++) {
      text.append(
          "states.x%1$s.range = 1\ndynamics.x%1$s = \"-x%1$s - x%1$s^3 + %2$s\"\n"
              .formatted(i, i == 9 ? "u" : i == 4 ? "w + x5" : "x" + (i + 1)));
    }
    return createModel(
        text.toString(),
        "sample_time = 0.4, input_delay = 4.1, measured = [\"x0\", \"x3\", \"x7\"]",
        model -> model);
  }

  /// Returns a controller whose hold is so coarse that it compares candidates.
  private static Model createCandidateModel(String taskText, UnaryOperator<Model> lawSelector) {
    Model model = createModel(taskText, "sample_time = 0.05, input_delay = 0.02", lawSelector);
    assertTrue(((OutputFeedbackLaw) model.policy().law()).findCostRate().isPresent());
    return model;
  }

  /// Returns a servo with every scenario key, a network, a large filter and candidates. `-Dlong`
  /// adds a plain filter, and a predictor without one.
  private static List<Model> createModels() {
    var models =
        new ArrayList<>(
            List.of(
                createModel(
                    SERVO,
                    EVERYTHING,
                    model ->
                        ExportTestModels.replaceLaw(
                            model, ExportTestModels.createGreedyLaw(model.task()))),
                createModel(
                    REGULATOR,
                    ENCODER,
                    model -> ExportTestModels.createNetworkModel(model, 2, false)),
                createChainModel(),
                createCandidateModel(
                    SERVO,
                    model ->
                        ExportTestModels.replaceLaw(
                            model, ExportTestModels.createGreedyLaw(model.task()))),
                createCandidateModel(
                    WEAK_MOTOR, model -> ExportTestModels.createNetworkModel(model, 2, false))));
    if (Boolean.getBoolean("long")) {
      models.add(RIG);
      models.add(
          createModel(
              SERVO,
              "sample_time = 0.01, input_delay = 0.004, actuator_time_constant = 0.02",
              model -> model));
    }
    return models;
  }

  private static final List<Model> MODELS = createModels();

  private static Replay runInJava(Model model) {
    var law = (OutputFeedbackLaw) model.policy().law();
    Plant plant = model.task().createPlant(Map.of());
    double[] x =
        plant.getEquations().getStates().stream()
            .mapToDouble(state -> 0.6 * state.range().high())
            .toArray();
    double[] commands =
        DoubleStream.generate(() -> 0.1)
            .limit(model.task().getCoordinates().integrators().size())
            .toArray();
    double[] u = new double[plant.getEquations().getInputs().size()];
    double[] derivative = new double[x.length];
    OutputFeedbackBatch controller = law.createBatch(1);
    controller.start(0, x);
    var rows = new ArrayList<double[]>();
    var inputs = DoubleStream.builder();
    for (int k = 0; k < SAMPLE_COUNT; k++) {
      rows.add(
          DoubleStream.concat(
                  law.getMeasuredIndices().stream().mapToDouble(i -> x[i]), Arrays.stream(commands))
              .toArray());
      controller.computeInput(0, x, commands, u);
      controller.advance(0, u);
      Arrays.stream(u).forEach(inputs);
      // The plant follows the controller's prediction, which keeps the measurements plausible.
      double[] predicted = controller.getStateEstimate(0);
      plant.computeDerivative(predicted, u, derivative);
      Arrays.setAll(
          x, i -> 0.8 * x[i] + 0.2 * (predicted[i] + law.getSamplePeriodSeconds() * derivative[i]));
    }
    return new Replay(rows, inputs.build().toArray());
  }

  private void assertEqualsJava(
      Model model, TargetLanguage language, String source, String realType, double tolerance)
      throws Exception {
    ControllerProgram program = ((OutputFeedbackLaw) model.policy().law()).getProgram();
    Replay replay = runInJava(model);
    String template =
        switch (language) {
          case C ->
              """
              static %4$s memory[control_memory_size], row[%2$s], input[%3$s];
              static int count;
              for (int i = 0; i < %2$s; i++) row[i] = a[i];
              if (!count++) control_start(row, memory);
              control_step(row, memory, 0, row + %1$s, input, memory);
              for (int i = 0; i < %3$s; i++) u[i] = input[i];
              print_values(u, %3$s);
              """;
          case PYTHON ->
              "u, memory = m.step(a[:%1$s], memory if 'memory' in dir() else m.start(a[:%1$s]), 0, a[%1$s:]); print_values(u)";
          case MATLAB ->
              "if ~exist('state', 'var'), state = exported(a(1:%1$s)); end; [u, state] = exported(a(1:%1$s), state, 0, a(%1$s + 1:end)); print_values(u);";
        };
    String statements =
        template.formatted(
            program.getMeasurement().getElementCount(),
            replay.rows().getFirst().length,
            program.getInput().getElementCount(),
            realType);
    assertArrayEquals(
        replay.inputs(),
        new Toolchain(language, directory).runStatements(source, statements, replay.rows()),
        tolerance);
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void exportEqualsJava(TargetLanguage language) throws Exception {
    for (Model model : MODELS) {
      String source = SourceExporter.exportController(model, language, Toolchain.FILE_STEM);
      assertEqualsJava(
          model,
          language,
          source,
          "double",
          source.contains("compute_network_gradient") ? 1e-4 : 1e-9);
    }
  }

  @Test
  void singlePrecisionFollowsJavaAndUsesNoDouble() throws Exception {
    for (Model model : MODELS) {
      String source =
          SourceExporter.exportSinglePrecisionController(model, SourceExporter.DEFAULT_PREFIX);
      new Toolchain(TargetLanguage.C, directory).compileWithoutDoubles(source);
      assertEqualsJava(model, TargetLanguage.C, source, "float", 5e-3);
    }
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void singlePrecisionTasksPassTheirSelfChecks() throws Exception {
    for (String name : List.of("hsv", "cartpole")) {
      String source =
          SourceExporter.exportSinglePrecisionTask(
              Tasks.load(name), Map.of(), SourceExporter.DEFAULT_PREFIX);
      var toolchain = new Toolchain(TargetLanguage.C, directory);
      toolchain.compileWithoutDoubles(source);
      assertArrayEquals(
          new double[] {2},
          toolchain.runStatements(
              source, "u[0] = a[0]; print_values(u, 1);", List.of(new double[] {2})));
    }
  }

  @Test
  void rejectsConstantBeyondSinglePrecision() {
    Model model = ExportTestModels.replaceLaw(RIG, new LinearLaw(new double[][] {{1e39, 1}}));
    var error =
        assertThrows(
            BadInputException.class,
            () -> SourceExporter.exportSinglePrecisionController(model, "control"));
    assertEquals(EmitError.SINGLE_PRECISION_OVERFLOW, error.getCode());
  }

  @Test
  void headerGivesScenarioMarginsAndMemorySize() {
    String source = SourceExporter.exportController(RIG, TargetLanguage.C, "rig", "rig");
    assertNotNull(RIG.record().margins());
    // Two estimates, three covariances and two pending commands.
    for (String expected :
        List.of(
            "input_delay = 0.01",
            "input_gain = 1.1",
            StabilityMargins.formatMargins(RIG.record().margins()),
            "7 elements",
            "rig_memory_size = 7",
            "void rig_step(")) {
      assertTrue(source.contains(expected), expected);
    }
  }
}
