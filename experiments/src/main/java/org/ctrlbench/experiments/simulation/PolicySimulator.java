package org.ctrlbench.experiments.simulation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.simulation.PolicyMeasurements.CostMap;
import org.ctrlbench.experiments.simulation.PolicyMeasurements.InputExtremes;
import org.ctrlbench.experiments.simulation.PolicyMeasurements.RandomStarts;
import org.ctrlbench.experiments.simulation.PolicyMeasurements.StepResponse;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.StepMetrics;
import org.ctrlbench.models.score.Trajectory;
import org.jspecify.annotations.Nullable;

/// Runs the simulations of a study's measurements on one plant.
///
/// @param evaluator that of `plant`
/// @param initialStates the physical states from which the study scores
public record PolicySimulator(
    Trainer trainer, PlantSpec plant, Evaluator evaluator, List<double[]> initialStates) {
  private static final int RANGE_INTERVAL_COUNT = 100;
  private static final int STEP_INTERVAL_COUNT = 2000;

  /// The metrics of a step use every sample, and its figure every eighth.
  private static final int PLOT_DECIMATION = 8;

  /// Runs every measurement of `spec` that applies to `label`.
  public PolicyMeasurements measurePolicy(Policy policy, String label, MeasurementSpec spec) {
    MeasurementSpec.CostMapSpec costMap = spec.costMap();
    MeasurementSpec.MonteCarloSpec monteCarlo = spec.monteCarlo();
    var steps = new TreeMap<Integer, StepResponse>();
    for (int index = 0; index < spec.stepResponses().size(); index++) {
      MeasurementSpec.StepResponseSpec step = spec.stepResponses().get(index);
      if (isSelected(label, step.labels())) {
        steps.put(index, measureStep(policy, step));
      }
    }
    return new PolicyMeasurements(
        measureInputRanges(policy),
        costMap != null && isSelected(label, costMap.labels())
            ? measureCostMap(policy, createGrid(costMap))
            : null,
        monteCarlo == null ? null : measureRandomStarts(policy, monteCarlo),
        steps);
  }

  /// Returns the indices of the inputs that have a nominal range.
  public List<Integer> findRangedInputs() {
    List<InputVariable> inputs = trainer.getTask().equations().getInputs();
    return IntStream.range(0, inputs.size())
        .filter(j -> inputs.get(j).range().hasFiniteBound())
        .boxed()
        .toList();
  }

  /// Samples at t = T (k / N)³, which is dense near t = 0, where inputs peak.
  public List<InputExtremes> measureInputRanges(Policy policy) {
    List<Integer> inputIndices = findRangedInputs();
    if (inputIndices.isEmpty()) {
      return List.of();
    }
    double horizon = trainer.getProblem().scales().horizon();
    double[] times =
        IntStream.rangeClosed(0, RANGE_INTERVAL_COUNT)
            .mapToDouble(k -> horizon * Math.pow(k / (double) RANGE_INTERVAL_COUNT, 3))
            .toArray();
    List<Trajectory> trajectories =
        evaluator.simulateTrajectories(policy, initialStates, new double[0], times);
    return inputIndices.stream().map(index -> findExtremes(trajectories, index)).toList();
  }

  public StateGrid createGrid(MeasurementSpec.CostMapSpec spec) {
    return StateGrid.of(trainer.getTask(), initialStates, spec.pointsPerAxis());
  }

  public CostMap measureCostMap(Policy policy, StateGrid grid) {
    return new CostMap(
        toList(evaluator.estimateScore(policy, grid.points()).getCostsOrNaN()),
        toList(grid.evaluateAtPoints(x -> policy.estimateValue(x).orElse(Double.NaN))));
  }

  public RandomStarts measureRandomStarts(Policy policy, MeasurementSpec.MonteCarloSpec spec) {
    List<double[]> states = spec.sampleInitialStates(trainer.getTask());
    double[] costs = evaluator.estimateScore(policy, states).getCostsOrNaN();
    return new RandomStarts(
        Arrays.stream(costs).filter(Double::isFinite).boxed().toList(),
        countSuccesses(
            trainer.getTask(),
            evaluator,
            getTrimState(),
            policy,
            states,
            spec.getSuccessCriteria()));
  }

  /// Returns, for each of `criteria`, the number of the physical `states` from which it is met.
  ///
  /// @param trimState that of the plant of `evaluator`
  public static List<Integer> countSuccesses(
      Task task,
      Evaluator evaluator,
      double[] trimState,
      Policy policy,
      List<double[]> states,
      List<MeasurementSpec.SuccessCriterion> criteria) {
    double[] times =
        criteria.stream()
            .mapToDouble(MeasurementSpec.SuccessCriterion::timeSeconds)
            .distinct()
            .sorted()
            .toArray();
    List<Trajectory> trajectories =
        criteria.isEmpty() ? List.of() : evaluator.estimateTrajectories(policy, states, times);
    var successCounts = new ArrayList<Integer>();
    for (MeasurementSpec.SuccessCriterion criterion : criteria) {
      int sampleIndex = Arrays.binarySearch(times, criterion.timeSeconds());
      // A diverged trajectory has no samples after its termination time.
      successCounts.add(
          (int)
              trajectories.stream()
                  .map(Trajectory::states)
                  .filter(samples ->
                      sampleIndex < samples.size()
                          && meetsCriterion(task, criterion, samples.get(sampleIndex), trimState))
                  .count());
    }
    return successCounts;
  }

  /// Returns the value at which the output of `spec` should come to rest.
  public double computeStepTarget(MeasurementSpec.StepResponseSpec spec) {
    return getTrimState()[getOutputIndex(spec)] + Objects.requireNonNullElse(spec.command(), 0.0);
  }

  public StepResponse measureStep(Policy policy, MeasurementSpec.StepResponseSpec spec) {
    Task task = trainer.getTask();
    Coordinates coordinates = task.getCoordinates();
    int outputIndex = getOutputIndex(spec);
    double stepSize = Objects.requireNonNullElse(spec.command(), 0.0);
    double[] initialState = Objects.requireNonNullElse(spec.from(), task.frame().getTrim().x());
    // Each integrator's command is in design units: Sx times the physical step.
    double[] commands =
        coordinates.integrators().stream()
            .mapToDouble(
                integrator -> coordinates.Sx()[integrator.outputIndex()][outputIndex] * stepSize)
            .toArray();
    double[] times =
        IntStream.rangeClosed(0, STEP_INTERVAL_COUNT)
            .mapToDouble(k -> spec.durationSeconds() * k / STEP_INTERVAL_COUNT)
            .toArray();
    Trajectory trajectory =
        evaluator.simulateTrajectories(policy, List.of(initialState), commands, times).getFirst();
    double[] y = trajectory.states().stream().mapToDouble(x -> x[outputIndex]).toArray();
    double target = computeStepTarget(spec);
    // For an angle, the metrics use the value of target + 2πk that is nearest the final output.
    double nearestTarget =
        task.equations().getStates().get(outputIndex).angle() && y.length > 0
            ? y[y.length - 1] - Math.IEEEremainder(y[y.length - 1] - target, Math.TAU)
            : target;
    return new StepResponse(
        StepMetrics.of(times, y, nearestTarget),
        decimateSamples(Arrays.copyOf(times, y.length)),
        decimateSamples(y));
  }

  private int getOutputIndex(MeasurementSpec.StepResponseSpec spec) {
    return trainer.getTask().equations().getStateNames().indexOf(spec.output());
  }

  private double[] getTrimState() {
    return trainer
        .getTask()
        .createActualModel(trainer.resolveScenario(plant))
        .getFrame()
        .getTrim()
        .x();
  }

  private InputExtremes findExtremes(List<Trajectory> trajectories, int inputIndex) {
    Range range = trainer.getTask().equations().getInputs().get(inputIndex).range();
    DoubleSummaryStatistics bounds =
        trajectories.stream()
            .flatMap(trajectory -> trajectory.inputs().stream())
            .mapToDouble(u -> u[inputIndex])
            .summaryStatistics();
    long violationCount =
        trajectories.stream()
            .map(Trajectory::inputs)
            .filter(samples -> samples.stream().anyMatch(u -> !range.contains(u[inputIndex])))
            .count();
    return new InputExtremes(
        inputIndex,
        bounds.getMin(),
        bounds.getMax(),
        violationCount / (double) trajectories.size());
  }

  private static boolean meetsCriterion(
      Task task, MeasurementSpec.SuccessCriterion criterion, double[] state, double[] trimState) {
    for (Map.Entry<String, Double> tolerance : criterion.maxDistances().entrySet()) {
      int i = task.equations().getStateNames().indexOf(tolerance.getKey());
      double error = state[i] - trimState[i];
      if (task.equations().getStates().get(i).angle()) {
        error = Math.IEEEremainder(error, Math.TAU);
      }
      if (!(Math.abs(error) <= tolerance.getValue())) {
        return false;
      }
    }
    return true;
  }

  private static boolean isSelected(String label, @Nullable List<String> labels) {
    return labels == null || labels.contains(label);
  }

  private static List<Double> decimateSamples(double[] samples) {
    return IntStream.iterate(0, k -> k < samples.length, k -> k + PLOT_DECIMATION)
        .mapToObj(k -> samples[k])
        .toList();
  }

  private static List<Double> toList(double[] values) {
    return Arrays.stream(values).boxed().toList();
  }
}
