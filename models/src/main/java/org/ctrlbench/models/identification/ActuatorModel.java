package org.ctrlbench.models.identification;

import org.ctrlbench.envs.log.InputInterpolation;

/// The path from the logged command to the input that acts on the plant.
///
/// @param interpolation between the rows of a log whose input is not evidently held
/// @param delaySeconds the dead time of the loop; negative if the input is logged late
/// @param timeConstant the first-order lag in seconds; 0 for none
/// @param gain the factor on each input's deviation from its trim
record ActuatorModel(
    InputInterpolation interpolation, double delaySeconds, double timeConstant, double gain) {
  ActuatorModel withDelay(double seconds) {
    return new ActuatorModel(interpolation, seconds, timeConstant, gain);
  }

  ActuatorModel withInterpolation(InputInterpolation newInterpolation) {
    return new ActuatorModel(newInterpolation, delaySeconds, timeConstant, gain);
  }
}
