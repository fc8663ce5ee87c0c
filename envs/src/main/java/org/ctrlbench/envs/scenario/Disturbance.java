package org.ctrlbench.envs.scenario;

/// A signal that is added to one physical input, after the actuator, on [`start`, `end`).
///
/// @param amplitude in the input's physical unit
/// @param end in seconds; infinite if the disturbance persists
/// @param period of a sine, `amplitude` sin(2π (t − `start`) / `period`); 0 for a step or a pulse
public record Disturbance(
    int inputIndex, double amplitude, double start, double end, double period) {

  public boolean isActive(double time) {
    return start <= time && time < end;
  }
}
