package org.ctrlbench.fvi.training;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.models.Json;

/// The state between two iterations. Each fit starts with zero optimizer moments and each random
/// stream is keyed by its iteration, so a run that resumes from this state ends with identical
/// weights.
///
/// @param selectedWeights the result if the run ended now
/// @param storedStates the RTDP buffer, oldest first, or the states of the latest validation
record TrainingState(
    EnsembleWeights weights,
    EnsembleWeights selectedWeights,
    List<double[]> storedStates,
    TrainingHistory history) {
  private record CheckpointHeader(
      TrainingHistory history, @JsonProperty("states") int stateCount) {}

  /// Returns the number of completed iterations, including the warm start.
  int getCompletedCount() {
    return history.losses().size();
  }

  TrainingState withWeights(EnsembleWeights newWeights) {
    return new TrainingState(newWeights, selectedWeights, storedStates, history);
  }

  TrainingState withStoredStates(List<double[]> newStates) {
    return new TrainingState(weights, selectedWeights, newStates, history);
  }

  TrainingState withHistory(TrainingHistory newHistory) {
    return new TrainingState(weights, selectedWeights, storedStates, newHistory);
  }

  /// Selects the current weights, which are those of `iteration`, as the result.
  TrainingState selectCurrentWeights(int iteration) {
    return new TrainingState(
        weights, weights, storedStates, history.withSelectedIteration(iteration));
  }

  /// Serializes the checkpoint, big-endian: the header length, the JSON header, both sets of
  /// weights as floats, and the stored states as doubles.
  byte[] toBytes() {
    byte[] header =
        Json.formatIndented(new CheckpointHeader(history, storedStates.size()))
            .getBytes(StandardCharsets.UTF_8);
    int weightCount = 2 * weights.getMemberCount() * weights.architecture().getParameterCount();
    int stateEntryCount = storedStates.stream().mapToInt(state -> state.length).sum();
    var buffer =
        ByteBuffer.allocate(
            Integer.BYTES
                + header.length
                + Float.BYTES * weightCount
                + Double.BYTES * stateEntryCount);
    buffer.putInt(header.length).put(header);
    writeWeights(buffer, weights);
    writeWeights(buffer, selectedWeights);
    storedStates.stream().flatMapToDouble(Arrays::stream).forEachOrdered(buffer::putDouble);
    return buffer.array();
  }

  /// Parses the output of [#toBytes].
  ///
  /// @param initialWeights supplies the architecture and the member count
  /// @param stateDimension the number of design states
  static TrainingState fromBytes(
      byte[] content, EnsembleWeights initialWeights, int stateDimension) {
    ByteBuffer buffer = ByteBuffer.wrap(content);
    int headerLength = buffer.getInt();
    String headerJson = new String(content, Integer.BYTES, headerLength, StandardCharsets.UTF_8);
    CheckpointHeader header =
        Json.MAPPER.convertValue(Json.parse(headerJson), CheckpointHeader.class);
    buffer.position(Integer.BYTES + headerLength);
    EnsembleWeights weights = readWeights(buffer, initialWeights);
    EnsembleWeights selectedWeights = readWeights(buffer, initialWeights);
    long expectedBytes = (long) Double.BYTES * stateDimension * header.stateCount();
    if (buffer.remaining() != expectedBytes) {
      throw new IllegalArgumentException(
          "Expected %s bytes of stored states, found %s."
              .formatted(expectedBytes, buffer.remaining()));
    }
    double[][] states = new double[header.stateCount()][stateDimension];
    DoubleBuffer stateEntries = buffer.asDoubleBuffer();
    for (double[] state : states) {
      stateEntries.get(state);
    }
    return new TrainingState(weights, selectedWeights, List.of(states), header.history());
  }

  private static void writeWeights(ByteBuffer buffer, EnsembleWeights weights) {
    for (float[] member : weights.members()) {
      buffer.asFloatBuffer().put(member);
      buffer.position(buffer.position() + Float.BYTES * member.length);
    }
  }

  private static EnsembleWeights readWeights(ByteBuffer buffer, EnsembleWeights template) {
    float[][] members =
        new float[template.getMemberCount()][template.architecture().getParameterCount()];
    for (float[] member : members) {
      buffer.asFloatBuffer().get(member);
      buffer.position(buffer.position() + Float.BYTES * member.length);
    }
    return new EnsembleWeights(template.architecture(), List.of(members));
  }
}
