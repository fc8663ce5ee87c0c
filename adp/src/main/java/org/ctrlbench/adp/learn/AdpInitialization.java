package org.ctrlbench.adp.learn;

import java.util.List;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.WeightedRegression;
import org.ctrlbench.adp.basis.BasisSchedule;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.basis.SettingExpressionParser;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.settings.AdpDefaults;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;

/// What all four methods derive from the task and the settings before learning.
///
/// @param stages the bases, in order of increasing size
/// @param initialIterate the law of `first.policy` with the critic of `first.critic`, and no actor
/// @param excitation the signal of `data.probe`
public record AdpInitialization(
    List<BasisSet> stages,
    SettingExpressionParser parser,
    PolicyIterate initialIterate,
    ExcitationSignal excitation) {
  /// Parses and validates `settings`.
  ///
  /// @throws BadInputException if they do not fit the task
  /// @throws LearningFailure if the task has too many states or inputs for the default critic
  public static AdpInitialization of(Problem problem, AdpSettings settings) {
    DataSettings data = settings.data();
    int stateCount = problem.coordinates().size();
    Require.length("data.start", data.initialState().length, stateCount, "design state");
    Require.length("data.box", data.restartHalfWidths().length, stateCount, "design state");
    if (settings.calibrate() && data.mode() == DataSettings.SamplingMode.SINGLE_RUN) {
      throw new BadInputException(AdpSettingError.CALIBRATION_REQUIRES_RESETS);
    }
    List<BasisSet> stages = selectStages(problem, settings);

    var parser =
        new SettingExpressionParser(problem, settings.initial(), stages.getFirst().critic());
    var initialIterate =
        new PolicyIterate(
            parser.parseLaw("first.policy", settings.initial().policy()),
            stages.getFirst(),
            parser.parseCriticWeights("first.critic", settings.initial().critic()),
            new double[0][]);
    return new AdpInitialization(
        stages, parser, initialIterate, parser.parseExcitation(data.probe()));
  }

  /// Returns the stages of bases. If the task determines their sizes, those that need too much
  /// memory are omitted. Sizes that the settings raise have only the absolute limit of a
  /// regression.
  private static List<BasisSet> selectStages(Problem problem, AdpSettings settings) {
    List<BasisSet> stages = BasisSchedule.createStages(problem, settings);
    if (AdpDefaults.isWithinDefaultSizes(settings)) {
      RegressionSize size = RegressionSize.of(settings, stages.getFirst());
      if (!size.isWithinLimit()) {
        throw new LearningFailure(
            Status.NOT_APPLICABLE,
            AdpSettingError.TASK_TOO_LARGE,
            problem.coordinates().feedbackStateCount(),
            problem.coordinates().getInputCount(),
            size.rowCount(),
            size.weightCount(),
            size.computeMegabytes(),
            RegressionSize.MAX_MEGABYTES);
      }
      return stages.stream()
          .takeWhile(bases -> RegressionSize.of(settings, bases).isWithinLimit())
          .toList();
    }
    RegressionSize size = RegressionSize.of(settings, stages.getLast());
    WeightedRegression.checkSize(size.rowCount(), size.weightCount());
    return stages;
  }

  /// Returns an initial iterate with `law`, `criticWeights`, and the actor that approximates `law`.
  ///
  /// @param outputMatrix M, for which the actor's outputs a satisfy M a = Gᵀ∇V + 2 Nᵀξ
  public PolicyIterate createActorIterate(
      Law law, double[] criticWeights, double[][] outputMatrix) {
    BasisSet bases = stages.getFirst();
    if (bases.actor().isEmpty()) {
      throw new BadInputException(AdpSettingError.EMPTY_BASIS, "actor", "M(1)");
    }
    return new PolicyIterate(
        law, bases, criticWeights, parser.fitActorWeights(law, bases.actor(), outputMatrix));
  }
}
