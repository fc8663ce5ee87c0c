package org.ctrlbench.experiments.protocol;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.ModelUsage;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.protocol.FrameChannel.Request;
import org.ctrlbench.models.method.Knowledge;

/// Gives a learner the nominal model, in physical units, and records that it did. Not thread-safe.
public final class NominalModelService implements RequestHandler {
  private record ModelDescription(
      List<String> stateNames,
      Map<String, Double> parameters,
      Trim trim,
      @JsonProperty("A") double[][] A,
      @JsonProperty("B") double[][] B,
      String taskText) {}

  private final Task task;
  private final Plant plant;
  private boolean hasBeenRead;
  private long evaluationCount;
  private long linearizationCount;

  public NominalModelService(Task task) {
    this.task = task;
    this.plant = task.createPlant(Map.of());
  }

  @Override
  public byte[] handleRequest(Request request) {
    hasBeenRead = true;
    if (request.code() == RequestCode.GET_MODEL) {
      return describeModel();
    }
    int n = task.equations().getStates().size();
    int m = task.equations().getInputs().size();
    double[][] rows = Payloads.readRows("A state and its input", request.payload(), n + m);
    double[][] derivatives = new double[rows.length][n];
    for (int k = 0; k < rows.length; k++) {
      plant.computeDerivative(
          Arrays.copyOf(rows[k], n), Arrays.copyOfRange(rows[k], n, n + m), derivatives[k]);
    }
    evaluationCount += rows.length;
    return Payloads.writeRows(derivatives);
  }

  public Knowledge getKnowledge() {
    return hasBeenRead ? Knowledge.MODEL : Knowledge.NOTHING;
  }

  public ModelUsage getUsage() {
    return new ModelUsage(0, 0, evaluationCount, linearizationCount);
  }

  private byte[] describeModel() {
    Trim trim = task.frame().getTrim();
    Linearization linearization = plant.linearizeForDesign(trim.x(), trim.u());
    linearizationCount++;
    var parameters = new LinkedHashMap<String, Double>();
    task.equations().getParameters().forEach(entry -> parameters.put(entry.name(), entry.value()));
    return Payloads.writeJson(
        new ModelDescription(
            task.equations().getStateNames(),
            parameters,
            trim,
            linearization.A(),
            linearization.B(),
            task.source().text()));
  }
}
