package org.ctrlbench.models.run;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Preset;

/// An immutable description of a training run: `Request.of("ipa").withActual("nu",
/// 0.75).withSetting("iterations=20")`.
///
/// @param settings overrides, each of the form `key=value` with a TOML value
/// @param actual the parameters in which the actual plant differs from the nominal model
/// @param scenario the keys that hold for the actual plant only, and override the task's own
/// @param budget the limits on the use of the actual plant
/// @param initialState the physical state at which the first episode starts
public record Request(
    String method,
    Preset preset,
    List<String> settings,
    Map<String, Double> actual,
    ScenarioSpec scenario,
    Budget budget,
    Device device,
    Optional<double[]> initialState,
    long seed,
    int threadCount) {
  /// Copies the collections and the initial state.
  public Request {
    settings = List.copyOf(settings);
    actual = Collections.unmodifiableMap(new TreeMap<>(actual));
    initialState = initialState.map(double[]::clone);
  }

  /// Returns a copy of the initial state, if there is one.
  @Override
  public Optional<double[]> initialState() {
    return initialState.map(double[]::clone);
  }

  /// Returns the plant on which the method is trained and evaluated.
  public PlantSpec getPlant() {
    return new PlantSpec(actual, scenario);
  }

  /// Requests `method` with the default preset, the nominal plant in the task's scenario, no
  /// budget, seed 0 and one thread per processor.
  public static Request of(String method) {
    return new Request(
        method,
        Preset.DEFAULT,
        List.of(),
        Map.of(),
        ScenarioSpec.EMPTY,
        Budget.UNLIMITED,
        Device.AUTO,
        Optional.empty(),
        0,
        Runtime.getRuntime().availableProcessors());
  }

  /// Selects the preset.
  public Request withPreset(Preset newPreset) {
    return new Request(
        method,
        newPreset,
        settings,
        actual,
        scenario,
        budget,
        device,
        initialState,
        seed,
        threadCount);
  }

  /// Adds an override, such as `"iterations=20"`.
  public Request withSetting(String assignment) {
    return withSettings(List.of(assignment));
  }

  /// Adds overrides. A later one takes precedence.
  public Request withSettings(List<String> assignments) {
    List<String> newSettings = Stream.concat(settings.stream(), assignments.stream()).toList();
    return new Request(
        method,
        preset,
        newSettings,
        actual,
        scenario,
        budget,
        device,
        initialState,
        seed,
        threadCount);
  }

  /// Sets a parameter of the actual plant.
  public Request withActual(String parameter, double value) {
    var newActual = new TreeMap<>(actual);
    newActual.put(parameter, value);
    return withPlant(new PlantSpec(newActual, scenario));
  }

  /// Replaces the actual-only scenario.
  public Request withScenario(ScenarioSpec newScenario) {
    return withPlant(new PlantSpec(actual, newScenario));
  }

  /// Replaces the actual parameters and the actual-only scenario.
  public Request withPlant(PlantSpec plant) {
    return new Request(
        method,
        preset,
        settings,
        plant.actual(),
        plant.scenario(),
        budget,
        device,
        initialState,
        seed,
        threadCount);
  }

  /// Replaces the budget.
  public Request withBudget(Budget newBudget) {
    return new Request(
        method,
        preset,
        settings,
        actual,
        scenario,
        newBudget,
        device,
        initialState,
        seed,
        threadCount);
  }

  /// Selects the device on which a network is trained.
  public Request withDevice(Device newDevice) {
    return new Request(
        method,
        preset,
        settings,
        actual,
        scenario,
        budget,
        newDevice,
        initialState,
        seed,
        threadCount);
  }

  /// Sets the physical state at which the first episode starts.
  public Request withInitialState(double... x) {
    return new Request(
        method,
        preset,
        settings,
        actual,
        scenario,
        budget,
        device,
        Optional.of(x),
        seed,
        threadCount);
  }

  /// Sets the seed of every random stream, including that of the plant's noise.
  public Request withSeed(long newSeed) {
    return new Request(
        method,
        preset,
        settings,
        actual,
        scenario,
        budget,
        device,
        initialState,
        newSeed,
        threadCount);
  }

  /// Sets the number of threads, which does not affect the result.
  public Request withThreadCount(int count) {
    return new Request(
        method, preset, settings, actual, scenario, budget, device, initialState, seed, count);
  }
}
