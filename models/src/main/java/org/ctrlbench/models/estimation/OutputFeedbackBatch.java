package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Workspace;
import org.jspecify.annotations.Nullable;

/// Runs an [OutputFeedbackLaw] along several trajectories, in physical units. Not thread-safe.
///
/// For each trajectory, call [#start] once. Then, at each sample including the first, compute the
/// input and call [#advance]. A measurement has an entry for every physical state, and those
/// without a sensor are never read.
public final class OutputFeedbackBatch implements ControllerBatch {
  private final CompiledController controller;
  private final Law law;
  private final @Nullable CommandSelector selector;
  private final int[] measuredIndices;
  private final int integratorCount;
  private final int feedbackStateCount;
  private final int measurementOffset;
  private final int commandOffset;
  private final int errorOffset;
  private final int designStateOffset;
  private final int lawOutputOffset;
  private final int inputOffset;

  /// The workspace of each trajectory, which starts with its memory.
  private final double[][] workspaces;

  /// The workspace of each row of the current call.
  private final double[][] rowWorkspaces;

  private final double[] scratch;

  // The law's arguments and results, by row.
  private final double[][] errors;
  private final double[][] designStates;
  private final double[][] designInputs;

  OutputFeedbackBatch(
      CompiledController controller, Law law, List<Integer> measuredIndices, int trajectoryCount) {
    ControllerProgram program = controller.program();
    Workspace workspace = controller.workspace();
    this.controller = controller;
    this.law = law;
    this.selector =
        law instanceof GreedyLaw greedy
            ? program
                .findCandidateProgram()
                .map(candidates ->
                    new CommandSelector(controller, candidates, greedy.critic(), trajectoryCount))
                .orElse(null)
            : null;
    this.measuredIndices = measuredIndices.stream().mapToInt(Integer::intValue).toArray();
    this.integratorCount = program.getCommand().getElementCount();
    this.feedbackStateCount = program.getStateError().getElementCount();
    this.measurementOffset = workspace.getOffset(program.getMeasurement());
    this.commandOffset = workspace.getOffset(program.getCommand());
    this.errorOffset = workspace.getOffset(program.getStateError());
    this.designStateOffset = workspace.getOffset(program.getDesignState());
    this.lawOutputOffset = workspace.getOffset(controller.lawOutput());
    this.inputOffset = workspace.getOffset(program.getInput());
    this.workspaces = new double[trajectoryCount][workspace.getSize()];
    this.rowWorkspaces = new double[trajectoryCount][];
    this.scratch = new double[workspace.getSize()];
    this.errors = new double[trajectoryCount][program.getDesignState().getElementCount()];
    this.designStates = new double[trajectoryCount][program.getDesignState().getElementCount()];
    this.designInputs = new double[trajectoryCount][program.getInput().getElementCount()];
  }

  /// Resets a trajectory's memory, given its first measurement.
  @Override
  public void start(int trajectoryIndex, double[] measurement) {
    loadMeasurement(workspaces[trajectoryIndex], measurement);
    controller.start().run(workspaces[trajectoryIndex], scratch);
  }

  /// Writes the limited physical input `u` of one trajectory.
  ///
  /// @param commands the commanded output of each integrator, in design units
  public void computeInput(
      int trajectoryIndex, double[] measurement, double[] commands, double[] u) {
    estimateState(workspaces[trajectoryIndex], 0, measurement, commands);
    law.act(errors[0], designStates[0], designInputs[0]);
    computeCommands(1);
    copyElements(rowWorkspaces[0], inputOffset, u, 0, designInputs[0].length);
  }

  /// Writes the same for the first `count` rows, with one call of the law. Row k belongs to
  /// `trajectoryIndices[k]`.
  @Override
  public void computeInputs(
      int[] trajectoryIndices,
      int count,
      double[][] measurements,
      double[] commands,
      double[][] u) {
    for (int row = 0; row < count; row++) {
      estimateState(workspaces[trajectoryIndices[row]], row, measurements[row], commands);
    }
    law.act(errors, designStates, designInputs, count);
    computeCommands(count);
    for (int row = 0; row < count; row++) {
      copyElements(rowWorkspaces[row], inputOffset, u[row], 0, designInputs[row].length);
    }
  }

  /// Ends a trajectory's sample.
  ///
  /// @param sentInput the command that went to the plant: the computed input, with any excitation
  @Override
  public void advance(int trajectoryIndex, double[] sentInput) {
    double[] values = workspaces[trajectoryIndex];
    copyElements(sentInput, 0, values, inputOffset, designInputs[0].length);
    controller.update().run(values, scratch);
  }

  /// Returns an integrator's value for the trajectory's next measurement.
  @Override
  public double getIntegral(int trajectoryIndex, int integratorIndex) {
    return workspaces[trajectoryIndex][integratorIndex];
  }

  /// Returns that integrator's prefiltered reference.
  public double getReference(int trajectoryIndex, int integratorIndex) {
    return workspaces[trajectoryIndex][integratorCount + integratorIndex];
  }

  /// Returns the physical state that the law last received, which is predicted across the delay.
  public double[] getStateEstimate(int trajectoryIndex) {
    ArrayVariable x = controller.program().getPredictedState();
    int offset = controller.workspace().getOffset(x);
    return Arrays.copyOfRange(workspaces[trajectoryIndex], offset, offset + x.getElementCount());
  }

  /// Returns a copy of a trajectory's memory; see [MemoryLayout].
  public double[] getMemory(int trajectoryIndex) {
    return Arrays.copyOf(
        workspaces[trajectoryIndex], controller.program().getMemory().getElementCount());
  }

  public void setMemory(int trajectoryIndex, double[] memory) {
    System.arraycopy(
        memory,
        0,
        workspaces[trajectoryIndex],
        0,
        controller.program().getMemory().getElementCount());
  }

  private void estimateState(double[] values, int row, double[] measurement, double[] commands) {
    rowWorkspaces[row] = values;
    loadMeasurement(values, measurement);
    copyElements(commands, 0, values, commandOffset, integratorCount);
    controller.estimation().run(values, scratch);
    for (int i = 0; i < designStates[row].length; i++) {
      designStates[row][i] = values[designStateOffset + i];
      errors[row][i] = values[(i < feedbackStateCount ? errorOffset : designStateOffset) + i];
    }
  }

  private void computeCommands(int rowCount) {
    for (int row = 0; row < rowCount; row++) {
      copyElements(
          designInputs[row], 0, rowWorkspaces[row], lawOutputOffset, designInputs[row].length);
      controller.command().run(rowWorkspaces[row], scratch);
    }
    if (selector != null) {
      selector.selectCandidates(rowWorkspaces, rowCount, scratch);
    }
  }

  private void loadMeasurement(double[] values, double[] measurement) {
    for (int k = 0; k < measuredIndices.length; k++) {
      values[measurementOffset + k] = measurement[measuredIndices[k]];
    }
  }

  /// A loop is faster than `System.arraycopy` for a few elements.
  private static void copyElements(
      double[] source, int sourceOffset, double[] target, int targetOffset, int count) {
    for (int k = 0; k < count; k++) {
      target[targetOffset + k] = source[sourceOffset + k];
    }
  }
}
