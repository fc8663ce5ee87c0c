package org.ctrlbench.envs.task;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioDefaults;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// A control problem, as read from a task file by [Tasks].
///
/// @param frame the design coordinates about the nominal trim
/// @param constraints the path constraints that scoring checks; empty if the file gives none
/// @param scenario the declared scenario, which methods may design for; empty if the file has none
/// @param horizonSeconds the duration of a scored episode, if the file sets it
/// @param initialStates the physical states to score from; empty if the file gives none
/// @param optimalValue the optimal value function of the physical state, if the file gives it
/// @param document the file's root table, which holds the methods' settings
public record Task(
    String name,
    String description,
    @Internal TomlSource source,
    Equations equations,
    @Internal EquilibriumSpec equilibrium,
    Frame frame,
    Cost cost,
    Constraints constraints,
    ScenarioSpec scenario,
    OptionalDouble horizonSeconds,
    List<double[]> initialStates,
    @Internal Optional<Expr> optimalValue,
    @Internal TomlNode document) {

  /// Copies `initialStates`.
  @Internal
  public Task {
    initialStates = copyStates(initialStates);
  }

  /// Returns a copy of the initial states.
  @Override
  public List<double[]> initialStates() {
    return copyStates(initialStates);
  }

  public Coordinates getCoordinates() {
    return frame.getCoordinates();
  }

  /// Creates the nominal model, whose use `guard` restricts and counts.
  @Internal
  public DesignModel createNominalModel(ModelAccessGuard guard) {
    return new DesignModel(equations.createNominalPlant(), frame, equilibrium, guard);
  }

  /// Creates the plant with the parameter values `overrides`.
  public Plant createPlant(Map<String, Double> overrides) {
    return equations.createNominalPlant().withParameterOverrides(overrides);
  }

  /// Creates the plant with the parameter values `overrides`, in design coordinates about that
  /// plant's trim.
  ///
  /// @throws BadInputException if an override has no effect, or the plant has no trim within its
  ///   input limits
  public DesignModel createActualModel(Map<String, Double> overrides) {
    return createActualModel(Scenario.of(overrides));
  }

  /// Creates the actual plant of `scenario` in design coordinates about its own trim. The further
  /// states of a `plant` file are appended to x, and to y as hidden states. Sensors and actuators
  /// are not part of the model.
  ///
  /// @throws BadInputException in the cases of [#createActualModel(Map)]
  public DesignModel createActualModel(Scenario scenario) {
    Map<String, Double> overrides = scenario.parameters();
    DesignModel base =
        scenario.findPlantModel().orElseGet(() -> createNominalModel(new ModelAccessGuard()));
    DesignModel model =
        base.withParameters(base.getPlant().withParameterOverrides(overrides).getParameterValues());
    overrides.keySet().forEach(name -> requireParameterInDynamics(model, name));
    try {
      DesignModel trimmed = overrides.isEmpty() ? model : model.withEquilibriumTrim();
      for (int j = 0; j < equations.getInputs().size(); j++) {
        equations
            .getInputs()
            .get(j)
            .requireTrimInsideLimit(trimmed.getFrame().getTrim().getInput(j));
      }
      return trimmed;
    } catch (BadInputException e) {
      throw new BadInputException(
          TaskError.ACTUAL_PLANT_WITHOUT_TRIM, MessageFormats.formatPlantName(name, overrides), e);
    }
  }

  /// Resolves the declared scenario, overridden by `actual`. `models.problem.Scenarios` derives the
  /// `defaults`.
  @Internal
  public Scenario resolveScenario(ScenarioSpec actual, ScenarioDefaults defaults) {
    ScenarioSpec merged = scenario.withOverrides(actual);
    DesignModel plantModel =
        merged
            .findPlantFile()
            .map(file ->
                BadInputException.at(
                    merged.getLocations(ScenarioSpec.PLANT),
                    () -> PlantFileModels.createModel(this, file)))
            .orElse(null);
    return Scenario.resolve(scenario, actual, equations, defaults, plantModel);
  }

  /// Creates a simulation of the actual plant under `scenario`.
  public Environment createEnvironment(Scenario scenario) {
    double[] nominalTrimState = frame.getTrim().x();
    // Without an actuator or a reset rule, the simulation does not need the actual plant's trim.
    if (scenario.getSpec().without(ScenarioSpec.SAMPLE_TIME).isEmpty()) {
      return new SimulatedEnvironment(
          equations.createNominalPlant(), nominalTrimState, frame.getTrim(), scenario);
    }
    DesignModel model = createActualModel(scenario);
    return new SimulatedEnvironment(
        model.getPlant(), nominalTrimState, model.getFrame().getTrim(), scenario);
  }

  /// Returns the table `[section.methodName]`, where `section` is "settings" or "paper".
  @Internal
  public Optional<TomlNode> findSettings(String section, String methodName) {
    return document.findChild(section).flatMap(tables -> tables.findChild(methodName));
  }

  /// Returns the optimal cost from the physical state `x`. It is empty if the file gives no value
  /// function, or if that function does not depend on a parameter that `overrides` changes.
  public OptionalDouble computeOptimalCost(double[] x, Map<String, Double> overrides) {
    if (optimalValue.isEmpty()) {
      return OptionalDouble.empty();
    }
    double[] values = createPlant(overrides).getParameterValues();
    Set<String> variables = ExprAnalysis.collectVariables(optimalValue.get());
    for (int k = 0; k < values.length; k++) {
      PlantParameter parameter = equations.getParameters().get(k);
      if (values[k] != parameter.value() && !variables.contains(parameter.name())) {
        return OptionalDouble.empty();
      }
    }
    Expr valueFunction =
        Substitution.ofValues(equations.getParameterNames(), values).visit(optimalValue.get());
    return OptionalDouble.of(
        Substitution.ofValues(equations.getStateNames(), x).evaluate(valueFunction));
  }

  /// Rejects an initial state `x` that is not one finite number for each state.
  public void requireState(double[] x) {
    List<String> stateNames = equations.getStateNames();
    if (x.length != stateNames.size()) {
      throw new BadInputException(
          TaskError.WRONG_STATE_LENGTH, x, x.length, name, stateNames.size(), stateNames);
    }
    if (!Matrices.isFinite(x)) {
      throw new BadInputException(TaskError.STATE_NOT_FINITE, x);
    }
  }

  /// Limits, ranges and the cost belong to the task, and are the same for every actual plant.
  private static void requireParameterInDynamics(DesignModel model, String parameterName) {
    if (Stream.concat(
            model.getEquations().getDerivatives().stream(),
            model.getEquilibrium().constraints().stream().map(EquilibriumSpec.Constraint::value))
        .noneMatch(expr -> ExprAnalysis.collectVariables(expr).contains(parameterName))) {
      throw new BadInputException(TaskError.PARAMETER_NOT_IN_DYNAMICS, parameterName);
    }
  }

  private static List<double[]> copyStates(List<double[]> states) {
    return states.stream().map(double[]::clone).toList();
  }
}
