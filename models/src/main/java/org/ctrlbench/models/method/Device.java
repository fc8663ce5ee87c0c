package org.ctrlbench.models.method;

import java.util.List;
import java.util.Locale;
import org.ctrlbench.envs.NameSuggester;

/// The hardware on which a method trains a network. A method without a network ignores it.
public enum Device {
  /// The method selects the device from the machine and the size of the problem.
  AUTO,
  CPU,
  /// Any OpenCL device. It is an error if there is none.
  GPU;

  /// Returns the device called `name`, in any letter case.
  public static Device parse(String name) {
    for (Device device : values()) {
      if (device.name().equalsIgnoreCase(name)) {
        return device;
      }
    }
    throw NameSuggester.createUnknownNameError("device", name, List.of("auto", "cpu", "gpu"));
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
