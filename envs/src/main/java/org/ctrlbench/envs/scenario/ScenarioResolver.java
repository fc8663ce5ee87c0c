package org.ctrlbench.envs.scenario;

import static org.ctrlbench.envs.scenario.ScenarioSpec.ACTUATOR_TIME_CONSTANT;
import static org.ctrlbench.envs.scenario.ScenarioSpec.DISTURBANCES;
import static org.ctrlbench.envs.scenario.ScenarioSpec.INPUT_DELAY;
import static org.ctrlbench.envs.scenario.ScenarioSpec.INPUT_NOISE;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASURED;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASUREMENT_DELAY;
import static org.ctrlbench.envs.scenario.ScenarioSpec.MEASUREMENT_NOISE;
import static org.ctrlbench.envs.scenario.ScenarioSpec.QUANTIZATION;
import static org.ctrlbench.envs.scenario.ScenarioSpec.SAMPLE_TIME;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.numerics.Internal;

/// Resolves the names and fractions of a [ScenarioSpec] against a task's variables, and rejects a
/// scenario that would take too many steps.
@Internal
public final class ScenarioResolver {
  /// The most sample periods, or periods of a sine, in one horizon.
  private static final double MAX_STEP_COUNT = 1e6;

  /// A solver takes about this many steps in each period of a sine.
  private static final double STEPS_PER_SINE_PERIOD = 10;

  private static final double MAX_HORIZON_COUNT = 1000;

  /// The pole of a shorter lag would hide the loop's own poles in its rounding error.
  private static final double MIN_LAG_HORIZON_FRACTION = 1e-9;

  private static final double MAX_DELAY_SAMPLE_COUNT = 10_000;

  /// The values of a scenario by index, in physical units. An empty array means all zeros.
  record IndexedValues(
      double[] measurementNoise,
      double[] inputNoise,
      double[] quantization,
      List<Integer> unmeasuredStates,
      List<Disturbance> disturbances) {
    static final IndexedValues NONE =
        new IndexedValues(new double[0], new double[0], new double[0], List.of(), List.of());
  }

  private ScenarioResolver() {}

  /// Rejects any state or input of `spec` that `equations` lack.
  public static void requireKnownNames(ScenarioSpec spec, Equations equations) {
    resolveValues(spec, equations, new double[equations.getInputs().size()]);
  }

  static IndexedValues resolveValues(
      ScenarioSpec spec, Equations equations, double[] inputHalfRanges) {
    List<String> states = equations.getStateNames();
    List<String> inputs = equations.getInputNames();
    double[] halfRanges =
        equations.getStates().stream().mapToDouble(s -> s.range().getHalfWidth()).toArray();
    var unmeasured = new ArrayList<Integer>();
    if (spec.toMap().get(MEASURED) instanceof List<?> names) {
      names.forEach(name -> findIndex(spec, MEASURED + "." + name, "state", name, states));
      states.stream()
          .filter(s -> !names.contains(s))
          .forEach(s -> unmeasured.add(states.indexOf(s)));
    }
    return new IndexedValues(
        resolveLevels(spec, MEASUREMENT_NOISE, "state", states, halfRanges),
        resolveLevels(spec, INPUT_NOISE, "input", inputs, inputHalfRanges),
        resolveLevels(spec, QUANTIZATION, "state", states, halfRanges),
        List.copyOf(unmeasured),
        resolveDisturbances(spec, inputs));
  }

  static boolean needsSampleTime(ScenarioSpec spec, IndexedValues values) {
    return spec.findNumber(INPUT_DELAY).orElse(0) > 0
        || spec.findNumber(MEASUREMENT_DELAY).orElse(0) > 0
        || !values.unmeasuredStates().isEmpty()
        || Stream.of(values.measurementNoise(), values.inputNoise(), values.quantization())
            .flatMapToDouble(Arrays::stream)
            .anyMatch(level -> level > 0);
  }

  static void requireBoundedStepCount(ScenarioSpec spec, IndexedValues values, double horizon) {
    for (String key :
        List.of(SAMPLE_TIME, INPUT_DELAY, MEASUREMENT_DELAY, ACTUATOR_TIME_CONSTANT)) {
      double seconds = spec.findNumber(key).orElse(0);
      if (seconds > MAX_HORIZON_COUNT * horizon) {
        throw new BadInputException(
                ScenarioError.SCENARIO_TIME_TOO_LONG, seconds, MAX_HORIZON_COUNT, horizon)
            .withLocations(spec.getLocations(key));
      }
    }
    double lag = spec.findNumber(ACTUATOR_TIME_CONSTANT).orElse(0);
    if (lag > 0 && lag < MIN_LAG_HORIZON_FRACTION * horizon) {
      throw new BadInputException(
              ScenarioError.LAG_TOO_SHORT, lag, horizon, MIN_LAG_HORIZON_FRACTION * horizon)
          .withLocations(spec.getLocations(ACTUATOR_TIME_CONSTANT));
    }
    spec.findNumber(SAMPLE_TIME)
        .ifPresent(sampleTime -> {
          requireStepCount(spec, SAMPLE_TIME, sampleTime, 1, horizon);
          requireDelayLength(spec, INPUT_DELAY, sampleTime);
          requireDelayLength(spec, MEASUREMENT_DELAY, sampleTime);
        });
    for (int k = 0; k < values.disturbances().size(); k++) {
      Disturbance disturbance = values.disturbances().get(k);
      if (disturbance.start() > MAX_HORIZON_COUNT * horizon) {
        throw new BadInputException(
                ScenarioError.SCENARIO_TIME_TOO_LONG,
                disturbance.start(),
                MAX_HORIZON_COUNT,
                horizon)
            .withLocations(spec.getLocations(DISTURBANCES + "." + k));
      }
      double duration = disturbance.end() - disturbance.start();
      if (disturbance.period() > 0
          && duration / disturbance.period() * STEPS_PER_SINE_PERIOD > MAX_STEP_COUNT) {
        requireStepCount(
            spec, DISTURBANCES + "." + k, disturbance.period(), STEPS_PER_SINE_PERIOD, horizon);
      }
    }
  }

  private static void requireStepCount(
      ScenarioSpec spec, String key, double period, double stepsPerPeriod, double horizon) {
    double minPeriod = stepsPerPeriod * horizon / MAX_STEP_COUNT;
    if (period < minPeriod * (1 - 1e-9)) {
      throw new BadInputException(
              ScenarioError.TOO_MANY_SCENARIO_STEPS,
              period,
              stepsPerPeriod * horizon / period,
              horizon,
              MAX_STEP_COUNT,
              minPeriod)
          .withLocations(spec.getLocations(key));
    }
  }

  private static void requireDelayLength(ScenarioSpec spec, String key, double sampleTime) {
    double delay = spec.findNumber(key).orElse(0);
    if (delay > MAX_DELAY_SAMPLE_COUNT * sampleTime) {
      throw new BadInputException(
              ScenarioError.DELAY_TOO_MANY_SAMPLES,
              delay,
              delay / sampleTime,
              sampleTime,
              MAX_DELAY_SAMPLE_COUNT)
          .withLocations(spec.getLocations(key));
    }
  }

  /// One number is a fraction of each half-range; a table has physical values by name.
  private static double[] resolveLevels(
      ScenarioSpec spec, String key, String kind, List<String> names, double[] halfRanges) {
    double fraction = spec.findNumber(key).orElse(0);
    double[] levels = Arrays.stream(halfRanges).map(halfRange -> fraction * halfRange).toArray();
    if (spec.toMap().get(key) instanceof Map<?, ?> table) {
      table.forEach((name, level) ->
          levels[findIndex(spec, key + "." + name, kind, name, names)] = (Double) level);
    }
    return levels;
  }

  private static List<Disturbance> resolveDisturbances(ScenarioSpec spec, List<String> inputs) {
    var disturbances = new ArrayList<Disturbance>();
    if (spec.toMap().get(DISTURBANCES) instanceof List<?> items) {
      for (Object item : items) {
        var fields = (Map<?, ?>) item;
        String key = DISTURBANCES + "." + disturbances.size();
        double start = getNumber(fields, "start", 0);
        double duration = getNumber(fields, "duration", Double.POSITIVE_INFINITY);
        disturbances.add(
            new Disturbance(
                findIndex(spec, key, "input", String.valueOf(fields.get("input")), inputs),
                getNumber(fields, "amplitude", 0),
                start,
                start + duration,
                "sine".equals(fields.get("shape")) ? getNumber(fields, "period", duration) : 0));
      }
    }
    return List.copyOf(disturbances);
  }

  private static double getNumber(Map<?, ?> fields, String name, double defaultValue) {
    return fields.get(name) instanceof Double number ? number : defaultValue;
  }

  private static int findIndex(
      ScenarioSpec spec, String key, String kind, Object name, List<String> names) {
    int index = names.indexOf(name.toString());
    if (index < 0) {
      throw NameSuggester.createUnknownNameError(kind, name.toString(), names)
          .withLocations(spec.getLocations(key));
    }
    return index;
  }
}
