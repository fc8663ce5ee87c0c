package org.ctrlbench.numerics.ode;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.hipparchus.analysis.integration.gauss.GaussIntegratorFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class GaussLegendreRuleTest {
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8})
  void matchesHipparchusNodesAndWeights(int nodeCount) {
    var expected = new GaussIntegratorFactory().legendre(nodeCount);
    var actual = new GaussLegendreRule(nodeCount);
    for (int k = 0; k < nodeCount; k++) {
      assertEquals(expected.getPoint(k), actual.getNode(k), 1e-14);
      assertEquals(expected.getWeight(k), actual.getWeight(k), 1e-14);
    }
  }
}
