package org.ctrlbench.experiments.remote;

import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;

/// A learning method in another process, which uses the Python client or its protocol.
///
/// @param name its label in tables
/// @param command a shell command. It comes from the command line and never from a file.
/// @param timeout the longest time for which the learner may send no request
/// @param timeoutName how error messages refer to `timeout`, such as the option that sets it
public record ExternalLearner(String name, String command, Duration timeout, String timeoutName) {
  public String getName() {
    return name;
  }

  /// Returns text that changes when the command or its source files do. It is part of the trial
  /// key.
  public String getIdentity() {
    return SourceDigest.digestCommand(command);
  }

  /// Runs the learner once, on the plant and with the seed and the budget of `request`.
  ///
  /// @param timeLimit for the whole run, with the scoring of its submissions
  /// @param scorer is applied to each submitted policy, which is valid during that call only
  /// @throws java.util.concurrent.CancellationException if the thread is interrupted
  public <T> LearnerResult<T> runLearner(
      Trainer trainer, Request request, Optional<Duration> timeLimit, Function<Policy, T> scorer) {
    return new LearnerSession<>(this, trainer, request, scorer).runProcess(timeLimit);
  }
}
