package org.ctrlbench.experiments.logged;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/// A plant that is simulated independently of CtrlBench: dθ/dt = ω and dω/dt = a sin θ − c ω + b u,
/// integrated by RK4 and logged at about 50 Hz. The pendulum task has c = 0.
record ReferencePendulum(double a, double b, double c) {
  /// The task's pendulum with nu = 0.75, without friction.
  static final ReferencePendulum SHORT =
      new ReferencePendulum(1.5 * 9.81 / 0.75, 3 / (0.75 * 0.75), 0);

  static final ReferencePendulum DAMPED = new ReferencePendulum(1.5 * 9.81, 3, 1.5);

  /// The excitation and the sampling of one log.
  ///
  /// @param excitationAmplitude the amplitude of each sinusoid that is added to the feedback
  /// @param timeJitter the largest relative deviation of a time step from 0.02 s
  record RecordingSpec(
      double durationSeconds,
      double excitationAmplitude,
      boolean isInputHeld,
      double timeJitter,
      double noiseStandardDeviation,
      long seed) {}

  /// Returns the closed-form LQR gain for the task's Q = diag(1, 0.1) and R = 0.5.
  double[] computeLqrGain() {
    double angleGain = (a + Math.sqrt(a * a + b * b / 0.5)) / b;
    return new double[] {
      angleGain, (-c + Math.sqrt(c * c + 2 * b * angleGain + b * b * 0.1 / 0.5)) / b
    };
  }

  /// Returns rows of time, angle, angular velocity and torque.
  List<double[]> recordRows(RecordingSpec spec) {
    var random = new SplittableRandom(spec.seed());
    var rows = new ArrayList<double[]>();
    double[] x = {0.02, 0};
    double t = 0;
    while (t <= spec.durationSeconds()) {
      double u = computeInput(spec, t, x);
      rows.add(
          new double[] {
            t,
            x[0] + spec.noiseStandardDeviation() * random.nextGaussian(),
            x[1] + spec.noiseStandardDeviation() * random.nextGaussian(),
            u
          });
      double h = 0.02 * (1 + spec.timeJitter() * random.nextDouble(-1, 1)) / 4;
      for (int substep = 0; substep < 4; substep++, t += h) {
        double[] k1 = computeDerivative(spec, t, x, u);
        double[] k2 = computeDerivative(spec, t + h / 2, addScaled(x, k1, h / 2), u);
        double[] k3 = computeDerivative(spec, t + h / 2, addScaled(x, k2, h / 2), u);
        double[] k4 = computeDerivative(spec, t + h, addScaled(x, k3, h), u);
        x =
            addScaled(
                addScaled(addScaled(addScaled(x, k1, h / 6), k2, h / 3), k3, h / 3), k4, h / 6);
      }
    }
    return rows;
  }

  static Path writeCsv(Path file, List<double[]> rows) throws IOException {
    Stream<String> lines =
        rows.stream().map(row -> row[0] + "," + row[1] + "," + row[2] + "," + row[3]);
    return Files.write(file, Stream.concat(Stream.of("t,theta,omega,torque"), lines).toList());
  }

  private static double computeInput(RecordingSpec spec, double t, double[] x) {
    return -10 * x[0]
        - 2.5 * x[1]
        + spec.excitationAmplitude() * (Math.sin(1.1 * t) + Math.sin(3.7 * t) + Math.sin(8.3 * t));
  }

  private double[] computeDerivative(RecordingSpec spec, double t, double[] x, double heldInput) {
    return new double[] {
      x[1],
      a * Math.sin(x[0])
          - c * x[1]
          + b * (spec.isInputHeld() ? heldInput : computeInput(spec, t, x))
    };
  }

  private static double[] addScaled(double[] x, double[] derivative, double h) {
    return new double[] {x[0] + h * derivative[0], x[1] + h * derivative[1]};
  }
}
