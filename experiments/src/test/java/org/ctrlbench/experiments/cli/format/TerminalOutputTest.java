package org.ctrlbench.experiments.cli.format;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.measurement.EvaluationReport;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;

/// The text output for dx/dt = u with Q = 4 and R = 1, where P = K = 2 and J = 2 x₀².
class TerminalOutputTest {
  private static final Task TASK =
      Tasks.parseTask(
          "cart",
          """
          states.x = { range = 1, unit = "m" }
          inputs.u = {}
          dynamics.x = "u"
          cost = { Q = 4, R = 1, horizon = 20 }
          starts.points = [[1], [-0.5]]
          """);

  private final Trainer trainer = new Trainer(TASK);

  @Test
  void formatsTaskSummary() {
    assertEquals(
        """
        cart

        Variables
                 name  trim  unit  range
          state  x        0  m     -1 to 1
          input  u        0        unlimited

        Equations
          dx/dt  = u

        A, the linearization at the trim
             x
          x  0

        B
             u
          x  1

        Q
             x
          x  4

        R
             u
          u  1

        LQR gain K, with u = -K x
             x
          u  2

        LQR cost-to-go P
             x
          x  2

        Poles
          open loop  0
          under LQR  -2

        Controllers are scored from 2 starts over 20 s.\
        """,
        TaskSummaryFormatter.formatSummary(TASK, TaskSummary.of(trainer, Map.of())));
  }

  @Test
  void formatsEvaluation() {
    Model model = trainer.train(Request.of("lqr")).model().orElseThrow();
    var target = EvaluationTarget.of(trainer, PlantSpec.NOMINAL);
    var controller =
        new EvaluationReport.NamedController("lqr", model.policy(), ScenarioSpec.EMPTY);
    EvaluationReport report =
        EvaluationReport.of(target, target.createEvaluator(1), controller, List.of());
    assertEquals(
        """
        lqr on cart: 2 starts over 20 s
          status                      ok
          mean cost                   1.2500
          nominal LQR                 1.2500
          median cost                 1.2500
          success rate                100.0 %, 2 of 2 starts (nominal LQR: 100.0 %)
          linearized loop             stable, rightmost pole at -2
          margins                     gain 0 to unlimited, phase 90 degrees, delay 0.785 s
          longest stable sample time  1 s
          converges from              100.0 % of the range (sampled: 200 of 200 starts)

        start      cost  nominal LQR
        (1)      2.0000       2.0000
        (-0.5)  0.50000      0.50000
        """,
        EvaluationFormatter.formatEvaluation(TASK, report));
  }

  @Test
  void formatsRunRecord() {
    RunRecord record = trainer.train(Request.of("lqr")).record();
    assertEquals(
        """
        lqr on cart (default preset, seed 0)
          status           ok
          mean cost        1.2500 (nominal LQR: 1.2500)
          median cost      1.2500
          success rate     100.0 %%, 2 of 2 starts (nominal LQR: 100.0 %%)
          margins          gain 0 to unlimited, phase 90 degrees, delay 0.785 s
          data             none
          iterations       0
          training time    TIME
          model knowledge  %s
          saved as         m.ctrl

        Gain at the trim, with u = -K x
             x
          u  2
        """
            .formatted(record.knowledge().getDescription()),
        RunRecordFormatter.formatRecord(TASK, record, "m.ctrl")
            .replaceFirst("(training time +)\\S+ m?s", "$1TIME"));
  }

  @Test
  void printsRoundOffErrorInMatrixAsZero() {
    assertEquals(
        "M\n       a      b\n  r  100      0\n  s    0  1e-15\n",
        TerminalFormats.formatMatrix(
            "M", new double[][] {{100, 1e-15}, {0, 1e-15}}, List.of("r", "s"), List.of("a", "b")));
  }
}
