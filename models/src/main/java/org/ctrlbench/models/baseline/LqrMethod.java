package org.ctrlbench.models.baseline;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// The baseline method: LQR of the nominal linearization. It uses no plant data.
public final class LqrMethod implements Method<LqrMethod.Settings> {
  /// The settings of `lqr`.
  ///
  /// @param decentralized whether each control loop is designed on its own diagonal blocks
  public record Settings(@JsonProperty("decentralised") boolean decentralized) {}

  @Override
  public String name() {
    return "lqr";
  }

  @Override
  public String summary() {
    return "Linear-quadratic regulator of the nominal linearization; the baseline";
  }

  @Override
  public int rank() {
    return 0;
  }

  @Override
  public Class<Settings> settingsType() {
    return Settings.class;
  }

  @Override
  public Settings defaults(Problem problem, Preset preset) {
    return new Settings(true);
  }

  @Override
  public boolean paperNeedsTaskSettings() {
    return false;
  }

  @Override
  public Knowledge knowledge(Settings settings) {
    return Knowledge.MODEL;
  }

  @Override
  public Learner prepare(Problem problem, Settings settings) {
    return context -> {
      var linearization = problem.model().linearize();
      Lqr lqr =
          settings.decentralized()
              ? Lqr.solveDecentralized(linearization, problem.cost())
              : Lqr.solveCentralized(linearization, problem.cost());
      return new Learned(new Policy(problem.frame(), new LinearLaw(lqr.K())), 0, lqr, "");
    };
  }

  @Override
  public Optional<String> whyNotFromLog(LqrMethod.Settings settings) {
    return Optional.of(
        "it uses only the nominal model. For LQR of the model identified from a log, use ipa with form=identified.");
  }
}
