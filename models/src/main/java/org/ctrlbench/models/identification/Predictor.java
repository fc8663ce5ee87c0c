package org.ctrlbench.models.identification;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import org.ctrlbench.envs.log.InputInterpolation;

/// Everything that predicts the next measurement: the equations, the values of their unknowns, the
/// actuator and the noise.
@SuppressWarnings("ArrayRecordComponent") // Package-private and never compared.
record Predictor(
    ModelStructure structure, double[] values, ActuatorModel actuator, NoiseModel noise) {
  Predictor withValues(double[] newValues) {
    int delayIndex = structure.delayIndex;
    return new Predictor(
        structure,
        newValues,
        delayIndex < 0 ? actuator : actuator.withDelay(newValues[delayIndex]),
        noise);
  }

  Predictor withNoise(NoiseModel newNoise) {
    return new Predictor(structure, values, actuator, newNoise);
  }

  Predictor withInterpolation(InputInterpolation interpolation) {
    return new Predictor(structure, values, actuator.withInterpolation(interpolation), noise);
  }

  /// Returns the predictor whose unknowns are the keys of `assignment`, with their values. If the
  /// delay is no longer among them, it returns to its prior mean.
  Predictor withUnknowns(SequencedMap<Unknown, Double> assignment) {
    ModelStructure newStructure = structure.withUnknowns(List.copyOf(assignment.keySet()));
    ActuatorModel baseActuator =
        structure.delayIndex < 0
            ? actuator
            : actuator.withDelay(structure.unknowns.get(structure.delayIndex).priorMean());
    double[] newValues = newStructure.unknowns.stream().mapToDouble(assignment::get).toArray();
    return new Predictor(newStructure, newValues, baseActuator, noise).withValues(newValues);
  }

  /// Returns the predictor with `unknown` included at `value`.
  Predictor includeUnknown(Unknown unknown, double value) {
    SequencedMap<Unknown, Double> assignment = getAssignment();
    assignment.put(unknown, value);
    return withUnknowns(assignment);
  }

  Predictor excludeUnknown(Unknown unknown) {
    SequencedMap<Unknown, Double> assignment = getAssignment();
    assignment.remove(unknown);
    return withUnknowns(assignment);
  }

  private SequencedMap<Unknown, Double> getAssignment() {
    var assignment = new LinkedHashMap<Unknown, Double>();
    for (int k = 0; k < values.length; k++) {
      assignment.put(structure.unknowns.get(k), values[k]);
    }
    return assignment;
  }
}
