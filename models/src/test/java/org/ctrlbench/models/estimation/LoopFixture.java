package org.ctrlbench.models.estimation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;

/// A task with a declared scenario, and a simulation of it that shares no code with the controller.
record LoopFixture(Task task, Problem problem) {
  /// The simulation's Runge-Kutta steps for each sample. A delay must be a whole number of them.
  static final int STEP_COUNT = 20;

  static final String LINEAR_PLANT =
      """
      parameters = { a = 4, b = 2, bias = 0 }
      states = { x1 = { range = 1 }, x2 = { range = 2 } }
      inputs.u.unit = "N"
      dynamics = { x1 = "x2", x2 = "a * x1 - 0.5 * x2 + b * u + bias" }
      """;

  static final String LINEAR_TASK =
      LINEAR_PLANT + "cost = { Q = [10, 1], R = 0.5, N = [[0.3], [0.2]] }\n";

  /// The histories of one trajectory, with an entry for each step or each sample.
  record History(List<double[]> statesByStep, List<double[]> estimates, List<double[]> commands) {
    double[] getFinalState() {
      return statesByStep.getLast();
    }
  }

  static LoopFixture of(String taskText, String scenarioKeys) {
    Task task = Tasks.parseTask("test", taskText + "scenario = { " + scenarioKeys + " }\n");
    return new LoopFixture(task, Problem.of(task));
  }

  Policy design(Law law) {
    return OutputFeedback.design(problem, new Policy(task.frame(), law), problem.scenario());
  }

  OutputFeedbackLaw designLqr() {
    return (OutputFeedbackLaw) design(problem.createLqrPolicy().law()).law();
  }

  /// Returns LQR in a form that is not a [org.ctrlbench.models.policy.LinearLaw].
  Law createGreedyLaw() {
    return new GreedyLaw(
        new QuadraticCritic(problem.lqr().P()), problem.model().getInputGain(), task.cost());
  }

  /// Simulates `law` from `start` on the plant with `parameters`. Angle sensors wrap to ±π.
  History simulate(
      OutputFeedbackLaw law, Map<String, Double> parameters, double[] start, int sampleCount) {
    Scenario scenario = problem.scenario();
    Plant plant = task.createPlant(parameters);
    double step = law.getSamplePeriodSeconds() / STEP_COUNT;
    int inputDelay = (int) Math.round(scenario.getInputDelay() / step);
    int measurementDelay = (int) Math.round(scenario.getMeasurementDelay() / step);
    double[] trimInput = task.frame().getTrim().u();
    var history = new History(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    OutputFeedbackBatch controller = law.createBatch(1);
    double[] state = DoubleStream.concat(Arrays.stream(start), Arrays.stream(trimInput)).toArray();
    for (int k = 0; k < sampleCount * STEP_COUNT; k++) {
      history.statesByStep.add(state);
      if (k % STEP_COUNT == 0) {
        double[] y = measureState(history.statesByStep.get(Math.max(0, k - measurementDelay)));
        double[] u = new double[trimInput.length];
        if (k == 0) {
          controller.start(0, y);
        }
        controller.computeInput(0, y, new double[task.getCoordinates().integrators().size()], u);
        history.estimates.add(controller.getStateEstimate(0));
        history.commands.add(u);
        controller.advance(0, u);
      }
      double[] command =
          k < inputDelay ? trimInput : history.commands.get((k - inputDelay) / STEP_COUNT);
      state = integrateStep(s -> computeRate(plant, s, command), state, step);
    }
    return history;
  }

  private double[] measureState(double[] state) {
    List<StateVariable> states = task.equations().getStates();
    double[] y = new double[states.size()];
    Arrays.setAll(
        y, i -> states.get(i).angle() ? Math.IEEEremainder(state[i], 2 * Math.PI) : state[i]);
    problem.scenario().getUnmeasuredStates().forEach(index -> y[index] = Double.NaN);
    return y;
  }

  /// Returns the derivative of the plant's state followed by the actuator's.
  private double[] computeRate(Plant plant, double[] state, double[] command) {
    int n = state.length - command.length;
    double timeConstant = problem.scenario().getActuatorTimeConstant();
    double[] rate = new double[state.length];
    double[] applied = task.frame().getTrim().u();
    for (int j = 0; j < applied.length; j++) {
      applied[j] += problem.scenario().getInputGain() * (command[j] - applied[j]);
      if (timeConstant > 0) {
        rate[n + j] = (applied[j] - state[n + j]) / timeConstant;
        applied[j] = state[n + j];
      }
    }
    plant.computeDerivative(state, applied, rate);
    return rate;
  }

  private static double[] integrateStep(UnaryOperator<double[]> rate, double[] x, double h) {
    double[] k1 = rate.apply(x);
    double[] k2 = rate.apply(addScaled(x, h / 2, k1));
    double[] k3 = rate.apply(addScaled(x, h / 2, k2));
    double[] k4 = rate.apply(addScaled(x, h, k3));
    return addScaled(addScaled(x, h / 6, addScaled(k1, 1, k4)), h / 3, addScaled(k2, 1, k3));
  }

  private static double[] addScaled(double[] a, double factor, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] + factor * b[i]).toArray();
  }
}
