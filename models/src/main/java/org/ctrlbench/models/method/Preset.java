package org.ctrlbench.models.method;

import java.util.List;
import java.util.Locale;
import org.ctrlbench.envs.NameSuggester;

/// The source of a run's initial settings.
public enum Preset {
  /// Settings derived from the task, with the known corrections to the published algorithm.
  DEFAULT("settings"),
  /// The published algorithm and settings, including their failure modes.
  PAPER("paper");

  private final String sectionName;

  Preset(String sectionName) {
    this.sectionName = sectionName;
  }

  /// Returns the preset called `name`, in any letter case.
  public static Preset parse(String name) {
    for (Preset preset : values()) {
      if (preset.name().equalsIgnoreCase(name)) {
        return preset;
      }
    }
    throw NameSuggester.createUnknownNameError("preset", name, List.of("default", "paper"));
  }

  /// Returns the name of the task file section that holds this preset's settings.
  public String getSectionName() {
    return sectionName;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
