package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.task.SpringTask.TEXT;
import static org.ctrlbench.envs.task.SpringTask.parseText;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.envs.plant.Linearization;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class TaskFileTest {
  private static final String EQUATIONS = "x = \"v\"\nv = \"(spring + u) / mass\"";

  static Stream<String> listEquivalentFiles() {
    int dynamicsIndex = TEXT.indexOf("[dynamics]");
    return Stream.of(
        TEXT,
        "\ufeff" + TEXT.replace("\n", "\r\n"),
        TEXT.replace("[states]", "[States]").replace("Q =", "q =").replace("range", "Range"),
        TEXT.replace("R = [1]", "R = 1").replace("Q = [1, 0.5]", "Q = [[1, 0], [0, \"1/2\"]]"),
        TEXT.replace("Q = [1, 0.5]", "Q = \"x^2 + v^2 / 2\"").replace("R = [1]", "R = [[1.0]]"),
        TEXT.replace("Q = [1, 0.5]", "Q = { v = 0.5, x = 1 }"),
        TEXT.replace(EQUATIONS, "B = [0, \"1 / mass\"]\nA = [[0, 1], [-2, 0]]"),
        TEXT.replace(EQUATIONS, "v = \"(spring + u) / mass\"\nx = \"v\""),
        TEXT.substring(dynamicsIndex) + TEXT.substring(0, dynamicsIndex));
  }

  @ParameterizedTest
  @MethodSource("listEquivalentFiles")
  void readsEquivalentFilesAsSameTask(String text) {
    assertArrayEquals(new double[][] {{0, 1}, {-2, 0}}, linearizeText(text).A());
    assertArrayEquals(new double[][] {{0}, {0.5}}, linearizeText(text).B());
    assertEquals(
        4 + 0.5 * 9 + 1, parseText(text).cost().rate(new double[] {2, 3}, new double[] {1}));
  }

  @Test
  void symmetrizesQWithRoundingError() {
    Task task = parseText(TEXT.replace("[1, 0.5]", "[[2e6, 1e6], [1000000.0000000001, 2e6]]"));
    assertEquals(task.cost().Q()[0][1], task.cost().Q()[1][0]);
  }

  @Test
  void linearizesQuadraticDragAtRest() {
    // The symbolic derivative is 0/0 at the origin, and its limit is 0.
    String text = TEXT.replace("-4 * x", "-4 * x - v * sqrt(x^2 + v^2)");
    assertEquals(0, linearizeText(text).A()[1][1], 1e-9);
  }

  @Test
  void wrapsAngleDeviationFromTrim() {
    Task task =
        parseText(
            TEXT.replace("x = { range = [-1, 1]", "x = { angle = true, range = [-4, 4]")
                + "[equilibrium]\nx = -3.1\n");
    double[] y = task.frame().toDesignState(new double[] {3.1, 0});
    assertEquals(6.2 - 2 * Math.PI, task.getCoordinates().wrapAngles(y)[0], 1e-12);
    assertEquals(2 * Math.PI - 7, task.getCoordinates().wrapAngle(0, -7), 1e-12);
  }

  @Test
  void expandsSharedTermsInLinearTime() {
    // As a tree, t60 has 2⁶⁰ leaves.
    var terms = new StringBuilder("t0 = \"x\"\n");
    for (int k = 1; k <= 60; k++) {
      terms.append("t%d = \"(t%d + sin(t%d)) / 2\"\n".formatted(k, k - 1, k - 1));
    }
    String text = TEXT.replace("spring = \"-4 * x\"", terms + "spring = \"-4 * t60\"");
    assertEquals(-2, linearizeText(text).A()[1][0], 1e-12);
  }

  @Test
  void skipsGridPointWithinRoundingErrorOfTrim() {
    String sections =
        """
        [equilibrium]
        x = 0.1
        [starts]
        skip_equilibrium = true
        grid.x = { range = 0.3, count = 11 }
        """;
    assertEquals(10, parseText(TEXT + sections).initialStates().size());
  }

  @Test
  void returnsCopiesOfSharedArrays() {
    Task task = parseText(TEXT + "[starts]\npoints = [[1, 2]]\n");
    Linearization linearization = task.createActualModel(Map.of()).linearize();
    task.cost().Q()[0][0] = 9;
    task.cost().R()[0][0] = 9;
    task.frame().getTrim().x()[0] = 9;
    task.frame().getTrim().u()[0] = 9;
    task.initialStates().getFirst()[0] = 9;
    linearization.A()[0][1] = 9;
    linearization.B()[1][0] = 9;
    assertEquals(2, task.cost().rate(new double[] {1, 0}, new double[] {1}));
    assertEquals(0, task.frame().getTrim().getState(0), 0);
    assertEquals(0, task.frame().getTrim().getInput(0), 0);
    assertEquals(1, task.initialStates().getFirst()[0]);
    assertEquals(1, linearization.getJacobianEntry(0, 1));
    assertEquals(0.5, linearization.getJacobianEntry(1, 2));
  }

  private static Linearization linearizeText(String text) {
    return parseText(text).createActualModel(Map.of()).linearize();
  }
}
