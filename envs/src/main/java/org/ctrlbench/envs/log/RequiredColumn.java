package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;

/// A column that the task requires, under any of its names.
///
/// @param selector the heading or the column number that a setting gives; empty if there is none
record RequiredColumn(Role role, List<String> names, String unit, String selector) {
  /// LabVIEW's time column, which it may repeat for each channel.
  static final String LABVIEW_TIME = "X_Value";

  /// What a required column holds.
  enum Role {
    TIME,
    STATE,
    INPUT
  }

  /// Returns time, unless `format` has a sample time, then the measured states, then the inputs. A
  /// name that the task uses for a signal, such as `t`, does not match time.
  ///
  /// @throws BadInputException if `format` selects a column for any other name
  static List<RequiredColumn> listRequiredColumns(
      Equations equations, Collection<Integer> unmeasuredStates, LogFormat format) {
    var columns = new ArrayList<RequiredColumn>();
    for (int i = 0; i < equations.getStates().size(); i++) {
      StateVariable state = equations.getStates().get(i);
      if (!unmeasuredStates.contains(i)) {
        String unit = state.unit().isEmpty() && state.angle() ? "rad" : state.unit();
        columns.add(createSignalColumn(Role.STATE, state.name(), unit, format));
      } else if (format.columns().containsKey(state.name())) {
        throw new BadInputException(LogError.COLUMN_FOR_UNMEASURED_STATE, state.name());
      }
    }
    for (InputVariable input : equations.getInputs()) {
      columns.add(createSignalColumn(Role.INPUT, input.name(), input.unit(), format));
    }
    List<String> signalNames = columns.stream().map(RequiredColumn::getPrimaryName).toList();
    for (String name : format.columns().keySet()) {
      if (!signalNames.contains(name)) {
        throw NameSuggester.createUnknownNameError("state or input", name, signalNames)
            .withLocation(ErrorLocation.ofKey("log.columns"));
      }
    }
    if (format.sampleTimeSeconds().isEmpty()) {
      List<String> timeNames =
          Stream.of("t", "time", "timestamp", "datetime", LABVIEW_TIME)
              .filter(name -> !signalNames.contains(name))
              .toList();
      columns.addFirst(
          new RequiredColumn(Role.TIME, timeNames, "s", format.timeColumn().orElse("").strip()));
    }
    return columns;
  }

  String getPrimaryName() {
    return names.getFirst();
  }

  boolean isTime() {
    return role == Role.TIME;
  }

  /// Returns whether a setting selects the column by its number.
  boolean isNumbered() {
    return selector.matches("\\d{1,9}(\\s*[(\\[{].{0,100}[)\\]}])?");
  }

  String getSettingKey() {
    return isTime() ? "log.time" : "log.columns." + getPrimaryName();
  }

  private static RequiredColumn createSignalColumn(
      Role role, String name, String unit, LogFormat format) {
    return new RequiredColumn(
        role, List.of(name), unit, format.columns().getOrDefault(name, "").strip());
  }
}
