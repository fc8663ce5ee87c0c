package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;

/// Properties of the model file format over seeded random tasks and policies: one to four states,
/// one to three inputs, every law and every critic of this module.
class ModelFilePropertyTest {
  @TempDir Path directory;

  static LongStream listSeeds() {
    return LongStream.range(0, 30);
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void roundTripsBytesAndInputsExactly(long seed) {
    var random = new SplittableRandom(seed);
    Model saved = createRandomModel(seed, random);
    Path file = directory.resolve("m.ctrl");
    ModelFile.save(saved, file);
    Model loaded = ModelFile.load(file);
    assertArrayEquals(ModelFile.toBytes(saved), ModelFile.toBytes(loaded));
    int stateCount = saved.task().getCoordinates().size();
    for (int i = 0; i < 20; i++) {
      double[] x = random.doubles(stateCount, -2, 2).toArray();
      assertArrayEquals(saved.policy().control(x), loaded.policy().control(x));
    }
  }

  @ParameterizedTest
  @MethodSource("listSeeds")
  void rejectsPolicyWithOneInvalidArray(long seed) throws IOException {
    var random = new SplittableRandom(seed);
    Model model = createRandomModel(seed, random);
    Path file = directory.resolve("m.ctrl");
    for (int mutation = 0; mutation < 4; mutation++) {
      ModelFile.save(model, file);
      try (var zip = FileSystems.newFileSystem(file)) {
        Path entry = zip.getPath("manifest.json");
        JsonNode manifest = Json.parse(Files.readString(entry));
        List<ArrayNode> vectors = findVectors(manifest.required("policy")).toList();
        ArrayNode vector = vectors.get(random.nextInt(vectors.size()));
        switch (mutation) {
          case 0 -> vector.add(1.0);
          case 1 -> vector.remove(0);
          case 2 -> vector.set(0, "NaN");
          default -> vector.set(0, Json.MAPPER.createObjectNode());
        }
        Files.writeString(entry, manifest.toString());
      }
      var error = assertThrows(BadInputException.class, () -> ModelFile.load(file));
      assertEquals(ErrorLocation.ofFile(file), error.getLocations().getFirst());
    }
  }

  /// Returns every array of numbers below `node`.
  private static Stream<ArrayNode> findVectors(JsonNode node) {
    return node instanceof ArrayNode array && array.path(0).isNumber()
        ? Stream.of(array)
        : node.valueStream().flatMap(ModelFilePropertyTest::findVectors);
  }

  private static Model createRandomModel(long seed, SplittableRandom random) {
    int stateCount = random.nextInt(1, 5);
    int inputCount = random.nextInt(1, Math.min(stateCount, 3) + 1);
    Task task = createRandomTask(stateCount, inputCount, random);
    Basis basis =
        Basis.parse(
            List.of("M(2)", random.nextBoolean() ? "M(3)" : "sin(x0)*M(1)"),
            task.getCoordinates().getFeedbackStateNames());
    Critic critic =
        seed % 2 == 0
            ? new QuadraticCritic(createRandomMatrix(stateCount, stateCount, random))
            : new BasisCritic(basis, createRandomMatrix(1, basis.size(), random)[0]);
    DesignModel plant =
        task.createActualModel(Map.of("a", random.nextDouble(0.5, 2)))
            .withCorrection(
                new double[stateCount][stateCount],
                createRandomMatrix(stateCount, inputCount, random),
                new double[stateCount]);
    Law law =
        switch ((int) (seed % 3)) {
          case 0 -> new LinearLaw(createRandomMatrix(inputCount, stateCount, random));
          case 1 -> new GreedyLaw(critic, plant.getInputGain(), task.cost().input());
          default ->
              new ActorLaw(
                  Collections.nCopies(inputCount, basis),
                  createRandomMatrix(inputCount, basis.size(), random),
                  createRandomMatrix(inputCount, inputCount, random),
                  task.cost().input(),
                  critic);
        };
    RunRecord record =
        new RunRecordBuilder(task.name(), Request.of("random").withSeed(random.nextLong()))
            .setFailure(Status.UNSTABLE, "\"Quoted\", ξ ≤ 1\n")
            .build();
    return new Model(task, new Policy(plant.getFrame(), law), record);
  }

  /// The first `inputCount` states each have an input, and a nonzero trim input.
  private static Task createRandomTask(int stateCount, int inputCount, SplittableRandom random) {
    var toml = new StringBuilder("parameters.a = 1\n");
    toml.append(
        "cost = { Q = %s, R = %s }\n"
            .formatted(Collections.nCopies(stateCount, 1), Collections.nCopies(inputCount, 1)));
    for (int i = 0; i < stateCount; i++) {
      String inputTerm = i < inputCount ? " + (2 + cos(a * x%s)) * (u%s - a)".formatted(i, i) : "";
      toml.append("states.x%s.range = %s\n".formatted(i, random.nextDouble(0.1, 10)));
      toml.append("dynamics.x%s = \"-sin(x%s)%s\"\n".formatted(i, i, inputTerm));
      if (i < inputCount) {
        toml.append("inputs.u%s.unit = \"N\"\nequilibrium.u%s = 1\n".formatted(i, i));
      }
    }
    return Tasks.parseTask("random", toml.toString());
  }

  /// The magnitudes span 40 orders, so that every notation of a JSON number occurs.
  private static double[][] createRandomMatrix(
      int rowCount, int columnCount, SplittableRandom random) {
    double[][] matrix = new double[rowCount][columnCount];
    for (double[] row : matrix) {
      Arrays.setAll(row, _ -> random.nextGaussian() * Math.pow(10, random.nextInt(-20, 21)));
    }
    return matrix;
  }
}
