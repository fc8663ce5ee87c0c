package org.ctrlbench.experiments.remote;

import java.time.Duration;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.Policy;

/// A controller program that follows [LineProtocol] and keeps state for each trajectory. It is
/// called once for each sample. A request line has the trajectory's id and its observation.
///
/// @param scenario supplies the sample time and the sensors
/// @param timeoutName how error messages refer to `timeout`, such as the option that sets it
public record StatefulSubprocessController(
    Task task, Scenario scenario, String command, Duration timeout, String timeoutName)
    implements ExternalController {
  @Override
  public String getName() {
    return MessageFormats.truncateText(command.strip());
  }

  /// Returns a new value on each call, since a command's text does not determine its behavior.
  @Override
  public String getIdentity() {
    return UUID.randomUUID().toString();
  }

  @Override
  public <T> T applyToPolicy(Function<Policy, T> action) {
    int inputCount = task.equations().getInputs().size();
    try (var process = new ControllerProcess(command, timeout, timeoutName, inputCount)) {
      ObservationLaw.ActionSource source =
          (ids, observations) ->
              process
                  .requestInputs(
                      IntStream.range(0, ids.length)
                          .mapToObj(k -> prependId(ids[k], observations[k]))
                          .toList(),
                      1)
                  .toArray(double[][]::new);
      return action.apply(new Policy(task.frame(), new ObservationLaw(task, scenario, source)));
    }
  }

  private static double[] prependId(long id, double[] observation) {
    return DoubleStream.concat(DoubleStream.of((double) id), DoubleStream.of(observation))
        .toArray();
  }
}
