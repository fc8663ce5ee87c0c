package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.tuning.RandomSearch;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// Opens files of format version 2. The fixtures are never regenerated.
class FormatVersion2Test {
  private static final Path FIXTURE_DIRECTORY =
      Path.of(System.getProperty("ctrlbench.root"), "experiments/src/test/resources/format-2");
  private static final OutputDirectory RESULTS =
      new OutputDirectory(FIXTURE_DIRECTORY.resolve("results"));

  @TempDir Path directory;

  @Test
  void readsSameTrialsFromStudyFileAndManifest() {
    StudyManifest manifest = RESULTS.readManifest();
    Study study = Studies.read(FIXTURE_DIRECTORY.resolve("study.toml"));
    Study tuned = new RandomSearch(new StudyContext(study)).applyResults(manifest.tuningResults());
    assertEquals(2, manifest.formatVersion());
    assertEquals(1, manifest.tuningResults().size());
    assertEquals(Json.toTree(manifest.study().trials()), Json.toTree(tuned.trials()));
  }

  @Test
  void readsEveryKeyOfTrialRecords() throws IOException {
    for (String key : RESULTS.readManifest().keys()) {
      JsonNode actual =
          Json.parse(Json.formatIndented(RESULTS.getTrials().findRecord(key).orElseThrow()));
      readRecord(OutputDirectory.getRecordFileName(key))
          .propertyStream()
          .filter(entry -> !entry.getKey().equals("checksum"))
          .forEach(entry -> assertEquals(entry.getValue(), actual.get(entry.getKey())));
    }
  }

  /// The models include estimators for a delay and an unmeasured state, on the nominal model and on
  /// an identified one.
  @Test
  void reproducesRecordedCostOfEachModel() {
    for (String key : RESULTS.readManifest().keys()) {
      RunRecord record = RESULTS.getTrials().findRecord(key).orElseThrow().run();
      Model model = ModelFile.load(RESULTS.path().resolve(OutputDirectory.getModelFileName(key)));
      RunRecord actual = new Trainer(model.task()).testModel(model, record.getPlant(), 1).record();
      double standardError = Objects.requireNonNullElse(record.meanCostStandardError(), 0.0);
      assertEquals(record.status(), actual.status(), key);
      assertEquals(
          record.meanCost(), actual.meanCost(), 1e-4 * record.meanCost() + 4 * standardError, key);
    }
  }

  @Test
  void reportsOutputDirectoryWithoutTraining() throws IOException {
    JsonNode rows =
        CliRunner.runForJson("report --out", directory, RESULTS.path()).required("rows");
    assertEquals(RESULTS.readManifest().keys().size(), rows.size());
    for (JsonNode row : rows) {
      JsonNode stored = readRecord(row.required("record").asString());
      for (String key : List.of("actual", "scenario", "budget", "status", "mean_cost")) {
        assertEquals(stored.required(key), row.required(key), key);
      }
    }
    assertEquals(
        RESULTS.readManifest().keys().size(),
        Studies.read(directory.resolve(OutputDirectory.TUNED_STUDY_FILE)).trials().size());
  }

  private static JsonNode readRecord(String relativePath) throws IOException {
    return Json.parse(Files.readString(RESULTS.path().resolve(relativePath)));
  }
}
