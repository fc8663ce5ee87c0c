package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.ipa.IpaSettings.ModelSource;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;

/// Integral Performance Approximation (Wallace and Si, ICLR 2025): one episode on the plant, then
/// Kleinman's policy iteration, in which the episode's data supply the model error.
public final class IpaMethod implements Method<IpaSettings> {
  @Override
  public String name() {
    return "ipa";
  }

  @Override
  public String summary() {
    return "Integral Performance Approximation: a quadratic critic from one episode";
  }

  @Override
  public int rank() {
    return 20;
  }

  @Override
  public Class<IpaSettings> settingsType() {
    return IpaSettings.class;
  }

  @Override
  public IpaSettings defaults(Problem problem, Preset preset) {
    return preset == Preset.PAPER
        ? IpaDefaults.createPaperSettings(problem)
        : IpaDefaults.createDefaultSettings(problem);
  }

  @Override
  public Knowledge knowledge(IpaSettings settings) {
    return settings.modelSource() == ModelSource.PUBLISHED
        ? Knowledge.ACTUAL_PLANT
        : Knowledge.MODEL;
  }

  @Override
  public List<String> departures(IpaSettings settings) {
    var departures = new ArrayList<String>();
    if (settings.modelSource() != ModelSource.PUBLISHED) {
      departures.add(
          "The trim, g and B come from the "
              + (settings.modelSource() == ModelSource.NOMINAL
                  ? "nominal model"
                  : "model as corrected by the episode")
              + ", not from the actual plant.");
    }
    if (settings.modelSource() == ModelSource.IDENTIFIED) {
      departures.add("The corrected model's Riccati solution replaces the regression.");
    } else if (settings.regularize()) {
      departures.add(
          "The regression is centered on the trim, and regularized toward the corrected model.");
    }
    if (settings.stageAmplitudes().length > 1
        || settings.policyForm() == IpaSettings.PolicyForm.BEST) {
      departures.add("Candidates from the one episode are compared in simulation of the model.");
    }
    return departures;
  }

  @Override
  public Learner prepare(Problem problem, IpaSettings settings) {
    return new IpaLearner(problem, settings);
  }

  @Override
  public Optional<String> whyNotFromLog(IpaSettings settings) {
    return settings.modelSource() == ModelSource.PUBLISHED
        ? Optional.of(
            "the published form reads the actual plant's trim and g, which a log does not contain."
                + " Use the default preset, or set form=estimated.")
        : Optional.empty();
  }
}
