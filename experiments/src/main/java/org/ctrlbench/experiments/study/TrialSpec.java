package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// One trial of a study. The components from `scenario` on are absent in format version 1.
///
/// @param baseLabel the label of the method entry, without the swept settings
/// @param sweptSettings this trial's values of the swept settings, each as `key=value`
/// @param settings all overrides, including the swept ones
/// @param actual the parameters in which the training plant differs from the nominal model
/// @param initialState the physical state at which the first episode starts, or null for the
///   method's default
/// @param model a saved model to score instead of training, or null
/// @param scenario the actual-only scenario of the training plant
/// @param test the plant on which the controller is scored; null for the training plant
/// @param learner the name of the external learner that trains, which equals `method`; or null
public record TrialSpec(
    String task,
    String method,
    @JsonProperty("family") String baseLabel,
    @JsonProperty("swept") List<String> sweptSettings,
    Preset preset,
    List<String> settings,
    Map<String, Double> actual,
    @JsonProperty("from") double @Nullable [] initialState,
    long seed,
    @Nullable String model,
    ScenarioSpec scenario,
    Budget budget,
    Device device,
    @Nullable PlantSpec test,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String learner) {
  /// Identifies the trials that have the same task and settings.
  public record TrialGroupKey(String task, String label) {}

  public TrialSpec {
    initialState = initialState == null ? null : initialState.clone();
    scenario = Objects.requireNonNullElse(scenario, ScenarioSpec.EMPTY);
    budget = Objects.requireNonNullElse(budget, Budget.UNLIMITED);
    device = Objects.requireNonNullElse(device, Device.AUTO);
  }

  /// Creates the trial for `request`, labeled with the method's name.
  public static TrialSpec of(String task, Request request) {
    return create(task, request.method(), List.of(), request, null, null, null);
  }

  /// Creates the trial that scores the external controller `name`.
  @Internal
  public static TrialSpec ofExternalController(String task, String name, PlantSpec plant) {
    return create(
        task,
        name,
        List.of(),
        Request.of(ExternalController.METHOD).withPlant(plant),
        null,
        null,
        null);
  }

  /// Creates the trial of the external learner whose name is the method of `request`.
  @Internal
  public static TrialSpec ofLearner(String task, Request request) {
    return create(task, request.method(), List.of(), request, null, null, request.method());
  }

  static TrialSpec create(
      String task,
      String baseLabel,
      List<String> sweptSettings,
      Request request,
      @Nullable String model,
      @Nullable PlantSpec test,
      @Nullable String learner) {
    return new TrialSpec(
        task,
        request.method(),
        baseLabel,
        sweptSettings,
        request.preset(),
        request.settings(),
        request.actual(),
        request.initialState().orElse(null),
        request.seed(),
        model,
        request.scenario(),
        request.budget(),
        request.device(),
        test,
        learner);
  }

  /// Returns a copy of the initial state.
  @Override
  @JsonProperty("from")
  public double @Nullable [] initialState() {
    return initialState == null ? null : initialState.clone();
  }

  /// Returns whether this trial scores an external controller or learner, which has no model file.
  public boolean isExternal() {
    return learner != null || method.equals(ExternalController.METHOD);
  }

  /// Returns the name in tables. Trials with equal label, task, plants and budget are repetitions.
  public String getLabel() {
    return sweptSettings.isEmpty() ? baseLabel : baseLabel + " " + String.join(" ", sweptSettings);
  }

  public TrialGroupKey getGroupKey() {
    return new TrialGroupKey(task, getLabel());
  }

  public PlantSpec getTrainingPlant() {
    return new PlantSpec(actual, scenario);
  }

  public PlantSpec getScoredPlant() {
    return test != null ? test : getTrainingPlant();
  }

  public TrialConditions getConditions() {
    return new TrialConditions(
        task, getScoredPlant(), test == null ? null : getTrainingPlant(), budget);
  }

  /// Returns this trial with the training request that `edit` makes of its own.
  public TrialSpec withRequest(UnaryOperator<Request> edit) {
    return create(
        task, baseLabel, sweptSettings, edit.apply(createRequest(1)), model, test, learner);
  }

  /// Returns this trial with additional swept settings, which become part of its label.
  public TrialSpec withSweptSettings(List<String> assignments) {
    return create(
        task,
        baseLabel,
        Stream.concat(sweptSettings.stream(), assignments.stream()).toList(),
        createRequest(1).withSettings(assignments),
        model,
        test,
        learner);
  }

  /// Returns the trial that scores this trial's controller on `testPlant`; for null, the trial that
  /// trains it.
  public TrialSpec withTest(@Nullable PlantSpec testPlant) {
    return create(task, baseLabel, sweptSettings, createRequest(1), model, testPlant, learner);
  }

  /// Returns this trial, followed by one trial for each other plant that `tests` make of its own.
  public List<TrialSpec> expandTests(List<TestSpec> tests) {
    PlantSpec trainingPlant = getTrainingPlant();
    Stream<TrialSpec> testTrials =
        tests.stream()
            .map(testSpec -> testSpec.applyTo(trainingPlant))
            .distinct()
            .filter(plant -> !plant.equals(trainingPlant))
            .map(this::withTest);
    return Stream.concat(Stream.of(this), testTrials).toList();
  }

  public Request createRequest(int threadCount) {
    return new Request(
        method,
        preset,
        settings,
        actual,
        scenario,
        budget,
        device,
        Optional.ofNullable(initialState()),
        seed,
        threadCount);
  }

  TrialSpec withoutModel() {
    return create(task, baseLabel, sweptSettings, createRequest(1), null, test, learner);
  }
}
