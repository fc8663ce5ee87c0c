package org.ctrlbench.experiments.logged;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Map;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.recording.LogGenerator;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CrossTermLogTest {
  private static final String TASK =
      """
      parameters = { a = 1.0, b = 1.0 }
      states = { x1.range = 1, x2.range = 2, x3.range = 1 }
      inputs = { u1 = {}, u2 = {} }
      dynamics.x1 = "-x1 + 2 * x2 + u1"
      dynamics.x2 = "0.5 * a * x2 + x3 + 0.5 * b * u2"
      dynamics.x3 = "-a * x1 - 2 * x3 + u1 + u2"
      cost = { Q = [2, 2, 3], R = [[2, 0.7], [0.7, 1]], N = [[0.6, -0.2], [0.3, 0.5], [-0.8, 0.1]] }
      """;

  @ParameterizedTest
  @ValueSource(strings = {"ipa", "radp", "ctvi"})
  void recoversGainFromLog(String method) {
    var trainer = new Trainer(Tasks.parseTask("plant", TASK));
    var generator =
        new LogGenerator(
            trainer.getProblem(),
            trainer.getTask().createPlant(Map.of("a", 1.4, "b", 0.7)),
            100,
            0,
            0);
    Log log =
        generator
            .recordEpisode(
                new LogGenerator.LogEpisodeSpec(
                    LogGenerator.createDefaultPolicy(trainer.getProblem()),
                    new double[3],
                    20,
                    1,
                    InputInterpolation.HELD))
            .log();
    RunRecord record =
        new LogTrainer(trainer, LogSettings.DEFAULT)
            .train(
                Request.of(method)
                    .withSetting(method.equals("ipa") ? "policy=linear" : "search.degrees=[]"),
                log)
            .record();
    assertEquals(Status.OK, record.status(), record.message());
    // From SciPy's solve_continuous_are with s = N.
    assertArrayEquals(new double[] {0.759518, -0.409984, -0.561454}, record.gain()[0], 1e-3);
    assertArrayEquals(new double[] {-0.523408, 3.692231, 1.581543}, record.gain()[1], 1e-3);
  }
}
