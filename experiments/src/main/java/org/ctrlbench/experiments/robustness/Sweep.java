package org.ctrlbench.experiments.robustness;

import java.util.List;
import org.ctrlbench.experiments.study.RobustnessSpec.SweepSpec;
import org.ctrlbench.models.score.Evaluator;

/// The plants of one sweep, which all controllers share.
///
/// @param unit that of the levels; may be empty
/// @param baseLevel the level of the unperturbed plant
/// @param levels in ascending order
record Sweep(SweepSpec spec, String unit, double baseLevel, List<Level> levels) {
  /// One level, with the evaluator of its plant and scenario.
  record Level(double value, Evaluator evaluator) {}
}
