package org.ctrlbench.models.method;

import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/// Persistent storage for the state of a long run, from which it resumes after an interruption.
public interface Checkpoint {
  /// Stores nothing.
  Checkpoint NONE = new Checkpoint() {};

  /// Returns the state that this run last saved, decoded by `reader`. A method that saves must call
  /// this first.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if the state is corrupt or `reader` throws
  default <T> Optional<T> loadState(Function<byte[], T> reader) {
    return Optional.empty();
  }

  /// Replaces the saved state. `state` is called before this method returns, or not at all.
  default void saveState(Supplier<byte[]> state) {}

  /// Returns the training time that preceded the loaded state, in seconds.
  default double getPreviousSeconds() {
    return 0;
  }
}
