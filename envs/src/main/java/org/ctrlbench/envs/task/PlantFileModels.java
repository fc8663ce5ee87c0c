package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.PlantFile;
import org.ctrlbench.envs.scenario.ScenarioError;
import org.ctrlbench.envs.toml.TomlSource;

/// Converts a scenario's `plant` file to a model in a task's design coordinates.
///
/// Variables are matched by name. The task's states come first, in the task's order, and the file's
/// further states follow as hidden states. The file supplies the dynamics, the parameters and the
/// equilibrium; ranges, limits and the cost remain the task's.
final class PlantFileModels {
  private PlantFileModels() {}

  static DesignModel createModel(Task task, PlantFile file) {
    var source = new TomlSource(file.name() + ".toml", file.text());
    TaskReader.PlantDefinition actual = TaskReader.readPlant(source);
    Equations own = task.equations();
    Equations other = actual.equations();
    requireSameVariables(own, other, source.label());
    List<StateVariable> furtherStates =
        other.getStates().stream().filter(s -> !own.getStateNames().contains(s.name())).toList();
    List<StateVariable> states =
        Stream.concat(own.getStates().stream(), furtherStates.stream()).toList();
    int[] stateOrder =
        states.stream().mapToInt(state -> other.getStateNames().indexOf(state.name())).toArray();
    int[] inputOrder =
        own.getInputNames().stream().mapToInt(other.getInputNames()::indexOf).toArray();

    Trim otherTrim = actual.trim();
    var trim =
        new Trim(
            Arrays.stream(stateOrder).mapToDouble(otherTrim::getState).toArray(),
            Arrays.stream(inputOrder).mapToDouble(otherTrim::getInput).toArray());
    var equations =
        new Equations(
            states,
            own.getInputs(),
            other.getParameters(),
            Arrays.stream(stateOrder).mapToObj(other.getDerivatives()::get).toList(),
            trim);
    List<EquilibriumSpec.Constraint> otherConstraints = actual.equilibrium().constraints();
    var constraints = new ArrayList<EquilibriumSpec.Constraint>();
    Arrays.stream(stateOrder).forEach(i -> constraints.add(otherConstraints.get(i)));
    Arrays.stream(inputOrder)
        .forEach(j -> constraints.add(otherConstraints.get(states.size() + j)));
    return new DesignModel(
        equations.createNominalPlant(),
        task.frame()
            .withFurtherStates(furtherStates.stream().map(StateVariable::name).toList(), trim),
        new EquilibriumSpec(constraints),
        new ModelAccessGuard());
  }

  private static void requireSameVariables(Equations own, Equations other, String file) {
    for (StateVariable state : own.getStates()) {
      int index = other.getStateNames().indexOf(state.name());
      if (index < 0) {
        throw new BadInputException(ScenarioError.PLANT_FILE_LACKS_STATE, file, state.name());
      }
      requireSameUnit(file, state.name(), other.getStates().get(index).unit(), state.unit());
    }
    if (!Set.copyOf(own.getInputNames()).equals(Set.copyOf(other.getInputNames()))) {
      throw new BadInputException(
          ScenarioError.PLANT_FILE_INPUTS_DIFFER, file, other.getInputNames(), own.getInputNames());
    }
    own.getInputs()
        .forEach(input -> {
          int index = other.getInputNames().indexOf(input.name());
          requireSameUnit(file, input.name(), other.getInputs().get(index).unit(), input.unit());
        });
  }

  private static void requireSameUnit(String file, String name, String actual, String expected) {
    if (!actual.isEmpty() && !expected.isEmpty() && !actual.equals(expected)) {
      throw new BadInputException(
          ScenarioError.PLANT_FILE_UNIT_DIFFERS, file, actual, name, expected);
    }
  }
}
