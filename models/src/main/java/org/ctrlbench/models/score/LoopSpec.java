package org.ctrlbench.models.score;

import java.util.Arrays;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// What all trajectories of one evaluation share.
///
/// @param plant the actual plant about its own trim, with any further states of a `plant` file
/// @param frame the same coordinates without those further states
/// @param commands the commanded output of each integrator, in design units; missing ones are 0
record LoopSpec(
    Problem problem,
    DesignModel plant,
    Frame frame,
    Scenario scenario,
    Policy policy,
    double[] commands,
    EpisodePlan plan) {

  /// A physical state `x` and its design state `y`, which also sets the integrators.
  record InitialState(double[] x, double[] y) {}

  LoopSpec {
    commands = Arrays.copyOf(commands, frame.getCoordinates().integrators().size());
  }

  /// Returns the frame of `plant` without the states that the task of `problem` lacks.
  static Frame createTaskFrame(Problem problem, DesignModel plant) {
    Trim trim = plant.getFrame().getTrim();
    int stateCount = problem.frame().getTrim().getStateCount();
    return trim.getStateCount() == stateCount
        ? plant.getFrame()
        : problem.frame().withTrim(new Trim(Arrays.copyOf(trim.x(), stateCount), trim.u()));
  }

  /// Returns the length of the plant's y.
  int getPlantStateCount() {
    return plant.getFrame().getCoordinates().size();
  }

  LoopSpec withScenario(Scenario newScenario) {
    return new LoopSpec(problem, plant, frame, newScenario, policy, commands, plan);
  }
}
