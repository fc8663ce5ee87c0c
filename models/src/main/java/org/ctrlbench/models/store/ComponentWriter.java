package org.ctrlbench.models.store;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.QuadraticCritic;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Converts the parts of a law to JSON. [ComponentReader] is the inverse.
final class ComponentWriter {
  private final ArchiveEntries entries;

  ComponentWriter(ArchiveEntries entries) {
    this.entries = entries;
  }

  JsonNode writeCritic(Critic critic) {
    return switch (critic) {
      case QuadraticCritic quadratic ->
          createNode("quadratic").set("P", Json.toTree(quadratic.P()));
      case BasisCritic weighted ->
          createNode("basis")
              .set("basis", Json.toTree(weighted.basis().getTerms()))
              .set("weights", Json.toTree(weighted.weights()));
      default -> writeWithCriticFormat(critic);
    };
  }

  private JsonNode writeWithCriticFormat(Critic critic) {
    for (CriticFormat format : ServiceLoader.load(CriticFormat.class)) {
      Optional<JsonNode> description = format.write(critic, entries);
      if (description.isPresent()) {
        return createNode(format.kind()).set("description", description.get());
      }
    }
    throw new BadInputException(
        StoreError.UNSUPPORTED_COMPONENT, "critic", critic.getClass().getName());
  }

  /// g is stored too, because an identified plant's may differ from the task's.
  static JsonNode writeInputGain(InputGain gain) {
    // The sign of a derivative that is 0 depends on the form of the equations, which is not stored.
    List<Expr> matrix =
        gain.deriveUncorrectedGain().stream()
            .map(entry -> ExprFactory.isConstant(entry, 0) ? ZERO : entry)
            .toList();
    return Json.MAPPER
        .createObjectNode()
        .set("parameters", Json.toTree(gain.getParameterValues()))
        .set("matrix", ExpressionFormat.writeExpressions(matrix))
        .set("offset", Json.toTree(gain.getCorrectionOffset()))
        .set("trim", Json.toTree(gain.getTrim()));
  }

  static ObjectNode createNode(String kind) {
    return Json.MAPPER.createObjectNode().put("kind", kind);
  }
}
