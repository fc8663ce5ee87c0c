package org.ctrlbench.adp.learn;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.adp.settings.CtviSettings;
import org.ctrlbench.envs.scenario.ResetRule;
import org.ctrlbench.envs.sim.EnvironmentSpec;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;

/// The sensors and the resets that a method needs under its settings.
record EnvironmentRequirements(Problem problem, AdpSettings settings, List<String> stateNames) {
  /// Checks that the environment of `context` has them.
  ///
  /// @throws LearningFailure with the status `not-applicable` if it does not
  void checkEnvironment(LearningContext context) {
    EnvironmentSpec spec = context.environmentSpec();
    if (!spec.unmeasuredStates().isEmpty()) {
      throw new LearningFailure(
          Status.NOT_APPLICABLE,
          AdpSettingError.STATES_NOT_MEASURED,
          spec.unmeasuredStates().stream().map(stateNames::get).collect(Collectors.joining(", ")));
    }
    if (context.loggedDataset().isPresent()) {
      return;
    }
    if (spec.isSampled() && settings instanceof CtviSettings ctvi && !ctvi.implicit()) {
      throw new LearningFailure(Status.NOT_APPLICABLE, AdpSettingError.DERIVATIVES_NOT_MEASURED);
    }
    double[] start = context.initialState().orElseGet(settings.data()::initialState);
    boolean usesOtherStates =
        switch (settings.data().mode()) {
          case SAMPLED_STATES -> false;
          case RESTARTS -> true;
          case SINGLE_RUN -> spec.allowedStarts().stream().noneMatch(y -> isSameState(y, start));
        };
    if (usesOtherStates && spec.resetRule() == ResetRule.STARTS) {
      throw new LearningFailure(Status.NOT_APPLICABLE, AdpSettingError.START_NOT_ALLOWED);
    }
  }

  private boolean isSameState(double[] y, double[] other) {
    double[] halfRanges = problem.scales().region().getHalfRanges();
    return IntStream.of(problem.coordinates().getPlantStateIndices())
        .allMatch(i -> Math.abs(y[i] - other[i]) <= 1e-9 * halfRanges[i]);
  }
}
