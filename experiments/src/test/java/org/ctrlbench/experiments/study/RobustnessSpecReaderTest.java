package org.ctrlbench.experiments.study;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RobustnessSpecReaderTest {
  private static final Trainer TRAINER = new Trainer(Tasks.load("pendulum"));

  @Test
  void readsFlagAndRange() {
    assertEquals(Optional.of(RobustnessSpec.DEFAULT), readSpec("true"));
    assertEquals(Optional.empty(), readSpec("false"));
    RobustnessSpec spec =
        readSpec("{ count = 3, levels.mass = { from = 2, to = 1 } }").orElseThrow();
    assertEquals(List.of(1.0, 1.5, 2.0), spec.sweeps().getFirst().levels());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          { count = 1 }                                          | INTEGER_OUT_OF_RANGE
          { levels.input_delay = [0.1, -0.1] }                   | NUMBER_OUT_OF_RANGE
          { levels.input_gain = [0] }                            | NUMBER_OUT_OF_RANGE
          { levels.input_delay = [] }                            | INVALID_LIST_LENGTH
          { levels.mass = { values = [1], to = 2 } }             | AMBIGUOUS_LEVELS
          { levels.input_noise.of = "torque" }                   | TARGETS_WITHOUT_LEVELS
          { levels.delay = [0.1] }                               | UNKNOWN_NAME
          { levels.pushes = { values = [1], of = "theta" } }     | UNKNOWN_NAME
          { success = { time = 1, within.x = 1 } }               | UNKNOWN_NAME
          { sample_time = 1e-9 }                                 | TOO_MANY_SCENARIO_STEPS
          """)
  void rejectsInvalidValueWithPosition(String value, String expectedCode) {
    BadInputException error = assertThrows(BadInputException.class, () -> readSpec(value));
    assertEquals(expectedCode, error.getCode().toString());
    assertTrue(String.valueOf(error.getMessage()).startsWith("study.toml:1:"), error.getMessage());
  }

  @Test
  void randomTableIsRejectedOrSurvivesJson() {
    List<String> keys =
        List.of(
            "count",
            "draws",
            "starts",
            "sample_time",
            "min_success_rate",
            "success",
            "levels",
            "levels.nu",
            "levels.pushes",
            "levels.pushes.duration",
            "levels.pushes.pulses",
            "levels.input_noise.values",
            "levels.input_noise.of",
            "levels.input_gain.group");
    List<String> values =
        List.of(
            "3",
            "0.5",
            "-1",
            "inf",
            "nan",
            "1e300",
            "true",
            "'torque'",
            "[]",
            "[1, 2]",
            "[[1, 2]]",
            "{}",
            "{ from = 0, to = 1e308 }",
            "{ time = 1, within.theta = 0.1 }");
    var random = new Random(1);
    int acceptedCount = 0;
    for (int trial = 0; trial < 500; trial++) {
      String text =
          "{ %s = %s }"
              .formatted(
                  keys.get(random.nextInt(keys.size())), values.get(random.nextInt(values.size())));
      try {
        RobustnessSpec spec = readSpec(text).orElseThrow();
        assertEquals(
            spec, Json.MAPPER.readValue(Json.formatIndented(spec), RobustnessSpec.class), text);
        acceptedCount++;
      } catch (BadInputException e) {
        assertFalse(e.getLocations().isEmpty(), text);
      }
    }
    assertTrue(acceptedCount > 50, "accepted " + acceptedCount);
  }

  private static Optional<RobustnessSpec> readSpec(String value) {
    return RobustnessSpecReader.readSpec(
        new TomlSource("study.toml", "robustness = " + value)
            .parseDocument()
            .getChild("robustness", ""),
        TRAINER);
  }
}
