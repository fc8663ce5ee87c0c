package org.ctrlbench.adp.settings;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.models.excitation.Multisine;
import org.ctrlbench.models.excitation.MultisineDesigner;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;

/// Derives the shared settings from a task's scales. Under the paper preset they select the
/// published algorithms, and the task's `[paper]` table supplies the published values.
public record AdpDefaults(Problem problem, Preset preset) {
  public static final int ITERATION_COUNT = 20;
  public static final List<String> CRITIC_BASIS = List.of("M(2)");
  public static final List<String> ACTOR_BASIS = List.of("M(1)");

  private static final List<Integer> DEGREES = List.of(4, 6, 8, 12, 16, 20);
  private static final int MAX_TERM_COUNT = 300;
  private static final int MAX_PASS_COUNT = 4;
  private static final int STATES_PER_WEIGHT = 5;
  private static final int EVALUATION_STATE_COUNT = 32;
  private static final int MAX_EVALUATION_EPISODE_COUNT = 1200;
  private static final int RESTART_COUNT = 32;

  /// Returns whether `settings` have the default critic, and ask for no more terms and no more
  /// sampled states than the default.
  public static boolean isWithinDefaultSizes(AdpSettings settings) {
    return settings.criticBasis().equals(CRITIC_BASIS)
        && settings.data().mode() == DataSettings.SamplingMode.SAMPLED_STATES
        && settings.search().maxTermCount() <= MAX_TERM_COUNT
        && settings.search().statesPerWeight() <= STATES_PER_WEIGHT;
  }

  public boolean isPaperPreset() {
    return preset == Preset.PAPER;
  }

  public InitialPolicySettings createInitialPolicySettings() {
    String policy = isPaperPreset() ? InitialPolicySettings.GREEDY : InitialPolicySettings.LQR;
    return new InitialPolicySettings(List.of(policy), InitialPolicySettings.LQR, 1);
  }

  /// Returns data settings whose `probe` excites a single episode or restarts.
  public DataSettings createExcitedDataSettings() {
    return createDataSettings(isPaperPreset() ? List.of() : formatMultisine());
  }

  public DataSettings createUnexcitedDataSettings() {
    return createDataSettings(List.of());
  }

  public SearchSettings createSearchSettings() {
    return new SearchSettings(
        isPaperPreset() ? List.of() : DEGREES,
        MAX_TERM_COUNT,
        MAX_PASS_COUNT,
        STATES_PER_WEIGHT,
        problem.scales().getStepSeconds(),
        EVALUATION_STATE_COUNT,
        MAX_EVALUATION_EPISODE_COUNT,
        !isPaperPreset());
  }

  private DataSettings createDataSettings(List<String> probe) {
    Scales scales = problem.scales();
    return new DataSettings(
        isPaperPreset()
            ? DataSettings.SamplingMode.SINGLE_RUN
            : DataSettings.SamplingMode.SAMPLED_STATES,
        probe,
        computeDurationSeconds(),
        4 * MAX_TERM_COUNT,
        problem.frame().toDesignState(scales.initialStates().getFirst()),
        RESTART_COUNT,
        scales.region().getHalfRanges(),
        isPaperPreset() ? 1e-11 : 1e-9);
  }

  /// Returns 60 of the slowest time constants, but on a stiff plant at most 5000 of the fastest.
  private double computeDurationSeconds() {
    Scales scales = problem.scales();
    return Math.min(60 / scales.minDecayRate(), 5000 / scales.maxEigenvalueModulus());
  }

  /// Returns Σ aₖ cos(ωₖ t + k²) for each input. The phases k² keep the tones from peaking
  /// together.
  private List<String> formatMultisine() {
    Multisine multisine = MultisineDesigner.designForLearning(problem, computeDurationSeconds());
    var expressions = new ArrayList<String>();
    for (int inputIndex = 0; inputIndex < multisine.inputCount(); inputIndex++) {
      var terms = new ArrayList<String>();
      for (Multisine.Tone tone : multisine.getInputTones(inputIndex)) {
        terms.add(
            "%s*cos(%s*t + %s)"
                .formatted(
                    NumberFormats.formatNumber(tone.amplitude(), 6),
                    NumberFormats.formatNumber(tone.frequency(), 6),
                    terms.size() * terms.size()));
      }
      expressions.add(String.join(" + ", terms));
    }
    return expressions;
  }
}
