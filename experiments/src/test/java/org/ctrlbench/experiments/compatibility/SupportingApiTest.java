package org.ctrlbench.experiments.compatibility;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.Experiments;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.StabilityCheck;
import org.ctrlbench.models.store.ArchiveEntries;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Uses the types that the documented API needs but the documentation does not show.
class SupportingApiTest {
  @Test
  void runsStudy(@TempDir Path directory) throws IOException {
    Path studyFile =
        Files.writeString(
            directory.resolve("study.toml"),
            "tasks = [\"sos\"]\nmethods = [\"lqr\"]\noptimum = false\n");
    Path output = directory.resolve("results");
    Results results = Experiments.runStudy(Studies.read(studyFile), output);
    assertEquals(1, results.rows().size());
    assertTrue(Files.exists(output.resolve("report.html")));
  }

  @Test
  void checksPolicy() {
    var trainer = new Trainer(Tasks.load("sos"));
    Policy policy = trainer.train(Request.of("lqr")).model().orElseThrow().policy();
    StabilityCheck check = trainer.evaluator(Map.of(), 1).check(policy);
    assertTrue(check.isPassed());
  }

  @Test
  void storesEntriesOfCriticFormat() {
    var entries = new ArchiveEntries();
    entries.put("weights", new byte[] {1, 2});
    assertArrayEquals(new byte[] {1, 2}, entries.get("weights"));
  }
}
