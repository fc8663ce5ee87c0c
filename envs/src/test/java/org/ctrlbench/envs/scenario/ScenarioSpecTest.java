package org.ctrlbench.envs.scenario;

import static org.ctrlbench.envs.scenario.TestScenarios.SPRING;
import static org.ctrlbench.envs.scenario.TestScenarios.SPRING_TEXT;
import static org.ctrlbench.envs.scenario.TestScenarios.resolve;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioSpecTest {
  private static final String[] ARGUMENTS = {
    "sample_time=0.01",
    "input_delay=.025",
    "measurement_delay=1/200",
    "actuator_time_constant=0.1",
    "input_gain=0.8",
    "measurement_noise.x=0.01",
    "measurement_noise.v=0.2",
    "input_noise=0.05",
    "quantization={x=0.001}",
    "disturbances=[{input=u, shape=sine, amplitude=2, start=1, duration=4}]",
    "measured=x",
    "reset=starts"
  };

  @TempDir Path directory;

  @Test
  void resolvesEveryKeyToPhysicalValues() {
    Scenario scenario = resolve(SPRING, ARGUMENTS);
    assertEquals(0.01, scenario.getSampleTime());
    assertEquals(0.025, scenario.getInputDelay());
    assertEquals(0.005, scenario.getMeasurementDelay());
    assertEquals(0.1, scenario.getActuatorTimeConstant());
    assertEquals(0.8, scenario.getInputGain());
    assertEquals(0.01, scenario.getMeasurementNoise(0));
    assertEquals(0.2, scenario.getMeasurementNoise(1));
    assertEquals(0.05 * TestScenarios.INPUT_HALF_RANGE, scenario.getInputNoise(0));
    assertEquals(0.001, scenario.getQuantization(0));
    assertEquals(List.of(new Disturbance(0, 2, 1, 5, 4)), scenario.getDisturbances());
    assertEquals(List.of(1), scenario.getUnmeasuredStates());
    assertEquals(ResetRule.STARTS, scenario.getResetRule());
    assertEquals(0.5, resolve(SPRING, "measurement_noise=0.1").getMeasurementNoise(1));
  }

  @Test
  void readsSameSpecFromMapTomlAndFile() throws IOException {
    ScenarioSpec spec =
        ScenarioSpec.parse(ARGUMENTS).with("plant", Map.of("name", "p", "text", "# \"\\\t\n"));
    assertEquals(spec, ScenarioSpec.fromMap(spec.toMap()));
    Path file = Files.writeString(directory.resolve("s.toml"), "scenario = " + spec.toToml());
    assertEquals(spec, ScenarioSpec.parse(file.toString()));
    assertEquals(
        ScenarioSpec.parse("measured=v,x", "input_gain=2").toToml(),
        ScenarioSpec.EMPTY.with("input_gain", 2).with("measured", List.of("x", "v")).toToml());
  }

  @ParameterizedTest
  @CsvSource({
    "input_delay=0.01, true",
    "measurement_delay=0.01, true",
    "measurement_noise=0.01, true",
    "input_noise=0.01, true",
    "quantization.x=0.01, true",
    "measured=x, true",
    "'measured=x,v', false",
    "input_delay=0, false",
    "measurement_noise=0, false",
    "actuator_time_constant=0.1, false",
    "input_gain=2, false",
    "reset=starts, false"
  })
  void usesDefaultSampleTimeOnlyWhereNeeded(String argument, boolean isSampled) {
    Scenario scenario = resolve(SPRING, argument);
    assertEquals(isSampled ? TestScenarios.DEFAULT_SAMPLE_TIME : 0, scenario.getSampleTime());
    assertEquals(isSampled, scenario.isSampleTimeDefault());
  }

  @Test
  void keepsActualOnlyKeysOutOfDesignScenario() {
    Task task = Tasks.parseTask("t", SPRING_TEXT + "[scenario]\ninput_delay = \"k / 100\"");
    Scenario actual = resolve(task, "input_delay=0.5", "measurement_noise=0.1", "measured=x");
    assertEquals(0.5, actual.getInputDelay());
    assertEquals(
        ScenarioSpec.parse("sample_time=0.02", "input_delay=0.03", "measured=x"),
        actual.getDesignScenario().getSpec());
    assertEquals(Scenario.NOMINAL, resolve(task, "ideal"));
    assertEquals(0, resolve(task, "ideal", "input_delay=0.1").getDesignScenario().getInputDelay());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          input_dlay = 1                    | UNKNOWN_NAME                | 1
          input_delay = -0.01               | NEGATIVE_SCENARIO_VALUE     | 1
          input_delay = nan                 | WRONG_TYPE                  | 1
          input_gain = 1e200                | SCENARIO_VALUE_TOO_LARGE    | 1
          sample_time = 0                   | INVALID_SAMPLE_TIME         | 1
          sample_time = 1e-9                | TOO_MANY_SCENARIO_STEPS     | 1
          sample_time = 1e9                 | SCENARIO_TIME_TOO_LONG      | 1
          actuator_time_constant = 1e-20    | LAG_TOO_SHORT               | 1
          input_delay = 900                 | DELAY_TOO_MANY_SAMPLES      | 1
          measurement_noise = { w = 1 }     | UNKNOWN_NAME                | 23
          input_noise = { x = 1 }           | UNKNOWN_NAME                | 17
          quantization = 0.1                | WRONG_TYPE                  | 1
          measured = ["w"]                  | UNKNOWN_NAME                | 13
          measured = []                     | NO_MEASURED_STATE           | 1
          reset = "never"                   | UNKNOWN_NAME                | 1
          plant = "other.toml"              | PLANT_FILE_NOT_EMBEDDED     | 1
          disturbances = [{ input = "w", shape = "step", amplitude = 1 }]                 | UNKNOWN_NAME            | 17
          disturbances = [{ input = "u", shape = "pulse", amplitude = 1 }]                | MISSING_KEY             | 17
          disturbances = [{ input = "u", shape = "step", amplitude = 1, start = 1e9 }]    | SCENARIO_TIME_TOO_LONG  | 17
          disturbances = [{ period = 1, input = "u", shape = "step", amplitude = 1 }]     | PERIOD_WITHOUT_SINE     | 19
          disturbances = [{ input = "u", shape = "sine", amplitude = 1, period = 1e-9 }]  | TOO_MANY_SCENARIO_STEPS | 17
          """)
  void rejectsInvalidKeyWithPosition(String line, String code, int column) {
    var exception =
        assertThrows(
            BadInputException.class,
            () -> resolve(Tasks.parseTask("t", SPRING_TEXT + "[scenario]\n" + line)));
    assertEquals(code, exception.getCode().name());
    assertEquals("t.toml:10:" + column, exception.findFileLocation().orElseThrow().formatPrefix());
  }

  @Test
  void locatesArgumentErrorByKey() {
    var exception =
        assertThrows(BadInputException.class, () -> resolve(SPRING, "measurement_noise.w=1"));
    assertEquals(Optional.of("measurement_noise.w"), exception.findKey());
    assertFalse(exception.findFileLocation().isPresent());
  }

  @Test
  void embedsPlantFileInTaskSource() throws IOException {
    Path plant = Files.writeString(directory.resolve("true plant.toml"), SPRING_TEXT);
    Task task =
        Tasks.readTask(
            Files.writeString(
                directory.resolve("t.toml"), SPRING_TEXT + "scenario.plant = 'true plant.toml'"));
    Files.delete(plant);
    Task restored = Tasks.parseTask("t", task.source().text());
    assertEquals(task.source().text(), restored.source().text());
    assertEquals(
        Optional.of(new PlantFile("true plant", SPRING_TEXT)), restored.scenario().findPlantFile());
  }

  @ParameterizedTest
  @CsvSource({
    "\\bv\\b, w, PLANT_FILE_LACKS_STATE",
    "\\bu\\b, f, PLANT_FILE_INPUTS_DIFFER",
    "N, kN, PLANT_FILE_UNIT_DIFFERS"
  })
  void rejectsPlantFileWithOtherVariables(String pattern, String replacement, String code) {
    var file = Map.of("name", "p", "text", SPRING_TEXT.replaceAll(pattern, replacement));
    var exception =
        assertThrows(
            BadInputException.class, () -> resolve(SPRING, ScenarioSpec.EMPTY.with("plant", file)));
    assertEquals(code, exception.getCode().name());
  }

  @Test
  void acceptsOrRejectsEveryMutatedArgument() {
    var random = new SplittableRandom(1);
    String alphabet = "=.,{}[]\"'-+e019 xvu\n\\#\u0000\ud800";
    int acceptedCount = 0;
    for (int trial = 0; trial < 1000; trial++) {
      var argument = new StringBuilder(ARGUMENTS[random.nextInt(ARGUMENTS.length)]);
      int index = random.nextInt(argument.length());
      char replacement = alphabet.charAt(random.nextInt(alphabet.length()));
      argument.replace(index, index + random.nextInt(2), String.valueOf(replacement));
      ScenarioSpec spec;
      try {
        spec = resolve(SPRING, argument.toString()).getSpec();
      } catch (BadInputException _) {
        continue;
      }
      var table = new TomlSource("s", "s = " + spec.toToml()).parseDocument().getChild("s", "");
      assertEquals(spec, ScenarioReader.readNode(table, null), argument.toString());
      acceptedCount++;
    }
    assertTrue(acceptedCount > 20);
  }
}
