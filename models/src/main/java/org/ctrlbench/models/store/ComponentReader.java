package org.ctrlbench.models.store;

import static org.ctrlbench.envs.expr.ExprVectors.createVector;

import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.QuadraticCritic;
import tools.jackson.databind.JsonNode;

/// Reads the parts of a law from JSON, and checks every dimension against the task.
final class ComponentReader {
  private final Task task;
  private final ArchiveEntries entries;
  private final int stateCount;
  private final int inputCount;
  private final int feedbackStateCount;

  ComponentReader(Task task, ArchiveEntries entries) {
    this.task = task;
    this.entries = entries;
    this.stateCount = task.equations().getStates().size();
    this.inputCount = task.equations().getInputs().size();
    this.feedbackStateCount = task.getCoordinates().feedbackStateCount();
  }

  Law readActorLaw(JsonNode node) {
    double[][] weights = Json.MAPPER.convertValue(node.required("weights"), double[][].class);
    Require.length("weights", weights.length, inputCount, "input");
    var bases = new ArrayList<Basis>();
    for (int j = 0; j < inputCount; j++) {
      bases.add(readBasis(node.required("bases").required(j)));
      Require.vector("weights", weights[j], bases.get(j).size());
    }
    return new ActorLaw(
        bases,
        weights,
        readMatrix(node, "mix", inputCount, inputCount),
        task.cost().input(),
        readCritic(node.path("critic")));
  }

  private Basis readBasis(JsonNode terms) {
    List<String> expressions = terms.valueStream().map(term -> term.asString("")).toList();
    return Basis.parse(expressions, task.getCoordinates().getFeedbackStateNames());
  }

  Critic readCritic(JsonNode node) {
    String kind = node.path("kind").asString("");
    if (kind.equals("quadratic")) {
      return new QuadraticCritic(readMatrix(node, "P", feedbackStateCount, feedbackStateCount));
    }
    if (kind.equals("basis")) {
      Basis basis = readBasis(node.required("basis"));
      return new BasisCritic(basis, readVector(node, "weights", basis.size()));
    }
    for (CriticFormat format : ServiceLoader.load(CriticFormat.class)) {
      if (format.kind().equals(kind)) {
        return format.read(node.path("description"), entries, task);
      }
    }
    throw createUnknownKindError("critic", node);
  }

  InputGain readInputGain(JsonNode node) {
    // Format 1 has no matrix, and uses the task's.
    Equations equations =
        node.has("matrix") ? readInputEquations(node.path("matrix")) : task.equations();
    Plant plant = equations.createNominalPlant();
    plant = plant.withParameters(readVector(node, "parameters", plant.getParameterValues().length));
    if (node.hasNonNull("offset")) {
      plant =
          plant.withCorrection(
              AffineCorrection.ofInputMatrix(readMatrix(node, "offset", stateCount, inputCount)));
    }
    return new InputGain(plant, task.frame().withTrim(readTrim(node.path("trim"))));
  }

  /// Returns the equations dx/dt = g u, whose input gain is the stored g.
  private Equations readInputEquations(JsonNode matrix) {
    Equations source = task.equations();
    List<String> names =
        Stream.concat(source.getStateNames().stream(), source.getParameterNames().stream())
            .toList();
    List<Expr> g = ExpressionFormat.readExpressions(matrix, names, stateCount * inputCount);
    List<Expr> u = source.getInputNames().stream().map(ExprFactory::createVariable).toList();
    return new Equations(
        source.getStates(),
        source.getInputs(),
        source.getParameters(),
        createVector(
            stateCount, i -> ExprVectors.dot(g.subList(i * inputCount, (i + 1) * inputCount), u)));
  }

  Trim readTrim(JsonNode node) {
    return new Trim(readVector(node, "x", stateCount), readVector(node, "u", inputCount));
  }

  private static double[] readVector(JsonNode node, String key, int length) {
    double[] vector = Json.MAPPER.convertValue(node.required(key), double[].class);
    Require.vector(key, vector, length);
    return vector;
  }

  static double[][] readMatrix(JsonNode node, String key, int rowCount, int columnCount) {
    double[][] matrix = Json.MAPPER.convertValue(node.required(key), double[][].class);
    Require.shape(key, matrix, rowCount, columnCount);
    return matrix;
  }

  static BadInputException createUnknownKindError(String component, JsonNode node) {
    return new BadInputException(
        StoreError.UNKNOWN_COMPONENT_KIND, component, node.path("kind").asString(""));
  }
}
