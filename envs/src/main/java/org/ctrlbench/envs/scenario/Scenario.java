package org.ctrlbench.envs.scenario;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.scenario.ScenarioResolver.IndexedValues;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// Everything that distinguishes the actual closed loop from the nominal, continuous-time one,
/// resolved against a task. It is immutable. Times are in seconds, other values in physical units,
/// and indices are those of the task's physical states and inputs.
///
/// ```
/// command → limits → input delay → lag → gain → + noise + disturbances → plant
/// plant → measurement delay → + noise → quantization → sensors → controller
/// ```
public final class Scenario {
  public static final Scenario NOMINAL = of(Map.of());

  /// The task's variables and the defaults that are derived from its nominal loop.
  ///
  /// @param suppliesSampleTime whether the sample time is the default one
  private record Context(
      Equations equations, ScenarioDefaults defaults, boolean suppliesSampleTime) {}

  private final Map<String, Double> parameters;
  private final ScenarioSpec spec;
  private final ScenarioSpec declaredSpec;
  private final long seed;
  private final @Nullable Context context;
  private final @Nullable DesignModel plantModel;
  private final IndexedValues values;

  private Scenario(
      Map<String, Double> parameters,
      ScenarioSpec spec,
      ScenarioSpec declaredSpec,
      long seed,
      @Nullable Context context,
      @Nullable DesignModel plantModel) {
    this.parameters = Collections.unmodifiableMap(new LinkedHashMap<>(parameters));
    this.spec = spec;
    this.declaredSpec = declaredSpec;
    this.seed = seed;
    this.context = context;
    this.plantModel = plantModel;
    this.values =
        context == null
            ? IndexedValues.NONE
            : ScenarioResolver.resolveValues(
                spec, context.equations(), context.defaults().inputHalfRanges());
  }

  /// Returns the ideal, continuous-time scenario with these parameter values.
  public static Scenario of(Map<String, Double> parameters) {
    return new Scenario(parameters, ScenarioSpec.EMPTY, ScenarioSpec.EMPTY, 0, null, null);
  }

  /// Resolves the task's `declared` keys with the `actual` ones; see `Task.resolveScenario`.
  ///
  /// @param plantModel the nominal model of the `plant` file, if the scenario has one
  /// @throws BadInputException if a name is unknown, or the scenario would take too many steps
  @Internal
  public static Scenario resolve(
      ScenarioSpec declared,
      ScenarioSpec actual,
      Equations equations,
      ScenarioDefaults defaults,
      @Nullable DesignModel plantModel) {
    ScenarioSpec spec = declared.withOverrides(actual).without(ScenarioSpec.IDEAL_KEY);
    ScenarioSpec designSpec =
        actual.isIdeal() ? ScenarioSpec.EMPTY : declared.without(ScenarioSpec.IDEAL_KEY);
    double[] inputHalfRanges = defaults.inputHalfRanges();
    IndexedValues values = ScenarioResolver.resolveValues(spec, equations, inputHalfRanges);
    // A controller that is designed for a declared delay is sampled, even if the plant has none.
    boolean needsSampleTime =
        ScenarioResolver.needsSampleTime(spec, values)
            || ScenarioResolver.needsSampleTime(
                designSpec,
                ScenarioResolver.resolveValues(
                    designSpec.without(ScenarioSpec.MEASURED), equations, inputHalfRanges));
    boolean usesDefault = needsSampleTime && spec.findNumber(ScenarioSpec.SAMPLE_TIME).isEmpty();
    if (usesDefault) {
      spec = spec.withValue(ScenarioSpec.SAMPLE_TIME, defaults.sampleTime());
    }
    ScenarioResolver.requireBoundedStepCount(spec, values, defaults.horizon());
    return new Scenario(
        Map.of(), spec, designSpec, 0, new Context(equations, defaults, usesDefault), plantModel);
  }

  /// Returns the plant parameters that differ from their nominal values, by name. With a `plant`
  /// file, they are parameters of that file.
  public Map<String, Double> parameters() {
    return parameters;
  }

  /// Returns the zero-order hold; empty if the controller acts continuously.
  public Optional<SamplingSpec> sampling() {
    return isSampled() ? Optional.of(new SamplingSpec(getSampleTime())) : Optional.empty();
  }

  /// Returns the keys that hold for the actual plant, declared or not, with any default sample time
  /// filled in.
  public ScenarioSpec getSpec() {
    return spec;
  }

  /// Returns what a method may design for: the declared keys, with the actual sample time, sensors
  /// and reset rule, which the user of a plant knows. It has no parameters and no `plant` file.
  public Scenario getDesignScenario() {
    ScenarioSpec designSpec = declaredSpec.without(ScenarioSpec.PLANT);
    for (String key :
        List.of(ScenarioSpec.SAMPLE_TIME, ScenarioSpec.MEASURED, ScenarioSpec.RESET)) {
      Object value = spec.toMap().get(key);
      designSpec = value == null ? designSpec.without(key) : designSpec.withValue(key, value);
    }
    return new Scenario(Map.of(), designSpec, designSpec, 0, context, null);
  }

  public Scenario withParameters(Map<String, Double> newParameters) {
    return new Scenario(newParameters, spec, declaredSpec, seed, context, plantModel);
  }

  /// Returns this scenario with a zero-order hold of `seconds`.
  public Scenario withSampleTime(double seconds) {
    return withSpec(
        spec.withValue(ScenarioSpec.SAMPLE_TIME, new SamplingSpec(seconds).periodSeconds()));
  }

  /// Returns this scenario with other random draws. The default seed is 0.
  public Scenario withSeed(long newSeed) {
    return new Scenario(parameters, spec, declaredSpec, newSeed, context, plantModel);
  }

  /// Returns this scenario without the [ScenarioSpec] `keys`. The sample time stays, also if it is
  /// the default one.
  ///
  /// @throws IllegalArgumentException if a key is `sample_time`, which other keys depend on
  public Scenario without(String... keys) {
    if (List.of(keys).contains(ScenarioSpec.SAMPLE_TIME)) {
      throw new IllegalArgumentException("sample_time cannot be removed from a resolved scenario");
    }
    return withSpec(spec.without(keys));
  }

  /// Returns this scenario without measurement noise and input noise.
  public Scenario withoutNoise() {
    return without(ScenarioSpec.MEASUREMENT_NOISE, ScenarioSpec.INPUT_NOISE);
  }

  private Scenario withSpec(ScenarioSpec newSpec) {
    DesignModel model = newSpec.findPlantFile().isPresent() ? plantModel : null;
    return new Scenario(parameters, newSpec, declaredSpec, seed, context, model);
  }

  public long getSeed() {
    return seed;
  }

  public boolean isSampled() {
    return getSampleTime() > 0;
  }

  /// Returns the sample time, or 0 if the controller acts continuously.
  public double getSampleTime() {
    return spec.findNumber(ScenarioSpec.SAMPLE_TIME).orElse(0);
  }

  /// Returns whether the sample time is the task's default, because no key states one.
  public boolean isSampleTimeDefault() {
    return context != null
        && context.suppliesSampleTime()
        && getSampleTime() == context.defaults().sampleTime();
  }

  public double getInputDelay() {
    return spec.findNumber(ScenarioSpec.INPUT_DELAY).orElse(0);
  }

  public double getMeasurementDelay() {
    return spec.findNumber(ScenarioSpec.MEASUREMENT_DELAY).orElse(0);
  }

  /// Returns the time constant of every input's first-order lag, or 0 if there is none.
  public double getActuatorTimeConstant() {
    return spec.findNumber(ScenarioSpec.ACTUATOR_TIME_CONSTANT).orElse(0);
  }

  public double getInputGain() {
    return spec.findNumber(ScenarioSpec.INPUT_GAIN).orElse(1);
  }

  /// Returns the standard deviation of each measurement of a state.
  public double getMeasurementNoise(int stateIndex) {
    return getEntry(values.measurementNoise(), stateIndex);
  }

  /// Returns the standard deviation of the noise on an input, which is held with each command.
  public double getInputNoise(int inputIndex) {
    return getEntry(values.inputNoise(), inputIndex);
  }

  /// Returns the unit of a fractional `input_noise`; 1 unless this was resolved against a task.
  @Internal
  public double getInputHalfRange(int inputIndex) {
    return context == null ? 1 : context.defaults().inputHalfRanges()[inputIndex];
  }

  /// Returns the resolution of a state's sensor, or 0 if it is unlimited.
  public double getQuantization(int stateIndex) {
    return getEntry(values.quantization(), stateIndex);
  }

  /// Returns whether the loop depends on random draws.
  public boolean hasNoise() {
    return Stream.of(values.measurementNoise(), values.inputNoise())
        .flatMapToDouble(Arrays::stream)
        .anyMatch(level -> level > 0);
  }

  public boolean hasQuantization() {
    return Arrays.stream(values.quantization()).anyMatch(resolution -> resolution > 0);
  }

  /// Returns the ascending indices of the states that have no sensor.
  public List<Integer> getUnmeasuredStates() {
    return values.unmeasuredStates();
  }

  public List<Disturbance> getDisturbances() {
    return values.disturbances();
  }

  public ResetRule getResetRule() {
    return "starts".equals(spec.toMap().get(ScenarioSpec.RESET)) ? ResetRule.STARTS : ResetRule.ANY;
  }

  /// Returns the task's starts in physical units; empty unless this was resolved against a task.
  @Internal
  public List<double[]> getStarts() {
    return context == null
        ? List.of()
        : context.defaults().starts().stream().map(double[]::clone).toList();
  }

  /// Returns the model of the `plant` file with its nominal parameters, if there is such a file.
  @Internal
  public Optional<DesignModel> findPlantModel() {
    return Optional.ofNullable(plantModel);
  }

  /// Returns the number of states that the `plant` file has beyond the task's.
  public int getFurtherStateCount() {
    return plantModel == null || context == null
        ? 0
        : plantModel.getFrame().getTrim().getStateCount() - context.equations().getStates().size();
  }

  private static double getEntry(double[] entries, int index) {
    return index < entries.length ? entries[index] : 0;
  }

  /// Compares two scenarios of the same task.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Scenario scenario
        && parameters.equals(scenario.parameters)
        && spec.equals(scenario.spec)
        && declaredSpec.equals(scenario.declaredSpec)
        && isSampleTimeDefault() == scenario.isSampleTimeDefault()
        && seed == scenario.seed;
  }

  @Override
  public int hashCode() {
    return Objects.hash(parameters, spec, declaredSpec, seed);
  }

  @Override
  public String toString() {
    return "Scenario[parameters=%s, keys={%s}, seed=%d]".formatted(parameters, spec, seed);
  }
}
