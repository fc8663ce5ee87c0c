package org.ctrlbench.models.store;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.estimation.CandidateProgram;
import org.ctrlbench.models.estimation.ControllerSpec;
import org.ctrlbench.models.estimation.EstimationError;
import org.ctrlbench.models.estimation.EstimatorModel;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Stores an [OutputFeedbackLaw] as its state feedback, its model's equations and its numbers.
final class OutputFeedbackFormat implements LawFormat {
  @Override
  public String getKind() {
    return "output_feedback";
  }

  @Override
  public Optional<JsonNode> writeLaw(Law law, ArchiveEntries entries) {
    if (!(law instanceof OutputFeedbackLaw controller)) {
      return Optional.empty();
    }
    ObjectNode description =
        Json.MAPPER
            .createObjectNode()
            .set(
                "state_feedback",
                PolicyFormat.writePolicy(
                    new Policy(controller.getFrame(), controller.getStateFeedback()), entries))
            .set("estimator", Json.toTree(controller.getSpec()))
            .set("dynamics", ExpressionFormat.writeExpressions(controller.getModel().getDynamics()))
            .set(
                "design_dynamics",
                ExpressionFormat.writeExpressions(controller.getModel().getDesignDynamics()));
    controller
        .findCostRate()
        .ifPresent(
            rate -> description.set("cost_rate", ExpressionFormat.writeExpressions(List.of(rate))));
    return Optional.of(description);
  }

  @Override
  public Law readLaw(JsonNode description, ArchiveEntries entries, Task task) {
    Policy stateFeedback =
        PolicyFormat.readPolicy(description.required("state_feedback"), entries, task);
    if (stateFeedback.law() instanceof SampledLaw) {
      throw new BadInputException(EstimationError.INVALID_SPEC, "state_feedback");
    }
    Equations equations = task.equations();
    List<String> names =
        Stream.concat(equations.getStateNames().stream(), equations.getInputNames().stream())
            .toList();
    int stateCount = equations.getStates().size();
    var model =
        new EstimatorModel(
            equations,
            stateFeedback.frame().getTrim(),
            ExpressionFormat.readExpressions(description.required("dynamics"), names, stateCount),
            ExpressionFormat.readExpressions(
                description.required("design_dynamics"), names, stateCount));
    return new OutputFeedbackLaw(
        stateFeedback,
        model,
        Json.MAPPER.convertValue(description.required("estimator"), ControllerSpec.class),
        description.has("cost_rate")
            ? ExpressionFormat.readExpressions(
                    description.required("cost_rate"),
                    CandidateProgram.listCostSymbols(stateFeedback.frame().getCoordinates()),
                    1)
                .getFirst()
            : null);
  }
}
