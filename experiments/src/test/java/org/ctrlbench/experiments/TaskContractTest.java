package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/// The properties that every built-in task and every task in `suite/` must have.
class TaskContractTest {
  static List<String> listTasks() throws IOException {
    try (Stream<Path> suite = Files.walk(Path.of(System.getProperty("ctrlbench.root"), "suite"))) {
      Stream<String> files =
          suite
              .map(Path::toString)
              .filter(file -> file.endsWith(".toml") && !file.endsWith("study.toml"))
              .sorted();
      return Stream.concat(Tasks.BUILT_IN.stream(), files).toList();
    }
  }

  @ParameterizedTest
  @MethodSource("listTasks")
  void hasEquilibriumAtTrimAffineInputsAndStableLqr(String name) {
    var trainer = new Trainer(Tasks.load(name));
    DesignModel model = trainer.getTask().createActualModel(Map.of());
    Scales scales = trainer.getProblem().scales();
    double[] halfRanges = scales.region().getHalfRanges();
    int n = halfRanges.length;
    double tolerance = 1e-9 * scales.maxEigenvalueModulus();
    double[] v = scales.inputScales();
    double[] derivative = new double[n];
    model.computeDerivative(new double[n], new double[v.length], derivative);
    for (int i = 0; i < n; i++) {
      assertEquals(0, derivative[i], tolerance * halfRanges[i]);
    }
    double[] a = new double[n];
    double[] G = new double[n * v.length];
    for (double[] unitPoint : Points.createHalton(n, 10)) {
      double[] y = scales.region().at(unitPoint);
      model.computeDerivative(y, v, derivative);
      model.computeAffineTerms(y, a, G);
      for (int i = 0; i < n; i++) {
        // dy/dt = a(y) + G(y) v
        for (int j = 0; j < v.length; j++) {
          a[i] += G[i * v.length + j] * v[j];
        }
        assertEquals(derivative[i], a[i], tolerance * halfRanges[i]);
      }
    }
    assertTrue(
        trainer
                .evaluator(Map.of(), 1)
                .computeSpectralAbscissa(trainer.getProblem().createLqrPolicy())
            < 0);
  }

  @ParameterizedTest
  @MethodSource("listTasks")
  void resolvesSettingsOfEveryMethodInBothPresets(String name) {
    var trainer = new Trainer(Tasks.load(name));
    for (String method : Methods.listNames()) {
      assertTrue(trainer.trial(Request.of(method)).isApplicable());
      // An -id method has the settings of its planner.
      String planner = method.replace("-id", "");
      assertEquals(
          planner.equals("lqr") || trainer.getTask().findSettings("paper", planner).isPresent(),
          trainer.trial(Request.of(method).withPreset(Preset.PAPER)).isApplicable());
    }
  }
}
