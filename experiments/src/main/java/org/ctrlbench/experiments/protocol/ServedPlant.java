package org.ctrlbench.experiments.protocol;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.step.StepPlant;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;

/// A metered plant with what a reinforcement-learning environment adds to it: the episode length,
/// the distribution of initial states, and the description of its spaces.
public final class ServedPlant {
  /// What a client may know of the task without reading its equations.
  ///
  /// @param episodeSteps the number of steps after which an episode is truncated
  public record TaskDescription(
      String name,
      List<Variable> observations,
      List<Variable> actions,
      double sampleTime,
      long episodeSteps) {}

  /// One entry of an observation or an action, with its nominal trim and its finite range.
  public record Variable(
      String name, String unit, double trim, double low, double high, boolean isAngle) {}

  private final Task task;
  private final StepPlant stepPlant;
  private final BudgetMeter meter;
  private final TaskDescription description;

  /// Empty if the plant may start anywhere.
  private final List<double[]> allowedStarts;

  /// The smallest box that contains the task's starts.
  private final List<DoubleSummaryStatistics> startBounds;

  /// Prepares `plant`, at the task's default sample time if its scenario has none.
  ///
  /// @param seed selects the noise, together with each episode's own seed
  public ServedPlant(Trainer trainer, PlantSpec plant, Budget budget, long seed) {
    task = trainer.getTask();
    Scales scales = trainer.getProblem().scales();
    Scenario scenario = resolveSampledScenario(trainer, plant).withSeed(seed);
    meter = new BudgetMeter(budget);
    stepPlant = new StepPlant(task, scenario, meter);
    List<double[]> starts = scales.initialStates();
    allowedStarts = stepPlant.getSpec().allowedStarts().isEmpty() ? List.of() : starts;
    startBounds =
        IntStream.range(0, starts.getFirst().length)
            .mapToObj(i -> starts.stream().mapToDouble(x -> x[i]).summaryStatistics())
            .toList();
    description =
        new TaskDescription(
            task.name(),
            describeObservations(trainer, stepPlant.getObservationNames()),
            describeActions(task, scales),
            scenario.getSampleTime(),
            stepPlant.getSpec().countSamples(scales.horizon()));
  }

  /// Resolves the scenario of `plant`, with the task's default sample time if it has none.
  public static Scenario resolveSampledScenario(Trainer trainer, PlantSpec plant) {
    Scenario scenario = trainer.resolveScenario(plant);
    if (scenario.isSampled()) {
      return scenario;
    }
    double sampleTime = Scenarios.getDefaultSampleTime(trainer.getProblem().scales());
    return trainer.resolveScenario(
        new PlantSpec(plant.actual(), plant.scenario().with(ScenarioSpec.SAMPLE_TIME, sampleTime)));
  }

  public TaskDescription getDescription() {
    return description;
  }

  public BudgetMeter getMeter() {
    return meter;
  }

  StepPlant getStepPlant() {
    return stepPlant;
  }

  /// Rejects a state of the wrong length, and one that the reset rule does not allow.
  void checkInitialState(double[] state) {
    task.requireState(state);
    stepPlant.getSpec().findStartIndex(state);
  }

  /// Samples the box of the task's starts uniformly, or selects one of them if the reset rule
  /// allows no other state.
  double[] sampleInitialState(SplittableRandom random) {
    if (!allowedStarts.isEmpty()) {
      return allowedStarts.get(random.nextInt(allowedStarts.size()));
    }
    return startBounds.stream()
        .mapToDouble(
            bounds -> bounds.getMin() + random.nextDouble() * (bounds.getMax() - bounds.getMin()))
        .toArray();
  }

  private static List<Variable> describeObservations(Trainer trainer, List<String> names) {
    Task task = trainer.getTask();
    List<StateVariable> states = task.equations().getStates();
    var variables = new ArrayList<Variable>();
    for (int i = 0; i < states.size(); i++) {
      StateVariable state = states.get(i);
      if (names.contains(state.name())) {
        Range range = state.range();
        double trim = task.frame().getTrim().x()[i];
        variables.add(
            new Variable(
                state.name(), state.unit(), trim, range.low(), range.high(), state.angle()));
      }
    }
    List<IntegralState> integrators = task.getCoordinates().integrators();
    int[] designIndices =
        IntStream.concat(
                integrators.stream().mapToInt(IntegralState::index),
                integrators.stream()
                    .filter(integrator -> integrator.prefilterRate() > 0)
                    .mapToInt(IntegralState::outputIndex))
            .toArray();
    double[] halfRanges = trainer.getProblem().scales().region().getHalfRanges();
    for (int index : designIndices) {
      String name = names.get(variables.size());
      variables.add(new Variable(name, "", 0, -halfRanges[index], halfRanges[index], false));
    }
    return List.copyOf(variables);
  }

  /// A bound is the input's limit, or else that of its range, or else its typical magnitude from
  /// the trim.
  private static List<Variable> describeActions(Task task, Scales scales) {
    double[] halfRanges = Scenarios.getInputHalfRanges(task, scales);
    var variables = new ArrayList<Variable>();
    for (InputVariable input : task.equations().getInputs()) {
      double trim = task.frame().getTrim().u()[variables.size()];
      double halfRange = halfRanges[variables.size()];
      double low = findFinite(input.limit().low(), input.range().low(), trim - halfRange);
      double high = findFinite(input.limit().high(), input.range().high(), trim + halfRange);
      variables.add(new Variable(input.name(), input.unit(), trim, low, high, false));
    }
    return List.copyOf(variables);
  }

  private static double findFinite(double... values) {
    return Arrays.stream(values).filter(Double::isFinite).findFirst().orElseThrow();
  }
}
