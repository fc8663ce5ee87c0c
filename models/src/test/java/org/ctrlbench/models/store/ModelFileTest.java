package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ModelFileTest {
  private static final Task BADLY_SCALED_TASK =
      Tasks.parseTask(
          "badly-scaled",
          """
          parameters.a = 1
          states.position = { range = 1000 }
          states.heading = { range = 0.01, angle = true }
          inputs.u = { limit = [-3, 5] }
          dynamics.position = "1e5 * sin(heading)"
          dynamics.heading = "0.01 * a * (2 + cos(position / 300)) * (u - a)"
          equilibrium.u = 1
          cost = { Q = [1e-6, 1e4], R = 1 }
          """);

  @TempDir Path directory;

  /// Returns a greedy policy on a model with changed parameters, a correction and a shifted trim.
  private static Model createModel() {
    var trainer = new Trainer(BADLY_SCALED_TASK);
    DesignModel plant =
        BADLY_SCALED_TASK
            .createActualModel(Map.of("a", 1.1))
            .withCorrection(new double[2][2], new double[][] {{0.3}, {1e-3}}, new double[2]);
    var law =
        new GreedyLaw(
            new QuadraticCritic(trainer.getProblem().lqr().P()),
            plant.getInputGain(),
            BADLY_SCALED_TASK.cost().input());
    return new Model(
        BADLY_SCALED_TASK,
        new Policy(plant.getFrame(), law),
        trainer.train(Request.of("lqr")).record());
  }

  @Test
  void roundTripsValuesAndInputsExactly() {
    Model saved = createModel();
    ModelFile.save(saved, directory.resolve("m.ctrl"));
    Model loaded = ModelFile.load(directory.resolve("m.ctrl"));
    assertEquals(Json.toTree(saved.record()).toString(), Json.toTree(loaded.record()).toString());
    var random = new SplittableRandom(6);
    for (int k = 0; k < 200; k++) {
      double[] x = {
        random.nextDouble(-2000, 2000), random.nextDouble(-0.02, 0.02) + 2 * Math.PI * (k % 3)
      };
      assertArrayEquals(saved.policy().control(x), loaded.policy().control(x));
      assertEquals(saved.policy().estimateValue(x), loaded.policy().estimateValue(x));
    }
    assertEquals(5, loaded.policy().control(new double[] {0, -1})[0], 1e-12);
  }

  @Test
  void rejectsCorruptFileOrReadsItUnchanged() throws IOException {
    Model model = createModel();
    byte[] original = ModelFile.toBytes(model);
    double[] x = {100, 0.002};
    var random = new SplittableRandom(7);
    Path file = directory.resolve("damaged.ctrl");
    for (int trial = 0; trial < 400; trial++) {
      byte[] bytes =
          trial % 2 == 0
              ? Arrays.copyOf(original, random.nextInt(original.length))
              : original.clone();
      if (trial % 2 == 1) {
        bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
      }
      Files.write(file, bytes);
      try {
        assertArrayEquals(model.policy().control(x), ModelFile.load(file).policy().control(x));
      } catch (BadInputException error) {
        assertEquals(ErrorLocation.ofFile(file), error.getLocations().getFirst());
      }
    }
  }

  @Test
  void rejectsLaterFormatVersion() throws IOException {
    Path file = directory.resolve("later.ctrl");
    ModelFile.save(createModel(), file);
    try (var zip = FileSystems.newFileSystem(file)) {
      Path manifest = zip.getPath("manifest.json");
      Files.writeString(
          manifest,
          Files.readString(manifest).replace("\"format_version\" : 2", "\"format_version\" : 3"));
    }
    var error = assertThrows(BadInputException.class, () -> ModelFile.load(file));
    assertEquals(CommonError.UNSUPPORTED_FORMAT_VERSION, error.getCode());
    assertEquals(3, error.getField("version"));
  }
}
