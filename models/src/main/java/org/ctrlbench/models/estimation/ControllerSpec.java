package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// The numbers that define an [OutputFeedbackLaw], besides its model and its state feedback. A
/// model file stores them, so a saved controller does not depend on design defaults. The arrays are
/// shared, and must not be modified.
///
/// @param measuredIndices the physical states that have a sensor, in ascending order
/// @param estimatedIndices the other states that the filter estimates; the rest stay at their trim
/// @param filter null if the measurement is used as the state
/// @param inputScales the typical deviation of each physical input
public record ControllerSpec(
    LoopTiming timing,
    List<Integer> measuredIndices,
    List<Integer> estimatedIndices,
    Integration integration,
    @Nullable Filter filter,
    CommandMap command,
    double[] inputScales) {
  /// The fixed-step scheme of [StatePropagator].
  ///
  /// @param order 1 or 2
  /// @param substepCount the number of steps in one sample
  public record Integration(int order, int substepCount) {
    static final int MAX_SUBSTEP_COUNT = 64;
  }

  /// The covariances of the extended Kalman filter. Its state is the measured states, the estimated
  /// states, and then any constant disturbance on each input.
  ///
  /// @param measurementVariances one for each measured state
  /// @param processCovariance added once for each sample
  public record Filter(
      boolean hasDisturbances,
      double[] measurementVariances,
      double[][] processCovariance,
      double[] initialVariances) {}

  /// u − ue = `lawGain` v + `appliedGain` (a − ue) + `previousGain` (u⁻ − ue), for the law's design
  /// input v, the predicted applied input a, and the previous command u⁻.
  ///
  /// @param lookAheadSeconds how far beyond the delay the state is predicted, with u⁻ held
  public record CommandMap(
      double lookAheadSeconds,
      double[][] lawGain,
      double[][] appliedGain,
      double[][] previousGain) {}

  public ControllerSpec {
    measuredIndices = List.copyOf(measuredIndices);
    estimatedIndices = List.copyOf(estimatedIndices);
  }

  ControllerSpec withFilter(Filter newFilter) {
    return new ControllerSpec(
        timing, measuredIndices, estimatedIndices, integration, newFilter, command, inputScales);
  }

  /// Returns the physical states that the controller models, in the filter's order.
  List<Integer> listModeledIndices() {
    return Stream.concat(measuredIndices.stream(), estimatedIndices.stream()).toList();
  }

  /// Returns the length of the filter's state, or the number of measured states without a filter.
  int getEstimateSize() {
    return listModeledIndices().size()
        + (filter != null && filter.hasDisturbances() ? inputScales.length : 0);
  }

  /// Rejects a specification from a file that does not fit a plant of these dimensions.
  void requireValid(int stateCount, int inputCount) {
    List<Integer> indices = listModeledIndices();
    require(
        !measuredIndices.isEmpty()
            && Set.copyOf(indices).size() == indices.size()
            && indices.stream().allMatch(index -> index >= 0 && index < stateCount)
            && (filter != null || estimatedIndices.isEmpty()),
        "list of states");
    require(
        (integration.order() == 1 || integration.order() == 2)
            && integration.substepCount() >= 1
            && integration.substepCount() <= Integration.MAX_SUBSTEP_COUNT,
        "integration");
    require(isPositive(inputScales, inputCount), "input_scales");
    require(
        command.lookAheadSeconds() >= 0
            && command.lookAheadSeconds() <= LawRedesigner.MAX_LOOK_AHEAD * timing.sampleTime()
            && Stream.of(command.lawGain(), command.appliedGain(), command.previousGain())
                .allMatch(gain -> isSquare(gain, inputCount)),
        "command");
    require(
        filter == null
            || (isPositive(filter.measurementVariances(), measuredIndices.size())
                && isPositive(filter.initialVariances(), getEstimateSize())
                && isSquare(filter.processCovariance(), getEstimateSize())),
        "filter");
  }

  private static boolean isPositive(double[] values, int length) {
    return values.length == length
        && Arrays.stream(values).allMatch(value -> value > 0 && Double.isFinite(value));
  }

  private static boolean isSquare(double[][] matrix, int size) {
    return matrix.length == size
        && Arrays.stream(matrix).allMatch(row -> row.length == size && Matrices.isFinite(row));
  }

  private static void require(boolean isValid, String key) {
    if (!isValid) {
      throw new BadInputException(EstimationError.INVALID_SPEC, key);
    }
  }
}
