package org.ctrlbench.models.estimation;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.models.lqr.LqrError;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.SystemMode;
import org.ctrlbench.numerics.linalg.UncontrollableModes;
import org.ejml.simple.SimpleMatrix;

/// Decides which states a filter can and must estimate from a set of sensors.
final class Detectability {
  private Detectability() {}

  /// Returns the ascending indices of the unmeasured states that act on a feedback state or on a
  /// measurement. A hidden state that no sensor reveals is omitted, because no law needs it.
  ///
  /// @throws BadInputException if an unobservable mode of the feedback states does not decay
  static List<Integer> selectEstimatedStates(
      EstimatorModel model, Coordinates coordinates, List<Integer> measuredIndices) {
    double[][] Sx = coordinates.Sx();
    List<Integer> feedbackIndices =
        IntStream.range(0, model.getStates().size())
            .filter(i ->
                Arrays.stream(Sx, 0, coordinates.feedbackStateCount()).anyMatch(row -> row[i] != 0))
            .boxed()
            .toList();
    var indices =
        new ArrayList<>(
            Stream.concat(measuredIndices.stream(), feedbackIndices.stream()).distinct().toList());
    for (int k = 0; k < indices.size(); k++) {
      indices.addAll(
          model.listDependencies(indices.get(k)).stream()
              .filter(index -> !indices.contains(index))
              .toList());
    }
    while (indices.size() > measuredIndices.size()) {
      double[] scales = indices.stream().mapToDouble(model::getHalfRange).toArray();
      SystemMode mode =
          findUndetectableMode(
                  Matrices.fromRows(model.linearizeAtTrim(indices).A()),
                  scales,
                  measuredIndices.size())
              .orElse(null);
      if (mode == null) {
        break;
      }
      List<Integer> modeIndices = mode.stateIndices().stream().map(indices::get).sorted().toList();
      if (!Collections.disjoint(modeIndices, feedbackIndices)
          || !Collections.disjoint(modeIndices, measuredIndices)) {
        throw new BadInputException(
            EstimationError.NOT_DETECTABLE,
            listNames(model, measuredIndices),
            LqrError.formatPole(mode),
            listNames(model, modeIndices));
      }
      indices.removeAll(modeIndices);
    }
    return indices.stream().skip(measuredIndices.size()).sorted().toList();
  }

  /// Returns a mode of dx/dt = `A` x that does not decay, and that the first `sensorCount` states
  /// do not reveal.
  ///
  /// @param scales the typical magnitude of each state
  static Optional<SystemMode> findUndetectableMode(
      SimpleMatrix A, double[] scales, int sensorCount) {
    SimpleMatrix inverseScaling =
        SimpleMatrix.diag(Arrays.stream(scales).map(scale -> 1 / scale).toArray());
    SimpleMatrix scaled = inverseScaling.mult(A).mult(SimpleMatrix.diag(scales));
    return UncontrollableModes.findNonDecayingMode(
        scaled.transpose(), SimpleMatrix.identity(scales.length).cols(0, sensorCount));
  }

  static List<String> listNames(EstimatorModel model, List<Integer> indices) {
    return indices.stream().map(index -> model.getStates().get(index).name()).toList();
  }
}
