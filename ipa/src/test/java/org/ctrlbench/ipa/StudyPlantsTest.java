package org.ctrlbench.ipa;

import static org.ctrlbench.ipa.IpaPaperFixtures.REFERENCE_VALUES;
import static org.ctrlbench.ipa.IpaPaperFixtures.assertClose;
import static org.ctrlbench.ipa.IpaPaperFixtures.assertEachClose;
import static org.ctrlbench.ipa.IpaPaperFixtures.flattenNumbers;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.lqr.Lqr;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// The task files against the authors' saved models.
class StudyPlantsTest {
  @ParameterizedTest
  @ValueSource(strings = {"pendulum", "sos", "hsv"})
  void matchesAuthorsDriftAndInputGain(String name) {
    Task task = Tasks.load(name);
    for (JsonNode point : REFERENCE_VALUES.path(name).path("dynamics").required("cases")) {
      double[] fg =
          new double
              [flattenNumbers(point.path("f")).length + flattenNumbers(point.path("g")).length];
      task.createPlant(Map.of("nu", point.path("nu").asDouble()))
          .computeAffineTerms(flattenNumbers(point.path("x")), fg);
      assertEachClose(List.of(point.path("f"), point.path("g")), fg, 1e-10, name);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"pendulum", "sos", "hsv"})
  void matchesAuthorsTrimsLinearizationsAndGains(String name) {
    Task task = Tasks.load(name);
    JsonNode reference = REFERENCE_VALUES.path(name).required("linearisation");
    double tolerance = reference.path("tolerance").required("relative").asDouble();
    for (JsonNode testCase : reference.required("cases")) {
      DesignModel model = task.createActualModel(Map.of("nu", testCase.path("nu").asDouble()));
      double trimTolerance =
          reference.path("tolerance").required("relative_each_entry_of_trim").asDouble();
      assertEachClose(testCase.required("xe"), model.getFrame().getTrim().x(), trimTolerance, "xe");
      assertEachClose(testCase.required("ue"), model.getFrame().getTrim().u(), trimTolerance, "ue");
      assertClose(testCase.required("A"), model.linearize().A(), tolerance, "A");
      assertClose(testCase.required("B"), model.linearize().B(), tolerance, "B");
      Lqr lqr = Lqr.solveDecentralized(model.linearize(), task.cost());
      assertClose(testCase.required("K_lqr"), lqr.K(), tolerance, "K");
      assertClose(testCase.required("P_lqr"), lqr.P(), tolerance, "P");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"jet", "robot"})
  void matchesAuthorsTrimsAndGainsOfTwoLoopPlants(String name) {
    Task task = Tasks.load(name);
    for (JsonNode testCase : REFERENCE_VALUES.path(name).path("linearisation").required("cases")) {
      DesignModel model = task.createActualModel(Map.of("nu", testCase.path("nu").asDouble()));
      double[][] K = Lqr.solveDecentralized(model.linearize(), task.cost()).K();
      assertClose(testCase.required("ue"), model.getFrame().getTrim().u(), 1e-9, "ue");
      assertClose(testCase.required("K_loop1"), Arrays.copyOf(K[0], 2), 1e-9, "loop 1");
      assertClose(
          testCase.required("K_loop2"), Arrays.copyOfRange(K[1], 2, K[1].length), 1e-9, "loop 2");
    }
  }
}
