package org.ctrlbench.models.planning;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.models.method.DefaultSelection;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;

/// Turns a method that plans on a model into `NAME-id`, which identifies that model from the plant
/// or from logs. It has the planner's settings.
public abstract class IdentifyAndPlanMethod<S extends Record> implements Method<S> {
  /// Prepares the planner for an identified model.
  @FunctionalInterface
  protected interface PlannerFactory<S> {
    /// Returns the learner that plans on `problem`.
    ///
    /// @param previousLaw the result on a model that is close to that of `problem`, if there is one
    Learner preparePlanner(Problem problem, S settings, Optional<Law> previousLaw);
  }

  private final Method<S> planner;

  /// @param planner a method that reads the model and never uses the environment
  protected IdentifyAndPlanMethod(Method<S> planner) {
    this.planner = planner;
  }

  /// Returns the relative change in the current policy's cost, between the model on which it was
  /// planned and a newer one, up to which it is kept and only moved to the new trim. It is 0 for a
  /// planner that is fast.
  protected double getReplanningThreshold() {
    return 0;
  }

  /// Creates the function that prepares the planner in each round. The arguments are those of the
  /// run, with the nominal `problem`.
  protected PlannerFactory<S> createPlannerFactory(Problem problem, S settings, Device device) {
    return (identified, roundSettings, _) -> planner.prepare(identified, roundSettings, device);
  }

  @Override
  public String name() {
    return planner.name() + "-id";
  }

  @Override
  public Optional<String> getBaseMethodName() {
    return Optional.of(planner.name());
  }

  @Override
  public DefaultSelection getDefaultSelection() {
    return DefaultSelection.NEVER;
  }

  @Override
  public Class<S> settingsType() {
    return planner.settingsType();
  }

  @Override
  public S defaults(Problem problem, Preset preset) {
    return planner.defaults(problem, preset);
  }

  @Override
  public boolean paperNeedsTaskSettings() {
    return planner.paperNeedsTaskSettings();
  }

  @Override
  public Knowledge knowledge(S settings) {
    return Knowledge.MODEL;
  }

  @Override
  public List<String> departures(S settings) {
    var departures = new ArrayList<>(planner.departures(settings));
    departures.addFirst("It plans on a model that is identified from the plant's data.");
    return departures;
  }

  @Override
  public Optional<String> getBackendName(Problem problem, S settings, Device device) {
    return planner.getBackendName(problem, settings, device);
  }

  @Override
  public Optional<String> whyNotFromLog(S settings) {
    return Optional.empty();
  }

  @Override
  public Learner prepare(Problem problem, S settings) {
    return prepare(problem, settings, Device.AUTO);
  }

  @Override
  public Learner prepare(Problem problem, S settings, Device device) {
    // Reports settings that do not fit the task before any plant data are used.
    planner.prepare(problem, settings, device);
    PlannerFactory<S> factory = createPlannerFactory(problem, settings, device);
    S nominalDefaults = planner.defaults(problem, Preset.DEFAULT);
    ModelPlanner modelPlanner =
        (identified, previousLaw) -> {
          S merged =
              SettingsMerger.mergeSettings(
                  settingsType(),
                  settings,
                  nominalDefaults,
                  planner.defaults(identified, Preset.DEFAULT));
          return factory.preparePlanner(identified, merged, previousLaw);
        };
    return context -> {
      var run = new IdentifyAndPlanRun(problem, modelPlanner, getReplanningThreshold(), context);
      return context.loggedDataset().map(run::planFromLogs).orElseGet(run::runRounds);
    };
  }
}
