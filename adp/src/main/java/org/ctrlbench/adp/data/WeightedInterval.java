package org.ctrlbench.adp.data;

import org.ctrlbench.envs.sim.Interval;

/// A recorded interval, in design coordinates.
///
/// @param weight the factor on its row in a regression
public record WeightedInterval(Interval interval, double weight) {}
