package org.ctrlbench.adp.basis;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.settings.InitialPolicySettings;
import org.ctrlbench.models.basis.Basis;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// For dx/dt = u with Q = 9 and R = 1, the Riccati equation gives P = K = 3.
class SettingExpressionParserTest {
  private static final Basis CRITIC_BASIS = Basis.parse(List.of("x^2", "x^4"), List.of("x"));

  private final SettingExpressionParser parser =
      new SettingExpressionParser(
          AdpTestTasks.createProblem(AdpTestTasks.INTEGRATOR),
          new InitialPolicySettings(List.of("lqr"), "2 * x^4", 9),
          CRITIC_BASIS);

  @Test
  void fitsCriticWithinBasisExactly() {
    assertArrayEquals(new double[] {3, 0}, parser.parseCriticWeights("key", "lqr"), 1e-9);
    assertArrayEquals(
        new double[] {1, -2}, parser.parseCriticWeights("key", "x^2 * (1 - 2 * x^2)"), 1e-9);
  }

  @ParameterizedTest
  @CsvSource({"lqr, -1.5", "greedy, -0.5", "0, 0", "x - 2, -1.5"})
  void parsesEachFormOfLaw(String text, double expectedInput) {
    // The greedy input of V = 2x⁴ is −½ · 8x³.
    double[] x = {0.5};
    double[] v = new double[1];
    parser.parseLaw("key", List.of(text)).act(x, x, v);
    assertEquals(expectedInput, v[0], 1e-9);
  }

  @Test
  void fitsActorToInputGradient() {
    // With M = 1 the actor's output is Gᵀ∇V = −2R v = 6x.
    List<Basis> actorBases = List.of(Basis.parse(List.of("x"), List.of("x")));
    double[][] weights =
        parser.fitActorWeights(AdpTestTasks.createScalarLaw(3), actorBases, new double[][] {{1}});
    assertEquals(6, weights[0][0], 1e-9);
  }

  @Test
  void expandsMultisineCall() {
    double[] v = {1};
    parser.parseExcitation(List.of("ms(2)")).addToInput(1, v);
    double sum = Math.cos(0.7) + Math.cos(2.9) + Math.cos(6.3) + Math.cos(12.1) + Math.cos(21.3);
    assertEquals(1 + 2 * sum, v[0], 1e-12);
  }
}
