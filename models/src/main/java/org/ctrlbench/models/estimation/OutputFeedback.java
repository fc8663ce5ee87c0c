package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.estimation.ControllerSpec.Integration;
import org.ctrlbench.models.estimation.LawRedesigner.Redesign;
import org.ctrlbench.models.lqr.SampledPlant;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;
import org.jspecify.annotations.Nullable;

/// Turns a method's continuous-time state feedback into the controller for a known scenario.
///
/// | the scenario has | the controller gets |
/// |---|---|
/// | a hold, a lag or a gain | the [LawRedesigner] law |
/// | a delay | a prediction across it |
/// | states without a sensor, noise or quantization | an extended Kalman filter |
///
/// The result is a plain policy where that suffices, and otherwise has an [OutputFeedbackLaw].
public final class OutputFeedback {
  /// Friction may damp a velocity by this fraction in one integration step.
  private static final double MAX_DAMPING_PER_STEP = 0.7;

  /// The relative errors of a model's matrices that its filter is designed to tolerate.
  private static final double NOMINAL_MODEL_ERROR = 0.2;

  private static final double IDENTIFIED_MODEL_ERROR = 0.1;

  private OutputFeedback() {}

  /// Designs the controller on the problem's own model.
  public static Policy design(Problem problem, Policy policy, Scenario known) {
    return design(problem, policy, problem.model(), known);
  }

  /// Designs the controller for `policy`, which must not be an earlier result of a design. A
  /// [SampledLaw] is designed for its hold already, and is returned unchanged.
  ///
  /// @param model the nominal model or an identified one
  /// @param known what the designer knows, such as [Problem#scenario]. A lag without a sample time
  ///   gets the default one
  /// @throws BadInputException with an [EstimationError] if no such controller exists
  public static Policy design(Problem problem, Policy policy, DesignModel model, Scenario known) {
    return createController(problem, policy, model, known, known, NOMINAL_MODEL_ERROR);
  }

  /// Designs the controller for the problem's scenario, on the identified plant if there is one.
  /// Identified noise sets the levels of a filter, but is no reason for one.
  public static Policy design(Problem problem, Policy policy, Optional<PlantEstimate> estimate) {
    if (estimate.isEmpty()) {
      return design(problem, policy, problem.scenario());
    }
    ScenarioSpec identified = estimate.get().scenario();
    Scenario known =
        problem.resolveKnownScenario(identified.without(ScenarioSpec.MEASUREMENT_NOISE));
    return createController(
        problem,
        policy,
        estimate.get().model(),
        known,
        known.isSampled() ? problem.resolveKnownScenario(identified) : known,
        IDENTIFIED_MODEL_ERROR);
  }

  /// @param noiseLevels the scenario whose measurement noise the filter assumes
  private static Policy createController(
      Problem problem,
      Policy policy,
      DesignModel model,
      Scenario known,
      Scenario noiseLevels,
      double modelError) {
    boolean hasActuator = known.getActuatorTimeConstant() > 0 || known.getInputGain() != 1;
    if (policy.law() instanceof SampledLaw || !(known.isSampled() || hasActuator)) {
      return policy;
    }
    Frame frame = policy.frame();
    if (!known.isSampled()
        && known.getActuatorTimeConstant() == 0
        && policy.law() instanceof LinearLaw linear) {
      return new Policy(
          frame,
          new LinearLaw(Matrices.fromRows(linear.K()).divide(known.getInputGain()).toArray2()));
    }
    LoopTiming timing = createTiming(problem, known);
    // A new guard keeps this design out of the method's counts.
    var designModel =
        new DesignModel(model.getPlant(), frame, model.getEquilibrium(), new ModelAccessGuard());
    Linearization plant = designModel.linearize();
    Redesign redesign = new LawRedesigner(problem, policy, plant, timing).redesignLaw();
    var stateFeedback = new Policy(frame, redesign.law());
    int stateCount = frame.getTrim().getStateCount();
    double[] sensorNoise = new double[stateCount];
    // Rounding to a resolution Δ has the variance Δ² / 12.
    Arrays.setAll(
        sensorNoise,
        i -> Math.hypot(known.getMeasurementNoise(i), known.getQuantization(i) / Math.sqrt(12)));
    List<Integer> measuredIndices = listMeasuredIndices(stateCount, known);
    boolean isNoisy = measuredIndices.stream().anyMatch(index -> sensorNoise[index] > 0);
    boolean isStatic =
        redesign.command().lookAheadSeconds() == 0
            && !timing.hasLag()
            && Matrices.fromRows(redesign.command().lawGain())
                .isIdentical(Matrices.fromRows(frame.getCoordinates().SuInverse()), 0);
    if (isStatic
        && !isNoisy
        && measuredIndices.size() == stateCount
        && timing.getTotalDelay() == 0) {
      return stateFeedback;
    }
    Arrays.setAll(sensorNoise, i -> Math.max(sensorNoise[i], noiseLevels.getMeasurementNoise(i)));
    EstimatorModel estimatorModel =
        createModel(problem, model, frame.getTrim(), timing.sampleTime());
    List<Integer> estimatedIndices =
        Detectability.selectEstimatedStates(
            estimatorModel, frame.getCoordinates(), measuredIndices);
    double[] inputScales = computeInputScales(problem, estimatorModel);
    Integration integration =
        StatePropagator.selectIntegration(
            estimatorModel,
            Stream.concat(measuredIndices.stream(), estimatedIndices.stream()).toList(),
            inputScales,
            timing.sampleTime());
    if (integration.substepCount() > 1) {
      estimatorModel =
          createModel(
              problem, model, frame.getTrim(), timing.sampleTime() / integration.substepCount());
    }
    var spec =
        new ControllerSpec(
            timing,
            measuredIndices,
            estimatedIndices,
            integration,
            null,
            redesign.command(),
            inputScales);
    if (isNoisy || !estimatedIndices.isEmpty()) {
      SimpleMatrix lqrGain =
          LawRedesigner.solveSampledGain(
              new SampledPlant(plant, frame.getCoordinates().integrators(), 0, 1),
              LawRedesigner.createTaskWeight(problem.cost()),
              timing.sampleTime());
      spec =
          spec.withFilter(
              new FilterDesigner(problem, estimatorModel, spec, known, sensorNoise)
                  .designFilter(lqrGain, modelError));
    }
    return new Policy(
        frame,
        new OutputFeedbackLaw(
            stateFeedback,
            estimatorModel,
            spec,
            buildCostRate(problem.cost(), stateFeedback, spec)));
  }

  /// Returns the cost rate for which the law is greedy, or null without a [CandidateProgram].
  private static @Nullable Expr buildCostRate(
      Cost cost, Policy stateFeedback, ControllerSpec spec) {
    return OutputFeedbackLaw.canCompareCandidates(stateFeedback, spec)
            && stateFeedback.law() instanceof GreedyLaw greedy
        ? CandidateProgram.buildCostRate(
            new Cost(cost.coordinates(), cost.state(), greedy.cost(), greedy.cross()))
        : null;
  }

  /// Rejects, before any training, a scenario for which the nominal model has no controller.
  ///
  /// @throws BadInputException that names the mode if the sensors leave the plant undetectable
  public static void requireDetectable(Problem problem, Scenario scenario) {
    try {
      design(problem, problem.createLqrPolicy(), scenario.getDesignScenario());
    } catch (BadInputException e) {
      boolean concernsSensors = e.getCode() == EstimationError.NOT_DETECTABLE;
      throw e.withLocations(
          scenario
              .getSpec()
              .getLocations(concernsSensors ? ScenarioSpec.MEASURED : ScenarioSpec.SAMPLE_TIME));
    }
  }

  private static LoopTiming createTiming(Problem problem, Scenario known) {
    return new LoopTiming(
        known.isSampled()
            ? known.getSampleTime()
            : Scenarios.getDefaultSampleTime(problem.scales()),
        known.getInputDelay(),
        known.getMeasurementDelay(),
        known.getActuatorTimeConstant(),
        known.getInputGain());
  }

  private static List<Integer> listMeasuredIndices(int stateCount, Scenario known) {
    return IntStream.range(0, stateCount)
        .boxed()
        .filter(index -> !known.getUnmeasuredStates().contains(index))
        .toList();
  }

  private static EstimatorModel createModel(
      Problem problem, DesignModel model, Trim trim, double stepSeconds) {
    // This is 0, except for a hidden state that moves at the trim.
    double[] trimDerivative = new double[trim.getStateCount()];
    Trim nominalTrim = problem.frame().getTrim();
    problem.model().getPlant().computeDerivative(nominalTrim.x(), nominalTrim.u(), trimDerivative);
    return EstimatorModel.of(
        model.getPlant(), trim, trimDerivative, MAX_DAMPING_PER_STEP / stepSeconds);
  }

  /// Returns the magnitude of each physical input under nominal LQR, or half its limit if smaller.
  private static double[] computeInputScales(Problem problem, EstimatorModel model) {
    double[][] SuInverse = problem.coordinates().SuInverse();
    double[] designScales = problem.scales().inputScales();
    double[] scales = new double[SuInverse.length];
    Arrays.setAll(
        scales,
        j ->
            Math.min(
                model.getInputs().get(j).limit().getHalfWidth(),
                IntStream.range(0, scales.length)
                    .mapToDouble(k -> SuInverse[j][k] * designScales[k])
                    .reduce(0, Math::hypot)));
    return scales;
  }
}
