package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.task.SpringTask.TEXT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation.FileLocation;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TaskErrorTest {
  /// Replaces `original` by `replacement`, in which `;` stands for a line break.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          / mass   | / mas                      | UNKNOWN_NAME             | 12 | name=mas
          + u)     | + u^2)                     | NOT_AFFINE               | 12 | subexpression=u^2
          + u)     | + sign(u))                 | NOT_AFFINE               | 12 | subexpression=sign(u)
          + u)     | + u - 3)                   | ORIGIN_NOT_EQUILIBRIUM   | 10 |
          x = "v"  | ''                         | MISSING_EQUATION         | 10 | state=x
          "-4 * x" | "a";a = "2 * b";b = "a"    | CYCLIC_TERMS             | 10 | cycle=a -> b -> a
          -4 * x   | sqrt(x)                    | NOT_DIFFERENTIABLE       | 12 | variable=x
          R = [1]  | R = -1                     | NOT_DEFINITE             | 15 | matrix=R
          R = [1]  | R = [[1], [2]]             | WRONG_ROW_COUNT          | 15 | actual=2
          R = [1]  | R = 1;input = "log-cos"    | LOG_COS_ASYMMETRIC_LIMIT | 16 | input=u
          R = [1]  | R = 1;horizon = 0          | VALUE_NOT_POSITIVE       | 16 | value=0.0
          [1, 0.5] | [[2, 1], [0, 2]]           | NOT_SYMMETRIC            | 14 | transposedValue=1.0
          [1, 0.5] | [[1, 2], [2, 1]]           | NOT_SEMIDEFINITE         | 14 | matrix=Q
          [1, 0.5] | [[1, 0], [1]]              | WRONG_ROW_LENGTH         | 14 | row=2
          [1, 0.5] | [1e200, 1]                 | ENTRY_TOO_LARGE          | 14 | row=1
          [1, 0.5] | [1]                        | WRONG_WEIGHT_COUNT       | 14 | names=[x, v]
          [1, 0.5] | "(x - 0.5)^2"              | COST_NOT_MINIMAL_AT_TRIM | 14 | value=0.25
          [1, 0.5] | "x^2 - v^2"                | COST_NEGATIVE            | 14 |
          [1, 0.5] | "x^2 + u^2"                | FORBIDDEN_DEPENDENCY     | 14 | name=u
          R = [1]  | R = 1;N = [1.1, 0]         | CROSS_WEIGHT_TOO_LARGE   | 16 |
          R = [1]  | R = 1;N = [0.8, 0.6]       | CROSS_WEIGHT_TOO_LARGE   | 16 |
          R = [1]  | R = 1;N = [[0.1, 0.1]]     | WRONG_ROW_COUNT          | 16 | rowCount=2
          R = [1]  | R = 1;N = [1e200, 0]       | ENTRY_TOO_LARGE          | 16 |
          [1, 0.5] | "x^2 + v^2";N = [2, 0]     | CROSS_WEIGHT_TOO_LARGE   | 15 |
          [1, 0.5] | "tanh(3*x)^2";N = [2, 0]   | COST_NEGATIVE            | 15 |
          R = [1]  | R = 1;[constraints];a = "x <= 1" | CONSTRAINT_NOT_EXPRESSION | 17 | name=a
          R = [1]  | R = 1;[constraints];x = [-1, 1]  | CONSTRAINT_NOT_EXPRESSION | 17 | name=x
          R = [1]  | R = 1;[constraints];a = "y - 1"  | UNKNOWN_NAME       | 17 | name=y
          [cost]   | [costs]                    | UNKNOWN_NAME             | 13 | kind=section
          x = { ra | x = { rna                  | UNKNOWN_NAME             | 4  | kind=key
          [-1, 1]  | [-180, 180], angle = true  | ANGLE_NOT_IN_RADIANS     | 4  |
          [-1, 1]  | [1, -1]                    | BOUNDS_NOT_ORDERED       | 4  | low=1.0
          [-1, 1]  | [1, 2]                     | TRIM_OUTSIDE_RANGE       | 4  | trimValue=0.0
          [-1, 1]  | [1, 2, 3]                  | WRONG_BOUND_COUNT        | 4  | actual=3
          [-1, 1]  | 1e-200                     | RANGE_WIDTH_UNSUPPORTED  | 4  |
          mass = 2 | mass = 2,5                 | SYNTAX_ERROR             | 2  |
          mass = 2 | mass = 2;x = 1             | DUPLICATE_NAME           | 3  | kind=state
          mass = 2 | mass = 2;2b = 1            | INVALID_NAME             | 3  | name=2b
          mass = 2 | mass = "x"                 | PARAMETER_NOT_CONSTANT   | 2  |
          mass = 2 | mass.value = 2;mass.range = [3, 4] | PARAMETER_OUTSIDE_RANGE | 2 | low=3.0
          u = {}   | u = { limit = [0, 1] }     | TRIM_OUTSIDE_LIMIT       | 7  | name=u
          u = {}   | ''                         | EMPTY_SECTION            | 6  |
          """)
  void reportsErrorCodeLineAndField(
      String original, String replacement, String code, int line, String field) {
    BadInputException error =
        parseExpectingError(TEXT.replace(original, replacement.replace(';', '\n')));
    assertEquals(code, error.getCode().name(), error.getMessage());
    assertEquals(line, error.findFileLocation().orElseThrow().line());
    if (field != null) {
      String name = field.substring(0, field.indexOf('='));
      assertEquals(field, name + "=" + error.getField(name));
    }
  }

  /// Appends `section`, in which `;` stands for a line break.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [equilibrium];v = 1                              | INVALID_EQUILIBRIUM    | equilibrium
          [design.inputs]                                  | WRONG_DESIGN_SIZE      | design
          [design.states];a = "x * v"                      | COORDINATE_NOT_LINEAR  | design.states.a
          [design.states];a = "x";b = "2 * x"              | COORDINATE_DEPENDENT   | design.states.b
          [design.states];mass = "x"                       | DUPLICATE_NAME         | design.states.mass
          [integrators];z = { of = "w" }                   | UNKNOWN_NAME           | integrators.z.of
          [[loops]];states = ["x"];inputs = "u"            | NOT_IN_LOOP            | loops
          [[loops]];states = ["x", "x"];inputs = "u"       | ALREADY_IN_LOOP        | loops[1].states[2]
          [[loops]];states = [];inputs = "u"               | EMPTY_LOOP             | loops[1].states
          [starts]                                         | NO_INITIAL_STATE       | starts
          [starts];points = [[1]]                          | WRONG_POINT_LENGTH     | starts.points[1]
          [starts.grid];x = { range = 1, count = 2.5 }     | GRID_COUNT_NOT_INTEGER | starts.grid.x
          [starts.grid];x = { range = 1, count = 100001 }  | GRID_TOO_LARGE         | starts.grid.x
          [settings];ipa = 1                               | WRONG_TYPE             | settings.ipa
          """)
  void reportsErrorCodeAndKeyInOptionalSection(String section, String code, String key) {
    BadInputException error = parseExpectingError(TEXT + section.replace(';', '\n'));
    assertEquals(code, error.getCode().name(), error.getMessage());
    assertEquals(Optional.of(key), error.findKey());
  }

  @Test
  void reportsColumnInsideExpression() {
    BadInputException error = parseExpectingError(TEXT.replace("/ mass", "/ mas"));
    assertEquals(Optional.of(new FileLocation("spring.toml", 12, 21)), error.findFileLocation());
    assertEquals(Optional.of("dynamics.v"), error.findKey());
  }

  @Test
  void reportsResidualAndMinEigenvalue() {
    var cause =
        (TrimNotFoundException) parseExpectingError(TEXT.replace("+ u)", "+ u - 3)")).getCause();
    assertEquals(List.of("d(v)/dt = -1.5"), cause.getField("residuals"));
    BadInputException error = parseExpectingError(TEXT.replace("[1, 0.5]", "[[1, 2], [2, 1]]"));
    assertEquals(-1, (double) error.getField("minEigenvalue"), 1e-12);
  }

  @Test
  void rejectsInvalidArgumentsOfLoadedTask() {
    Task task = SpringTask.parseText(TEXT);
    assertEquals(
        List.of(
            "UNKNOWN_TASK",
            "WRONG_STATE_LENGTH",
            "STATE_NOT_FINITE",
            "UNKNOWN_NAME",
            "PARAMETER_NOT_FINITE"),
        List.of(
            getThrownCodeName(() -> Tasks.load("pendlum")),
            getThrownCodeName(() -> task.requireState(new double[3])),
            getThrownCodeName(() -> task.requireState(new double[] {0, Double.NaN})),
            getThrownCodeName(() -> task.createPlant(Map.of("mas", 1.0))),
            getThrownCodeName(() -> task.createPlant(Map.of("mass", Double.NaN)))));
  }

  @Test
  void parsesOrRejectsMutatedFilesWithLocation() {
    var random = new SplittableRandom(4);
    List<String> files =
        List.of(
            TEXT,
            TEXT.replace("[1, 0.5]", "[[1, 0.667], [0.667, 0.444]]")
                    .replace("-4 * x", "-4 * x - tanh(v / 0.01)")
                    .replace("u = {}", "u = { limit = [0, 1] }\nw = { limit = [0, inf] }")
                    .replace("+ u", "+ u - w")
                    .replace("R = [1]", "R = [1, 1]")
                + "N = [[0.3, 0], [0.200, 0]]\n[constraints]\nstroke = \"abs(x) - mass\"\n",
            Tasks.getTemplate(),
            Tasks.load("jet").source().text(),
            Tasks.load("vrabie").source().text());
    var tokens =
        ("|0|-1|1e308|1e-320|nan|inf|[]|{}|[[]]|\"\"|\"x\"|\"u\"|true|\n|[|]|\"|.|=|1979-05-27|"
                + "[".repeat(3000))
            .split("\\|", -1);
    int trialCount = Boolean.getBoolean("long") ? 3000 : 1000;
    int parsedCount = 0;
    for (int trial = 0; trial < trialCount; trial++) {
      String text = mutateText(files.get(trial % files.size()), trial % 3, tokens, random);
      try {
        Tasks.parseTask("mutated", text).equations().hasSteepTerms();
        parsedCount++;
      } catch (BadInputException error) {
        assertEquals("mutated.toml", error.findFileLocation().orElseThrow().file(), text);
        assertNotEquals(CommonError.UNSPECIFIED, error.getCode());
      }
    }
    assertTrue(parsedCount > trialCount / 30);
  }

  /// Writes a random token over a few characters (mode 0), the rest of a line after `=` (mode 1),
  /// or the first element of a value (mode 2).
  private static String mutateText(
      String original, int mode, String[] tokens, SplittableRandom random) {
    var text = new StringBuilder(original);
    int offset = random.nextInt(text.length());
    int assignmentIndex = text.indexOf("= ", offset);
    String token = tokens[random.nextInt(tokens.length)];
    if (mode == 0 || assignmentIndex < 0) {
      return text.replace(offset, Math.min(text.length(), offset + random.nextInt(4)), token)
          .toString();
    }
    String terminators = mode == 1 ? "\n" : "\n,}]";
    int endIndex = assignmentIndex + 2;
    while (endIndex < text.length() && terminators.indexOf(text.charAt(endIndex)) < 0) {
      endIndex++;
    }
    return text.replace(assignmentIndex + 2, endIndex, token).toString();
  }

  private static String getThrownCodeName(Runnable action) {
    return assertThrows(BadInputException.class, action::run).getCode().name();
  }

  private static BadInputException parseExpectingError(String text) {
    return assertThrows(BadInputException.class, () -> SpringTask.parseText(text));
  }
}
