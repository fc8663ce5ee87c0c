package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

class CheckpointFileTest {
  private static final Task TASK = TestTasks.createScalarTask("a * x + u", "");
  private static final Request REQUEST = Request.of("lqr");
  private static final byte[] STATE = {1, 2, 3};

  @TempDir Path directory;

  @Test
  void resumesOnlyTheSameRequest() {
    JsonNode settings = Json.toTree(Map.of("iterations", 5));
    saveState(createCheckpoint(REQUEST, settings));
    CheckpointFile resumed = createCheckpoint(REQUEST.withThreadCount(7), settings);
    assertArrayEquals(STATE, loadState(resumed).orElseThrow());
    assertTrue(resumed.getPreviousSeconds() > 0);
    for (Request other :
        List.of(REQUEST.withSeed(1), REQUEST.withActual("a", 2), REQUEST.withInitialState(1))) {
      assertTrue(loadState(createCheckpoint(other, settings)).isEmpty());
    }
    assertTrue(
        loadState(createCheckpoint(REQUEST, Json.toTree(Map.of("iterations", 6)))).isEmpty());
    resumed.discard();
    assertTrue(loadState(resumed).isEmpty());
  }

  @Test
  void doesNotResumeAfterInitialModelIsReplaced() {
    Path initialModel = directory.resolve("initial.ctrl");
    JsonNode settings = Json.toTree(Map.of("start_from", initialModel.toString()));
    var trainer = new Trainer(TASK);
    ModelFile.save(trainer.train(REQUEST).model().orElseThrow(), initialModel);
    saveState(createCheckpoint(REQUEST, settings));
    assertTrue(loadState(createCheckpoint(REQUEST, settings)).isPresent());
    ModelFile.save(trainer.train(REQUEST.withSeed(1)).model().orElseThrow(), initialModel);
    assertTrue(loadState(createCheckpoint(REQUEST, settings)).isEmpty());
  }

  @Test
  void rejectsCheckpointOfOtherBuildAndKeepsIt() {
    Path path = directory.resolve("run.checkpoint");
    var original = new CheckpointFile(path, () -> Digests.digestJson("first build"));
    saveState(original);
    var rebuilt = new CheckpointFile(path, () -> Digests.digestJson("second build"));
    var error = assertThrows(BadInputException.class, () -> loadState(rebuilt));
    assertEquals(StoreError.CHECKPOINT_FROM_OTHER_BUILD, error.getCode());
    assertArrayEquals(STATE, loadState(original).orElseThrow());
  }

  @Test
  void rejectsEveryTruncationAndEveryCorruptByte() throws IOException {
    var checkpoint =
        new CheckpointFile(directory.resolve("run.checkpoint"), () -> Digests.digestJson("build"));
    saveState(checkpoint);
    byte[] original = Files.readAllBytes(checkpoint.getPath());
    for (int index = 0; index < original.length; index++) {
      byte[] flipped = original.clone();
      flipped[index] ^= 1;
      for (byte[] corrupt : List.of(flipped, Arrays.copyOf(original, index))) {
        Files.write(checkpoint.getPath(), corrupt);
        var error = assertThrows(BadInputException.class, () -> loadState(checkpoint));
        assertEquals(StoreError.CORRUPT_CHECKPOINT, error.getCode());
      }
    }
  }

  private CheckpointFile createCheckpoint(Request request, JsonNode settings) {
    return new CheckpointFile(directory.resolve("model.ctrl"), TASK, request, settings);
  }

  private static void saveState(CheckpointFile checkpoint) {
    assertTrue(loadState(checkpoint).isEmpty());
    checkpoint.saveState(() -> STATE);
  }

  private static Optional<byte[]> loadState(CheckpointFile checkpoint) {
    return checkpoint.loadState(Function.identity());
  }
}
