package org.ctrlbench.experiments.identification;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ctrlbench.models.identification.IdentificationSummary.ParameterEstimate;
import org.ctrlbench.models.identification.IdentificationSummary.SensorEstimate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifiedTaskWriterTest {
  private static final String SPRING =
      """
      [parameters]
      k = { value = 4, range = [3, 5] }   # N/m
      [states]
      x = { range = 1 }
      v = { range = 2 }
      [inputs]
      u = { limit = 9 }
      [dynamics]
      x = "v"
      v = "-k * x + 2 * u"   # no damping
      [cost]
      Q = "x^2 + v^2"
      R = 1
      [scenario]
      Input_Delay = 0.5
      [settings.ipa]
      iterations = 7
      """;

  @Test
  void keepsUserTextAndAppendsTerm() {
    Task task = Tasks.parseTask("spring", SPRING);
    String text =
        IdentifiedTaskWriter.formatTask(
            task,
            createSummary(task, 1.5, List.of(createTerm("v", "tanh(v/0.01)", -0.25)), 0),
            ScenarioSpec.parse("input_delay=0.02"));
    assertEquals(
        SPRING
            .replace("value = 4, range = [3, 5]", "value = 6, range = [3, 6]")
            .replace("2 * u\"", "2 * u - 0.25 * tanh(v/0.01)\"")
            .replace("Input_Delay = 0.5", "input_delay = 0.02"),
        text);
    assertFalse(ObjectiveEditor.hasChangedObjective(task, Tasks.parseTask("copy", text)));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"x = \"v\"\nv = \"-k * x + 2 * u\"", "A = [[0, 1], [\"-k\", 0]]\nB = [[0], [2]]"})
  void movesTrimWithSensorAndInputOffsets(String dynamics) {
    Task task = Tasks.parseTask("spring", SPRING.replaceFirst("x = \"v\"\n.*", dynamics));
    List<CorrectionTerm> terms = List.of(createTerm("u", "1", 0.5), createTerm("v", "v", -3));
    Task identified = writeAndParse(task, createSummary(task, 1.5, terms, 0.125));
    // dv/dt = −6 (x − 0.125) + 2 (u + 0.5) − 3 v
    Trim trim = identified.frame().getTrim();
    assertArrayEquals(new double[] {0.125, 0}, trim.x(), 1e-9);
    assertArrayEquals(new double[] {-0.5}, trim.u(), 1e-9);
    Linearization linearization =
        identified.equations().createNominalPlant().linearize(trim.x(), trim.u());
    assertArrayEquals(new double[] {-6, -3}, linearization.A()[1], 1e-9);
    assertArrayEquals(new double[] {1, 0}, identified.cost().Q()[0], 1e-9);
  }

  @Test
  void detectsLimitThatDependsOnIdentifiedParameter() {
    Task task = Tasks.parseTask("spring", SPRING.replace("limit = 9", "limit = \"k\""));
    Task identified = writeAndParse(task, createSummary(task, 1.5, List.of(), 0));
    assertEquals(new Range(-6, 6), identified.equations().getInputs().getFirst().limit());
    assertTrue(ObjectiveEditor.hasChangedObjective(task, identified));
  }

  static List<String> listBuiltInTasks() {
    return Boolean.getBoolean("long") ? Tasks.BUILT_IN : List.of("vrabie", "swingup", "cartpole");
  }

  @ParameterizedTest
  @MethodSource("listBuiltInTasks")
  void writesBuiltInTaskWithTrimAndJacobianOfIdentifiedModel(String name) {
    Task task = Tasks.load(name);
    String input = task.equations().getInputNames().getFirst();
    IdentificationSummary summary =
        createSummary(task, 1.03125, List.of(createTerm(input, "1", 0.001)), 0.0078125);
    var expected = summary.applyToModel(task.createActualModel(Map.of())).withEquilibriumTrim();
    Task identified = writeAndParse(task, summary);
    Trim trim = identified.frame().getTrim();
    assertClose(expected.getFrame().getTrim().x(), trim.x());
    assertClose(expected.getFrame().getTrim().u(), trim.u());
    double[][] expectedRows = expected.getPlant().linearize(trim.x(), trim.u()).A();
    double[][] actualRows =
        identified.equations().createNominalPlant().linearize(trim.x(), trim.u()).A();
    for (int i = 0; i < expectedRows.length; i++) {
      assertClose(expectedRows[i], actualRows[i]);
    }
    assertTrue(identified.optimalValue().isEmpty());
  }

  private static void assertClose(double[] expected, double[] actual) {
    for (int k = 0; k < expected.length; k++) {
      assertEquals(expected[k], actual[k], 1e-5 * (1 + Math.abs(expected[k])));
    }
  }

  private static Task writeAndParse(Task task, IdentificationSummary summary) {
    return Tasks.parseTask(
        "identified", IdentifiedTaskWriter.formatTask(task, summary, ScenarioSpec.EMPTY));
  }

  private static CorrectionTerm createTerm(String target, String feature, double coefficient) {
    return new CorrectionTerm(target, feature, new Estimate(coefficient, 0.01), false);
  }

  /// Scales every parameter by `factor`, and gives the first state's sensor `offset`.
  private static IdentificationSummary createSummary(
      Task task, double factor, List<CorrectionTerm> terms, double offset) {
    var parameters = new ArrayList<ParameterEstimate>();
    task.equations()
        .getParameters()
        .forEach(
            p -> parameters.add(new ParameterEstimate(p.name(), factor * p.value(), 0.1, true)));
    String state = task.equations().getStateNames().getFirst();
    return new IdentificationSummary(
        parameters,
        terms,
        List.of(new SensorEstimate(state, 0, new Estimate(offset, 0))),
        new Estimate(0, 0),
        InputInterpolation.HELD,
        0.01,
        List.of(),
        List.of(),
        100,
        new IdentificationSummary.Validation(1, Map.of()));
  }
}
