package org.ctrlbench.experiments.trial;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.models.store.PretrainedModels;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StudyManifestTest {
  private static final String SCORED_MODEL = "{ method = 'cfvi', model = 'saved.ctrl' }";
  private static final String WARM_START =
      "{ method = 'cfvi', settings.start_from = 'saved.ctrl' }";

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {SCORED_MODEL, WARM_START})
  void derivesKeyFromStoredBytesOfModelBesideStudy(String method) throws IOException {
    Path original = PretrainedModels.getFile("sos-cfvi.ctrl");
    Path model = Files.copy(original, directory.resolve("saved.ctrl"));
    List<String> expectedKeys = createManifest(method).keys();
    Files.setLastModifiedTime(model, FileTime.fromMillis(0));
    assertEquals(expectedKeys, createManifest(method).keys());
    // The network is the same. A key computed by saving it again would not change here, and would
    // instead depend on the clock through the archive's timestamps.
    copyArchiveWithComment(original, model);
    assertNotEquals(expectedKeys, createManifest(method).keys());
  }

  @Test
  void changesKeyWhenWarmStartNetworkIsReplaced() throws IOException {
    Path model = directory.resolve("saved.ctrl");
    Files.copy(PretrainedModels.getFile("sos-cfvi.ctrl"), model);
    List<String> originalKeys = createManifest(WARM_START).keys();
    Files.write(model, Files.readAllBytes(PretrainedModels.getFile("sos-rfvi.ctrl")));
    assertNotEquals(originalKeys, createManifest(WARM_START).keys());
  }

  @Test
  void rejectsModelOfOtherMethod() throws IOException {
    Files.copy(PretrainedModels.getFile("sos-rfvi.ctrl"), directory.resolve("saved.ctrl"));
    var error = assertThrows(BadInputException.class, () -> createManifest(SCORED_MODEL));
    assertEquals(TrialError.MODEL_MISMATCH, error.getCode());
    assertEquals("rfvi", error.getField("modelMethod"));
  }

  @Test
  void groupsPlantsIntoJobsAndMergesEqualTrials() throws IOException {
    StudyManifest manifest =
        createManifest("{ method = 'lqr', seeds = 3 }, { method = 'lqr', label = 'duplicate' }");
    assertEquals(8, manifest.keys().size());
    assertEquals(6, Job.countTrials(manifest.createJobs(Shard.ALL)));
    assertEquals(
        List.of(List.of(0L, 0L), List.of(2L, 2L)),
        manifest.createJobs(new Shard(1, 2)).stream()
            .map(job -> job.trials().stream().map(trial -> trial.spec().seed()).toList())
            .toList());
  }

  private StudyManifest createManifest(String methods) throws IOException {
    String text = "tasks = 'sos'\nactual.nu = [1, 1.25]\nmethods = [%s]".formatted(methods);
    Study study = Studies.read(Files.writeString(directory.resolve("study.toml"), text));
    return StudyManifest.of(new StudyContext(study));
  }

  private static void copyArchiveWithComment(Path source, Path target) throws IOException {
    try (var input = new ZipFile(source.toFile());
        var output = new ZipOutputStream(Files.newOutputStream(target))) {
      output.setComment("copy");
      for (ZipEntry entry : input.stream().toList()) {
        output.putNextEntry(new ZipEntry(entry.getName()));
        input.getInputStream(entry).transferTo(output);
      }
    }
  }
}
