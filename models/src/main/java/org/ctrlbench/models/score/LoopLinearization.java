package org.ctrlbench.models.score;

import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.estimation.LinearController;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.linear.LinearLoop;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ejml.simple.SimpleMatrix;

/// A loop under a scenario, linearized at the plant's trim and broken at the physical inputs. Its
/// state is the plant's y, then the states of an output-feedback law, then the actuators' lags.
///
/// @param exactLoop with the Jacobian of the plant
/// @param designLoop with the secant slopes of its steep terms
/// @param feedbackIndices ξ, the law's states and the lags. It omits the integrators within y if
///   the law has its own
/// @param hiddenIndices the task's hidden states
/// @param furtherIndices the further states of a `plant` file
/// @param measurementMap the error in the loop state for a unit error of each physical state
/// @param inputMap the derivative of the loop state for a unit disturbance of each physical input
/// @param lawPeriod the sample time of an output-feedback law in seconds; 0 for a law without state
/// @param noiseDistance see [SampledStabilityAnalyzer#getNoiseDistance]
record LoopLinearization(
    LinearLoop exactLoop,
    LinearLoop designLoop,
    List<Integer> feedbackIndices,
    List<Integer> hiddenIndices,
    List<Integer> furtherIndices,
    SimpleMatrix measurementMap,
    SimpleMatrix inputMap,
    double lawPeriod,
    double noiseDistance) {

  /// The eigenvalues of a loop with a larger controller would take longer than its simulation.
  private static final int MAX_LAW_STATE_COUNT = 200;

  /// Returns empty for a law whose internal state cannot be linearized.
  static Optional<LoopLinearization> of(
      Problem problem, DesignModel plant, Policy policy, Scenario scenario) {
    Coordinates coordinates = plant.getFrame().getCoordinates();
    Trim trim = LoopSpec.createTaskFrame(problem, plant).getTrim();
    LinearLoop exactPlant = createOpenLoop(plant.linearizeExactlyWithHiddenStates(), coordinates);
    LinearLoop designPlant = createOpenLoop(plant.linearizeWithHiddenStates(), coordinates);
    LinearLoop exactLoop;
    LinearLoop designLoop;
    double lawPeriod = 0;
    double noiseDistance = 0;
    if (policy.law() instanceof OutputFeedbackLaw law) {
      LinearController controller = law.linearize(trim, false);
      if (controller.A().getNumRows() > MAX_LAW_STATE_COUNT) {
        return Optional.empty();
      }
      lawPeriod = law.getSamplePeriodSeconds();
      exactLoop = connectController(exactPlant, controller, coordinates, lawPeriod);
      designLoop =
          connectController(designPlant, law.linearize(trim, true), coordinates, lawPeriod);
    } else if (policy.law() instanceof SampledLaw) {
      return Optional.empty();
    } else {
      GainEstimator.GainEstimate estimate =
          GainEstimator.estimateGain(
              policy,
              policy.frame().toDesignState(trim.x()),
              problem.scales().region().getHalfRanges());
      noiseDistance = estimate.noiseDistance();
      SimpleMatrix K =
          resize(
              new SimpleMatrix(coordinates.SuInverse()).mult(new SimpleMatrix(estimate.K())),
              coordinates.getInputCount(),
              coordinates.size());
      List<Integer> integrators =
          coordinates.integrators().stream().map(IntegralState::index).toList();
      exactLoop = new LinearLoop(exactPlant.A(), exactPlant.B(), K, integrators);
      designLoop = new LinearLoop(designPlant.A(), designPlant.B(), K, integrators);
    }
    exactLoop = addActuators(exactLoop, scenario);
    int size = exactLoop.getStateCount();
    int feedbackCount = coordinates.feedbackStateCount();
    int taskSize = problem.coordinates().size();
    boolean keepsIntegrators = lawPeriod == 0;
    return Optional.of(
        new LoopLinearization(
            exactLoop,
            addActuators(designLoop, scenario),
            Stream.concat(
                    listRange(0, feedbackCount).stream()
                        .filter(index -> keepsIntegrators || !coordinates.isIntegrator(index)),
                    listRange(coordinates.size(), size).stream())
                .toList(),
            listRange(feedbackCount, taskSize),
            listRange(taskSize, coordinates.size()),
            resize(new SimpleMatrix(coordinates.Sx()), size, trim.getStateCount()),
            resize(exactPlant.B(), size, coordinates.getInputCount()),
            lawPeriod,
            noiseDistance));
  }

  /// Returns this linearization with `designLoop` in place of `exactLoop`.
  LoopLinearization withSecantSlopes() {
    return new LoopLinearization(
        designLoop,
        designLoop,
        feedbackIndices,
        hiddenIndices,
        furtherIndices,
        measurementMap,
        inputMap,
        lawPeriod,
        noiseDistance);
  }

  /// Returns the plant with the physical inputs u, where v = Su u.
  private static LinearLoop createOpenLoop(Linearization plant, Coordinates coordinates) {
    return new LinearLoop(
        new SimpleMatrix(plant.A()),
        new SimpleMatrix(plant.B()).mult(new SimpleMatrix(coordinates.Su())),
        new SimpleMatrix(coordinates.getInputCount(), coordinates.size()),
        List.of());
  }

  /// Appends c⁺ = Ac c + Bc x, u = Cc c + Dc x, with x = Sx⁻¹ y, as (c⁺ − c) / h.
  private static LinearLoop connectController(
      LinearLoop plant, LinearController controller, Coordinates coordinates, double h) {
    int n = plant.getStateCount();
    int lawStateCount = controller.A().getNumRows();
    int size = n + lawStateCount;
    SimpleMatrix toPhysical =
        new SimpleMatrix(coordinates.SxInverse()).rows(0, controller.B().getNumCols());
    SimpleMatrix A = resize(plant.A(), size, size);
    A.insertIntoThis(n, 0, controller.B().mult(toPhysical).divide(h));
    A.insertIntoThis(n, n, controller.A().minus(SimpleMatrix.identity(lawStateCount)).divide(h));
    return new LinearLoop(
        A,
        resize(plant.B(), size, plant.getInputCount()),
        controller.D().mult(toPhysical).concatColumns(controller.C()).negative(),
        listRange(n, size));
  }

  private static LinearLoop addActuators(LinearLoop loop, Scenario scenario) {
    var scaled =
        new LinearLoop(
            loop.A(),
            loop.B().scale(scenario.getInputGain()),
            loop.K(),
            loop.controllerIndices(),
            scenario.getInputDelay() + scenario.getMeasurementDelay());
    double lag = scenario.getActuatorTimeConstant();
    SimpleMatrix one = SimpleMatrix.identity(1);
    return lag == 0 ? scaled : scaled.withInputFilter(one.divide(-lag), one.divide(lag), one);
  }

  /// Truncates `M`, or pads it with zeros.
  private static SimpleMatrix resize(SimpleMatrix M, int rowCount, int columnCount) {
    var resized = new SimpleMatrix(rowCount, columnCount);
    resized.insertIntoThis(
        0,
        0,
        M.extractMatrix(
            0, Math.min(rowCount, M.getNumRows()), 0, Math.min(columnCount, M.getNumCols())));
    return resized;
  }

  private static List<Integer> listRange(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }
}
