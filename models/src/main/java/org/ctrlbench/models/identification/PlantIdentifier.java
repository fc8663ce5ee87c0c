package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// Identifies a plant from logs or episodes by prediction error.
///
/// It fits the parameters, searches for the dead time, excludes disturbed stretches, and adds the
/// terms and sensor offsets that held-out data support. The search uses a sample of long data, and
/// its result is then refined on a larger one.
public final class PlantIdentifier {
  /// The number of arithmetic operations, roughly, of one filter pass during the search.
  private static final double SEARCH_OPERATION_COUNT = 4e7;

  private static final int MIN_SEARCH_ROW_COUNT = 1500;
  private static final int MAX_SEARCH_ROW_COUNT = 15_000;

  /// The refinement uses up to this many times as many rows as the search.
  private static final int REFINEMENT_ROW_FACTOR = 6;

  private static final int MAX_EXCLUSION_ROUND_COUNT = 4;

  /// The model may be non-finite in at most this fraction of the steps.
  private static final double MAX_FAILED_FRACTION = 0.05;

  /// Lower than that of a constant term, which an offset of a nearly linear plant resembles.
  private static final double OFFSET_PENALTY = 12;

  /// The prior deviation of a sensor offset, as a fraction of the half-range.
  private static final double OFFSET_PRIOR_FRACTION = 0.2;

  /// A real plant has many small effects that polynomials fit within a log and get wrong outside
  /// it. So a nonlinear term must explain this fraction of the prediction error of an instrument's
  /// log.
  private static final double NONLINEAR_STEP_PENALTY = 0.02;

  /// A fit, and the steps of the complete data that it excludes.
  private record RobustFit(Fit fit, BitSet excludedSteps) {}

  private final NominalPlant nominal;
  private final IdentificationOptions options;
  private final List<SegmentedLog> logs;
  private final SensorStatistics sensors;
  private final TermLibrary library;
  private final List<Unknown> candidates = new ArrayList<>();
  private double interpolationScoreMargin = Double.POSITIVE_INFINITY;

  private PlantIdentifier(Problem problem, List<SegmentedLog> logs, IdentificationOptions options) {
    this.nominal = new NominalPlant(problem);
    this.options = options;
    this.logs = logs;
    requireStepCount(logs.stream().mapToLong(log -> log.getLog().getRowCount() - 1).sum(), 0);
    this.sensors = new SensorStatistics(nominal, logs);
    this.library = new TermLibrary(nominal);
  }

  /// Identifies the plant that produced `logs`. A state whose column is NaN has no sensor.
  ///
  /// @throws LearningFailure if the logs give no model, with an [IdentificationError]
  public static IdentifiedPlant identifyPlant(
      Problem problem, List<Log> logs, IdentificationOptions options) {
    Equations equations = problem.model().getEquations();
    return identifyFromSegmentedLogs(
        problem,
        logs.stream()
            .filter(log -> log.getRowCount() > 0)
            .map(log -> new SegmentedLog(log, equations))
            .toList(),
        options);
  }

  /// Returns [#identifyPlant] for logs that are already analyzed, and are not empty.
  public static IdentifiedPlant identifyFromSegmentedLogs(
      Problem problem, List<SegmentedLog> logs, IdentificationOptions options) {
    return new PlantIdentifier(problem, logs, options).runIdentification();
  }

  private IdentifiedPlant runIdentification() {
    if (sensors.measuredStates.length == 0) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IdentificationError.NO_MEASURED_STATE);
    }
    if (!Matrices.isFinite(sensors.rateScales) || !Matrices.isFinite(sensors.noiseVariances)) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IdentificationError.NON_FINITE_DYNAMICS);
    }
    ActuatorModel actuator = createDeclaredActuator();
    SeriesSampler sampler = createSampler(actuator.interpolation());
    int searchRowCount =
        (int)
            Math.clamp(
                SEARCH_OPERATION_COUNT / (8 * Math.pow(nominal.n, 3)),
                MIN_SEARCH_ROW_COUNT,
                MAX_SEARCH_ROW_COUNT);
    FitData data =
        TimingSearch.trimData(sampler.sampleRows(searchRowCount), actuator.delaySeconds());
    Fit fit = fitParameters(data, actuator);
    var timing =
        new TimingSearch(nominal, data, actuator.delaySeconds(), options.isInstrumentLog());
    addCandidates(timing.getDelayUnknown());
    fit = timing.searchDelay(fit);
    data = fit.data();
    RobustFit robustFit = excludeDisturbances(data, new RobustFit(fit, new BitSet()));
    robustFit = selectCorrection(data, chooseInterpolation(timing, robustFit));
    if (!robustFit.fit().predictor().structure().getTerms().isEmpty()) {
      // A missing term shifts the apparent timing.
      robustFit = chooseInterpolation(timing, robustFit);
    }
    Predictor predictor = robustFit.fit().predictor();
    SeriesSampler finalSampler = createSampler(predictor.actuator().interpolation());
    if (sampler.getRowCount() > searchRowCount
        || finalSampler.getRowCount() != sampler.getRowCount()) {
      FitData searchData = data;
      data =
          TimingSearch.trimData(
              finalSampler.sampleRows(REFINEMENT_ROW_FACTOR * searchRowCount),
              predictor.actuator().delaySeconds());
      requireStepCount(data.stepCount, predictor.structure().size());
      double varianceFactor =
          (double) searchData.getAveragedRowCount() / data.getAveragedRowCount();
      robustFit =
          refineFit(data, predictor.withNoise(predictor.noise().scaleVariances(varianceFactor)));
    }
    return new IdentifiedPlant(
        robustFit.fit(),
        candidates,
        DisturbanceDetector.findReportedRuns(
            data, robustFit.fit().predictor(), robustFit.excludedSteps()),
        interpolationScoreMargin);
  }

  private ActuatorModel createDeclaredActuator() {
    Scenario declared = nominal.problem.scenario();
    // A delay of all sensors has the same effect on the readings as a delay of all inputs.
    return new ActuatorModel(
        options.interpolation().orElse(InputInterpolation.HELD),
        declared.getInputDelay() + declared.getMeasurementDelay(),
        declared.getActuatorTimeConstant(),
        declared.getInputGain());
  }

  /// Returns the fit with the better interpolation, unless that is known.
  private RobustFit chooseInterpolation(TimingSearch timing, RobustFit current) {
    if (options.interpolation().isPresent()
        || logs.stream().allMatch(SegmentedLog::isInputPiecewiseConstant)) {
      return current;
    }
    TimingSearch.InterpolationChoice choice = timing.chooseInterpolation(current.fit());
    interpolationScoreMargin = choice.scoreMargin();
    return new RobustFit(choice.selected(), current.excludedSteps());
  }

  /// Episodes have no unmarked resets, and the jump of a fast state must not split them.
  private SeriesSampler createSampler(InputInterpolation interpolation) {
    return new SeriesSampler(
        nominal,
        logs,
        sensors,
        log ->
            options.isInstrumentLog()
                ? log.findSegments(
                    log.isInputPiecewiseConstant() ? InputInterpolation.HELD : interpolation)
                : log.findEpisodes());
  }

  private Fit fitParameters(FitData data, ActuatorModel actuator) {
    ModelStructure structure = ModelStructure.ofParameters(nominal, library);
    requireStepCount(data.stepCount, structure.size());
    var initial =
        new Predictor(
            structure,
            structure.unknowns.stream().mapToDouble(Unknown::priorMean).toArray(),
            actuator,
            NoiseModel.createInitial(nominal, data));
    var filter = new PredictionFilter(data, initial);
    if (options.isInstrumentLog()) {
      ExactEquationCheck.requireConsistent(nominal, data, filter.getInputs(actuator));
    }
    Fit fit = PredictionErrorFitter.fitPredictor(filter, initial);
    if (fit.sums().failedStepCount > MAX_FAILED_FRACTION * data.stepCount) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IdentificationError.NON_FINITE_DYNAMICS);
    }
    return fit;
  }

  private void requireStepCount(long stepCount, int unknownCount) {
    int requiredCount = 2 * (nominal.n + nominal.m + unknownCount) + Series.MIN_STEP_COUNT;
    if (stepCount < requiredCount) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA, IdentificationError.TOO_FEW_ROWS, stepCount, requiredCount);
    }
  }

  private void addCandidates(Unknown delay) {
    candidates.add(delay);
    if (options.fitsCorrection()) {
      for (Unknown term : library.getTerms()) {
        boolean isSuspect = options.isInstrumentLog() && library.isNonlinearTerm(term);
        candidates.add(isSuspect ? term.withStepPenalty(NONLINEAR_STEP_PENALTY) : term);
      }
    }
    for (int j = 0; j < sensors.measuredStates.length && options.isInstrumentLog(); j++) {
      double deviation = OFFSET_PRIOR_FRACTION * nominal.halfRanges[sensors.measuredStates[j]];
      candidates.add(
          new Unknown(new Unknown.Offset(j), 0, deviation, Range.UNLIMITED, OFFSET_PENALTY));
    }
  }

  /// Alternates between finding the disturbed steps of `data` and refitting without them.
  private RobustFit excludeDisturbances(FitData data, RobustFit initial) {
    RobustFit current = initial;
    var filter = new PredictionFilter(data, initial.fit().predictor());
    for (int round = 0; round < MAX_EXCLUSION_ROUND_COUNT; round++) {
      Predictor predictor = current.fit().predictor();
      BitSet steps = DisturbanceDetector.findDisturbedSteps(filter, predictor);
      var changed = (BitSet) steps.clone();
      changed.xor(current.excludedSteps());
      FitData retained = data.excludeSteps(steps);
      if (changed.cardinality() <= 0.05 * steps.cardinality()
          || retained.stepCount < data.stepCount / 3) {
        break;
      }
      current = new RobustFit(fitPredictor(retained, predictor), steps);
    }
    return current;
  }

  /// Selects the optional unknowns. A missing term can look like a disturbance where it is large,
  /// so the selection is also tried on the complete data, and is kept if it explains all of them.
  private RobustFit selectCorrection(FitData data, RobustFit initial) {
    Fit corrected = selectUnknowns(initial.fit());
    RobustFit result = excludeDisturbances(data, new RobustFit(corrected, initial.excludedSteps()));
    if (!result.fit().equals(corrected)) {
      result = new RobustFit(selectUnknowns(result.fit()), result.excludedSteps());
    }
    if (result.excludedSteps().isEmpty()) {
      return result;
    }
    Fit complete = selectUnknowns(fitPredictor(data, result.fit().predictor()));
    var filter = new PredictionFilter(data, complete.predictor());
    return DisturbanceDetector.findDisturbedSteps(filter, complete.predictor()).isEmpty()
            && !Set.copyOf(result.fit().predictor().structure().unknowns)
                .containsAll(complete.predictor().structure().unknowns)
        ? new RobustFit(complete, new BitSet())
        : result;
  }

  private RobustFit refineFit(FitData data, Predictor predictor) {
    BitSet steps =
        DisturbanceDetector.findDisturbedSteps(new PredictionFilter(data, predictor), predictor);
    return new RobustFit(selectUnknowns(fitPredictor(data.excludeSteps(steps), predictor)), steps);
  }

  private Fit selectUnknowns(Fit fit) {
    return TermSelector.selectUnknowns(
        new PredictionFilter(fit.data(), fit.predictor()), fit, candidates);
  }

  private static Fit fitPredictor(FitData data, Predictor initial) {
    return PredictionErrorFitter.fitPredictor(new PredictionFilter(data, initial), initial);
  }
}
