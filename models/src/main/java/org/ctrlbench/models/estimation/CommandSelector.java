package org.ctrlbench.models.estimation;

import org.ctrlbench.models.policy.Critic;

/// Evaluates the critic for a [CandidateProgram] and runs its selection. Not thread-safe.
final class CommandSelector {
  private final CompiledController controller;
  private final Critic critic;
  private final int candidateCount;
  private final int errorOffset;
  private final int valueOffset;

  // The critic's arguments and results. Row r has the entries from r · candidateCount.
  private final double[][] errors;
  private final double[] values;

  CommandSelector(
      CompiledController controller, CandidateProgram program, Critic critic, int maxRowCount) {
    this.controller = controller;
    this.critic = critic;
    this.candidateCount = program.getCandidateCount();
    this.errorOffset = controller.workspace().getOffset(program.getFinalErrors());
    this.valueOffset = controller.workspace().getOffset(program.getFinalValues());
    this.errors =
        new double[maxRowCount * candidateCount]
            [controller.program().getStateError().getElementCount()];
    this.values = new double[errors.length];
  }

  /// Replaces u in the first `rowCount` of `workspaces`, which hold the candidates' predictions.
  void selectCandidates(double[][] workspaces, int rowCount, double[] scratch) {
    for (int k = 0; k < rowCount * candidateCount; k++) {
      int length = errors[k].length;
      System.arraycopy(
          workspaces[k / candidateCount],
          errorOffset + k % candidateCount * length,
          errors[k],
          0,
          length);
    }
    critic.values(errors, values, rowCount * candidateCount);
    for (int row = 0; row < rowCount; row++) {
      System.arraycopy(values, row * candidateCount, workspaces[row], valueOffset, candidateCount);
      controller.selection().run(workspaces[row], scratch);
    }
  }
}
