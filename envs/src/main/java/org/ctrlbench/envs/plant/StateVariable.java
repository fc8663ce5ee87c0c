package org.ctrlbench.envs.plant;

import org.ctrlbench.envs.math.Range;

/// A physical state.
///
/// @param range the operating range, over which the controller must work
/// @param angle whether controllers and the cost see the deviation from the trim wrapped to [−π, π)
public record StateVariable(String name, String unit, Range range, boolean angle) {}
