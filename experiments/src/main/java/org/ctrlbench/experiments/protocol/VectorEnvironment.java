package org.ctrlbench.experiments.protocol;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.step.StepBatch;
import org.ctrlbench.envs.step.StepResult;
import org.ctrlbench.experiments.protocol.ServedPlant.TaskDescription;
import org.jspecify.annotations.Nullable;

/// Copies of a plant with Gymnasium's conventions. An episode is truncated at the task's horizon,
/// and the step after its last one resets that copy. A request that does not fit the budget changes
/// nothing. Not thread-safe.
final class VectorEnvironment {
  static final int MAX_COUNT = 65_536;

  private final ServedPlant plant;
  private final TaskDescription description;
  private final StepBatch batch;
  private final SplittableRandom[] randoms;

  /// For each copy, the steps that are left in its episode.
  private final long[] remainingStepCounts;

  VectorEnvironment(ServedPlant plant, long requestedCount) {
    if (requestedCount < 1 || requestedCount > MAX_COUNT) {
      throw new BadInputException(ProtocolError.TOO_MANY_ENVIRONMENTS, MAX_COUNT, requestedCount);
    }
    int count = (int) requestedCount;
    this.plant = plant;
    description = plant.getDescription();
    batch = plant.getStepPlant().createBatch(count);
    randoms = new SplittableRandom[count];
    Arrays.setAll(randoms, SplittableRandom::new);
    remainingStepCounts = new long[count];
  }

  ServedPlant getPlant() {
    return plant;
  }

  /// Reads a seed for each copy, and optionally an initial state for each. Returns the
  /// observations.
  byte[] resetEpisodes(ByteBuffer payload) {
    int count = batch.size();
    long[] seeds = new long[count];
    Arrays.setAll(seeds, _ -> payload.getLong());
    int stateLength = payload.remaining() / Double.BYTES / count;
    double[][] states = Payloads.readRows("state", payload, count, stateLength);
    for (int i = 0; i < count && stateLength > 0; i++) {
      plant.checkInitialState(states[i]);
    }
    plant.getMeter().requireAvailable(new PlantUsage(count, 0, 0, count));
    double[][] observations = new double[count][];
    for (int i = 0; i < count; i++) {
      randoms[i] = new SplittableRandom(seeds[i]);
      observations[i] = resetEpisode(i, stateLength == 0 ? null : states[i]);
    }
    return Payloads.writeRows(observations);
  }

  /// Reads an action for each copy. Returns the observations, the rewards, and the flags
  /// `terminated` and `truncated`.
  byte[] applyActions(ByteBuffer payload) {
    int count = batch.size();
    double[] @Nullable [] inputs =
        Payloads.readRows("The action", payload, count, description.actions().size());
    int resetCount = 0;
    for (int i = 0; i < count; i++) {
      if (remainingStepCounts[i] == 0) {
        inputs[i] = null;
        resetCount++;
      }
    }
    double seconds = (count - resetCount) * description.sampleTime();
    plant.getMeter().requireAvailable(new PlantUsage(resetCount, 0, seconds, count));
    Iterator<StepResult> results = batch.applyInputs(inputs).iterator();

    int rewardOffset = count * description.observations().size() * Double.BYTES;
    int flagOffset = rewardOffset + count * Double.BYTES;
    byte[] responseBytes = new byte[flagOffset + 2 * count];
    ByteBuffer response = Payloads.wrapBytes(responseBytes);
    for (int i = 0; i < count; i++) {
      double[] observation;
      if (remainingStepCounts[i] == 0) {
        observation = resetEpisode(i, null);
      } else {
        StepResult result = results.next();
        observation = result.observation();
        remainingStepCounts[i]--;
        response.putDouble(rewardOffset + i * Double.BYTES, -computeCost(result, i));
        if (result.terminated() || result.truncated() || remainingStepCounts[i] == 0) {
          remainingStepCounts[i] = 0;
          response.put(flagOffset + (result.terminated() ? 0 : count) + i, (byte) 1);
        }
      }
      for (double value : observation) {
        response.putDouble(value);
      }
    }
    return responseBytes;
  }

  /// A diverged episode is charged its last cost rate until the horizon. Otherwise diverging early
  /// would raise the return.
  private double computeCost(StepResult result, int index) {
    double remainingSeconds = remainingStepCounts[index] * description.sampleTime();
    return result.cost() + (result.terminated() ? result.costRate() * remainingSeconds : 0);
  }

  private double[] resetEpisode(int index, double @Nullable [] state) {
    SplittableRandom random = randoms[index];
    long noiseSeed = random.nextLong();
    double[] observation =
        batch.resetEpisode(
            index, noiseSeed, state == null ? plant.sampleInitialState(random) : state);
    remainingStepCounts[index] = description.episodeSteps();
    return observation;
  }
}
