package org.ctrlbench.experiments.robustness;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.experiments.study.MeasurementSpec.SuccessCriterion;
import org.ctrlbench.experiments.study.Perturbation;
import org.ctrlbench.experiments.study.RobustnessSpec;
import org.ctrlbench.experiments.study.RobustnessSpec.SweepSpec;
import org.ctrlbench.experiments.study.RobustnessSpecReader;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.score.Evaluator;

/// Creates the perturbed plants of a robustness analysis. A level replaces the value of a
/// parameter, multiplies the input gain, and otherwise adds to what the plant's scenario already
/// has.
final class SweepPlanner {
  private static final List<Perturbation> STANDARD_PERTURBATIONS =
      List.of(
          Perturbation.MEASUREMENT_NOISE,
          Perturbation.INPUT_NOISE,
          Perturbation.INPUT_DELAY,
          Perturbation.ACTUATOR_TIME_CONSTANT,
          Perturbation.INPUT_GAIN,
          Perturbation.PUSHES);

  private final EvaluationTarget target;
  private final RobustnessSpec spec;
  private final Scenario baseScenario;
  private final DesignModel baseModel;
  private final Evaluator baseEvaluator;
  private final List<Sweep> sweeps = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  SweepPlanner(EvaluationTarget plantTarget, RobustnessSpec spec) {
    PlantSpec plant = plantTarget.plant();
    Double sampleTime = spec.sampleTime();
    this.target =
        sampleTime == null
            ? plantTarget
            : plantTarget.withPlant(
                new PlantSpec(
                    plant.actual(), plant.scenario().with(ScenarioSpec.SAMPLE_TIME, sampleTime)));
    this.spec = spec;
    this.baseScenario = target.resolveScenario();
    this.baseModel = target.createModel();
    this.baseEvaluator = target.createEvaluator(1).withDrawCount(spec.drawCount());
    for (SweepSpec sweep : spec.sweeps().isEmpty() ? listStandardSweeps() : spec.sweeps()) {
      planSweep(sweep).ifPresent(sweeps::add);
    }
  }

  Evaluator getBaseEvaluator() {
    return baseEvaluator;
  }

  List<Sweep> getSweeps() {
    return List.copyOf(sweeps);
  }

  /// Returns a sentence for each sweep that lacks some or all of its levels.
  List<String> getNotes() {
    return List.copyOf(notes);
  }

  /// A parameter that occurs only in the cost or in a limit is not a property of the plant.
  private List<SweepSpec> listStandardSweeps() {
    Equations equations = baseModel.getEquations();
    var standardSweeps = new ArrayList<SweepSpec>();
    for (String name : equations.getParameterNames()) {
      if (equations.getDerivatives().stream()
          .anyMatch(expr -> ExprAnalysis.collectVariables(expr).contains(name))) {
        standardSweeps.add(
            SweepSpec.of(RobustnessSpecReader.formatSweepName(name), Perturbation.PARAMETER));
      }
    }
    STANDARD_PERTURBATIONS.forEach(kind -> standardSweeps.add(SweepSpec.of(kind.getKey(), kind)));
    return standardSweeps;
  }

  /// A level without a valid plant is left out, because it says nothing about a controller.
  private Optional<Sweep> planSweep(SweepSpec sweep) {
    boolean isParameter = sweep.perturbation() == Perturbation.PARAMETER;
    if (isParameter && findParameterIndex(sweep) < 0) {
      notes.add("%s is left out: the plant file has no such parameter.".formatted(sweep.name()));
      return Optional.empty();
    }
    List<Double> values = sweep.levels().isEmpty() ? deriveLevels(sweep) : sweep.levels();
    if (values.isEmpty()) {
      notes.add("%s is left out: its value is 0, and it has no range.".formatted(sweep.name()));
    }
    var levels = new ArrayList<Sweep.Level>();
    var errors = new ArrayList<BadInputException>();
    for (int index = 0; index < values.size(); index++) {
      double value = values.get(index);
      try {
        levels.add(new Sweep.Level(value, createEvaluator(perturbPlant(sweep, value, index))));
      } catch (BadInputException e) {
        errors.add(e);
      }
    }
    if (!errors.isEmpty()) {
      notes.add(
          "%s lacks %s: %s"
              .formatted(
                  sweep.name(),
                  MessageFormats.formatCount(errors.size(), "level"),
                  errors.getFirst().getMessage()));
    }
    double baseLevel =
        isParameter
            ? baseModel.getParameterValues()[findParameterIndex(sweep)]
            : sweep.perturbation() == Perturbation.INPUT_GAIN ? 1 : 0;
    return Optional.of(new Sweep(sweep, getUnit(sweep), baseLevel, levels))
        .filter(_ -> !levels.isEmpty());
  }

  /// The noise of a level does not raise the tolerance against which that level is judged.
  private Evaluator createEvaluator(PlantSpec plant) {
    return target
        .withPlant(plant)
        .createEvaluator(1)
        .withDrawCount(spec.drawCount())
        .withSweepBase(baseEvaluator);
  }

  private List<Double> deriveLevels(SweepSpec sweep) {
    var derived = new DerivedLevels(target.trainer(), spec.levelCount());
    return switch (sweep.perturbation()) {
      case PARAMETER ->
          derived.listParameterLevels(
              baseModel.getDeclaredParameters().get(findParameterIndex(sweep)));
      case MEASUREMENT_NOISE, INPUT_NOISE ->
          derived.listNoiseLevels(sweep.perturbation().getKey(), baseScenario.getSampleTime());
      case INPUT_DELAY, MEASUREMENT_DELAY -> derived.listDelayLevels();
      case ACTUATOR_TIME_CONSTANT -> derived.listLagLevels();
      case INPUT_GAIN -> derived.listGainLevels();
      case PUSHES -> derived.listPushLevels(createSchedule(sweep));
    };
  }

  private PlantSpec perturbPlant(SweepSpec sweep, double level, int levelIndex) {
    PlantSpec plant = target.plant();
    Equations equations = target.getTask().equations();
    return switch (sweep.perturbation()) {
      case PARAMETER -> {
        var actual = new HashMap<>(plant.actual());
        actual.put(getParameterName(sweep), level);
        yield new PlantSpec(actual, plant.scenario());
      }
      case MEASUREMENT_NOISE ->
          setKey(
              sweep,
              addNoise(
                  sweep,
                  level,
                  equations.getStateNames(),
                  i -> equations.getStates().get(i).range().getHalfWidth(),
                  baseScenario::getMeasurementNoise));
      case INPUT_NOISE -> {
        double[] halfRanges =
            Scenarios.getInputHalfRanges(target.getTask(), target.trainer().getProblem().scales());
        yield setKey(
            sweep,
            addNoise(
                sweep,
                level,
                equations.getInputNames(),
                j -> halfRanges[j],
                baseScenario::getInputNoise));
      }
      case INPUT_DELAY -> setKey(sweep, baseScenario.getInputDelay() + level);
      case MEASUREMENT_DELAY -> setKey(sweep, baseScenario.getMeasurementDelay() + level);
      case ACTUATOR_TIME_CONSTANT -> setKey(sweep, baseScenario.getActuatorTimeConstant() + level);
      case INPUT_GAIN -> setKey(sweep, baseScenario.getInputGain() * level);
      case PUSHES -> {
        var disturbances = new ArrayList<Object>();
        if (baseScenario.getSpec().toMap().get(ScenarioSpec.DISTURBANCES) instanceof List<?> own) {
          disturbances.addAll(own);
        }
        disturbances.addAll(createSchedule(sweep).createDisturbances(level, levelIndex));
        yield new PlantSpec(
            plant.actual(), plant.scenario().with(ScenarioSpec.DISTURBANCES, disturbances));
      }
    };
  }

  private PlantSpec setKey(SweepSpec sweep, Object value) {
    return new PlantSpec(
        target.plant().actual(),
        target.plant().scenario().with(sweep.perturbation().getKey(), value));
  }

  /// Returns the standard deviations by name. The variances of independent noises add.
  private static Map<String, Double> addNoise(
      SweepSpec sweep,
      double level,
      List<String> names,
      IntToDoubleFunction halfRanges,
      IntToDoubleFunction baseLevels) {
    var deviations = new HashMap<String, Double>();
    for (int index = 0; index < names.size(); index++) {
      double factor =
          sweep.targets().isEmpty()
              ? halfRanges.applyAsDouble(index)
              : sweep.targets().contains(names.get(index)) ? 1 : 0;
      deviations.put(names.get(index), Math.hypot(baseLevels.applyAsDouble(index), factor * level));
    }
    return deviations;
  }

  private PushSchedule createSchedule(SweepSpec sweep) {
    SuccessCriterion criterion = spec.success();
    return new PushSchedule(
        target.trainer(),
        sweep,
        criterion == null
            ? target.trainer().getProblem().scales().horizon()
            : criterion.timeSeconds());
  }

  private int findParameterIndex(SweepSpec sweep) {
    return baseModel.getEquations().getParameterNames().indexOf(getParameterName(sweep));
  }

  private static String getParameterName(SweepSpec sweep) {
    return sweep.name().replace(RobustnessSpecReader.PARAMETER_PREFIX, "");
  }

  private static String getUnit(SweepSpec sweep) {
    return switch (sweep.perturbation()) {
      case PARAMETER, INPUT_GAIN -> "";
      case INPUT_DELAY, MEASUREMENT_DELAY, ACTUATOR_TIME_CONSTANT -> "s";
      case MEASUREMENT_NOISE, INPUT_NOISE, PUSHES ->
          sweep.targets().isEmpty() ? "half-ranges" : "on " + String.join(", ", sweep.targets());
    };
  }
}
