package org.ctrlbench.adp.basis;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.RadpMethod;
import org.ctrlbench.adp.settings.RadpSettings;
import org.ctrlbench.adp.settings.SearchSettings;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BasisScheduleTest {
  /// The arguments are an additional term of dx2/dt and the input's table.
  private static final String TASK =
      """
      parameters.bias = 0.0
      states = { x1.range = 1, x2.range = 1 }
      inputs.u = { %2$s }
      dynamics = { x1 = "x2", x2 = "sin(x1) + u + %1$s" }
      cost = { Q = [1, 1], R = 1 }
      """;

  private static List<BasisSet> createStages(
      String taskText, List<Integer> degrees, int maxTermCount) {
    Problem problem = AdpTestTasks.createProblem(taskText);
    RadpSettings defaults = new RadpMethod().defaults(problem, Preset.DEFAULT);
    var search = new SearchSettings(degrees, maxTermCount, 1, 5, 0.1, 4, 100, false);
    return BasisSchedule.createStages(
        problem,
        new RadpSettings(
            1,
            List.of("M(2)"),
            List.of("M(1)"),
            defaults.firstIterate(),
            defaults.initial(),
            defaults.data(),
            search));
  }

  private static List<Integer> getCriticSizes(List<BasisSet> stages) {
    return stages.stream().map(stage -> stage.critic().size()).toList();
  }

  @Test
  void keepsEvenCriticAndOddActorForOddPlant() {
    // Two variables have d + 1 monomials of degree d.
    List<BasisSet> stages = createStages(TASK.formatted("0", ""), List.of(4, 6), 300);
    assertEquals(List.of(3, 3 + 5, 3 + 5 + 7), getCriticSizes(stages));
    assertEquals(2 + 4 + 6, stages.getLast().countActorWeights());
    assertEquals(
        stages.get(1).critic().getTerms(), stages.get(2).critic().getTerms().subList(0, 8));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"x1^2 | ''", "bias * x1^2 | ''", "0 | limit = [-5, 9]"})
  void keepsAllMonomialsWhenSymmetryIsBroken(String term, String inputTable) {
    assertEquals(
        List.of(3, 3 + 4 + 5),
        getCriticSizes(createStages(TASK.formatted(term, inputTable), List.of(4), 300)));
  }

  @Test
  void selectsTermsOfValueFunctionWhenDegreeExceedsLimit() {
    // x2 is linear and decoupled, so LQR's value has no term of degree 4 except x1^4.
    String task =
        """
        states = { x1.range = 1, x2.range = 1 }
        inputs = { u1 = {}, u2 = {} }
        dynamics = { x1 = "-x1^3 + u1", x2 = "u2" }
        cost = { Q = [1, 1], R = [1, 1] }
        """;
    List<BasisSet> stages = createStages(task, List.of(4, 6), 5);
    assertEquals(2, stages.size());
    assertEquals(
        List.of("x1^2", "x1*x2", "x2^2", "x1^4"),
        stages.getLast().critic().getTerms().subList(0, 4));
    assertTrue(stages.getLast().critic().size() <= 5);
  }

  @Test
  void dropsStageThatCannotGrowEnough() {
    assertEquals(List.of(3), getCriticSizes(createStages(TASK.formatted("0", ""), List.of(4), 4)));
  }
}
