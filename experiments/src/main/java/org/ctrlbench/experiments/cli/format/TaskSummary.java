package org.ctrlbench.experiments.cli.format;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// The data of `ctrl show`. In JSON, `plant`, `design` and `baseline` are flattened into the
/// top-level object.
public record TaskSummary(
    String task,
    @JsonUnwrapped PhysicalPlant plant,
    @JsonUnwrapped LinearDesign design,
    @JsonUnwrapped LqrBaseline baseline,
    @JsonProperty("horizon") double horizonSeconds,
    @JsonProperty("horizon_stated") boolean isHorizonStated,
    @JsonProperty("starts") int initialStateCount) {

  /// The plant's parameter values, variable names and trim, in physical units.
  ///
  /// @param constraints the source text of each constraint's expression, by name
  record PhysicalPlant(
      Map<String, Double> parameters,
      List<String> states,
      List<String> inputs,
      Trim trim,
      Map<String, String> constraints) {}

  /// The linearization at the trim and the quadratic cost, in design coordinates.
  ///
  /// @param poles the eigenvalues of A, each as (real part, imaginary part)
  record LinearDesign(
      List<String> designStates,
      List<String> designInputs,
      @JsonProperty("A") double[][] A,
      @JsonProperty("B") double[][] B,
      @JsonProperty("Q") double[][] Q,
      @JsonProperty("R") double[][] R,
      @JsonProperty("N") double[][] N,
      List<double[]> poles) {}

  /// The LQR solution for that linearization.
  ///
  /// @param lqrPoles the eigenvalues of A − B K
  record LqrBaseline(Lqr lqr, List<double[]> lqrPoles) {}

  /// Summarizes the plant with the parameter values in `actual`. The LQR is designed for that
  /// plant, and not for the nominal model.
  public static TaskSummary of(Trainer trainer, Map<String, Double> actual) {
    Task task = trainer.getTask();
    Equations equations = task.equations();
    DesignModel model = task.createActualModel(actual);
    Linearization linearization = model.linearize();
    Lqr lqr = Lqr.solveDecentralized(linearization, task.cost());
    var parameters = new LinkedHashMap<String, Double>();
    equations
        .getParameters()
        .forEach(parameter -> parameters.put(parameter.name(), parameter.value()));
    parameters.putAll(actual);
    Scales scales = trainer.getProblem().scales();
    return new TaskSummary(
        task.name(),
        new PhysicalPlant(
            parameters,
            equations.getStateNames(),
            equations.getInputNames(),
            model.getFrame().getTrim(),
            readConstraintTexts(task)),
        new LinearDesign(
            task.getCoordinates().getFeedbackStateNames(),
            task.getCoordinates().inputNames(),
            linearization.A(),
            linearization.B(),
            task.cost().Q(),
            task.cost().R(),
            task.cost().N(),
            computePoles(Matrices.fromRows(linearization.A()))),
        new LqrBaseline(lqr, computePoles(Lqr.computeClosedLoopMatrix(linearization, lqr.K()))),
        scales.horizon(),
        scales.isHorizonStated(),
        scales.initialStates().size());
  }

  private static Map<String, String> readConstraintTexts(Task task) {
    var texts = new LinkedHashMap<String, String>();
    for (TomlNode.TomlEntry entry :
        task.document().findChild("constraints").map(TomlNode::getEntries).orElse(List.of())) {
      texts.put(entry.name(), TaskSummaryFormatter.formatSourceExpression(entry.node()));
    }
    return texts;
  }

  private static List<double[]> computePoles(SimpleMatrix A) {
    return Matrices.computeEigenvalues(A).stream()
        .map(s -> new double[] {s.real, s.imaginary})
        .toList();
  }
}
