package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.CheckpointFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Resumes a checkpoint that release 0.1.0 wrote after one warm-start and three main iterations.
class ReleaseCheckpointTest {
  private static final Path FIXTURE = Path.of("src/test/resources/checkpoint-0.1.0");
  private static final String CHECKPOINT_NAME = "model.ctrl.e2f44fca.checkpoint";

  @TempDir Path directory;

  @Test
  void resumesWithResultsOfRelease() throws IOException {
    Files.copy(FIXTURE.resolve(CHECKPOINT_NAME), directory.resolve(CHECKPOINT_NAME));
    var trainer =
        new Trainer(Tasks.parseTask("task", Files.readString(FIXTURE.resolve("task.toml"))));
    Request request = Request.of("rfvi").withPreset(Preset.PAPER);
    var checkpoint =
        new CheckpointFile(
            directory.resolve("model.ctrl"),
            trainer.getTask(),
            request,
            trainer.trial(request).settings());
    var completedCounts = new ArrayList<Integer>();
    RunRecord record =
        trainer
            .withProgress((completedCount, _) -> completedCounts.add(completedCount))
            .train(new RfviMethod(), request, checkpoint)
            .record();
    assertEquals(List.of(5, 6, 7), completedCounts);
    // The expected values are those of the release's uninterrupted run.
    assertEquals(1.14073466, record.meanCost(), 1e-6);
    assertEquals(0.23236259, record.diagnostics().at("/losses/6").asDouble(), 1e-6);
    assertEquals(4.52846807, record.diagnostics().at("/surveys/3/mean_cost").asDouble(), 1e-6);
    assertEquals(34560, record.counts().sampleCount());
  }
}
