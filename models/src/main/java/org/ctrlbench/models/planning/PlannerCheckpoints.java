package org.ctrlbench.models.planning;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ctrlbench.models.method.Checkpoint;

/// Divides a run's checkpoint among the planner's calls, one for each round.
///
/// A resumed run repeats the episodes and the identification, which are deterministic. Each call of
/// the planner then finds the state that it last saved, so a finished call takes no iteration.
final class PlannerCheckpoints {
  private final Checkpoint runCheckpoint;
  private final Map<Integer, byte[]> statesByRound;

  PlannerCheckpoints(Checkpoint runCheckpoint) {
    this.runCheckpoint = runCheckpoint;
    this.statesByRound =
        runCheckpoint.loadState(PlannerCheckpoints::decodeStates).orElseGet(TreeMap::new);
  }

  /// Returns the checkpoint of the planner's call in round `roundIndex`.
  Checkpoint getRoundCheckpoint(int roundIndex) {
    return new Checkpoint() {
      @Override
      public <T> Optional<T> loadState(Function<byte[], T> reader) {
        return Optional.ofNullable(statesByRound.get(roundIndex)).map(reader);
      }

      @Override
      public void saveState(Supplier<byte[]> state) {
        if (!runCheckpoint.equals(Checkpoint.NONE)) {
          statesByRound.put(roundIndex, state.get());
          runCheckpoint.saveState(PlannerCheckpoints.this::encodeStates);
        }
      }
    };
  }

  /// Each state is written as its round index, its length and its bytes.
  private byte[] encodeStates() {
    var buffer =
        ByteBuffer.allocate(
            statesByRound.values().stream()
                .mapToInt(state -> 2 * Integer.BYTES + state.length)
                .sum());
    statesByRound.forEach(
        (roundIndex, state) -> buffer.putInt(roundIndex).putInt(state.length).put(state));
    return buffer.array();
  }

  private static Map<Integer, byte[]> decodeStates(byte[] content) {
    var states = new TreeMap<Integer, byte[]>();
    for (var buffer = ByteBuffer.wrap(content); buffer.hasRemaining(); ) {
      int roundIndex = buffer.getInt();
      byte[] state = new byte[Math.min(buffer.getInt(), content.length)];
      buffer.get(state);
      states.put(roundIndex, state);
    }
    return states;
  }
}
