package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.estimation.MemoryLayout.Section;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// A sampled controller in state-space form: c⁺ = A c + B δy and δu = C c + D δy. The matrices are
/// shared, and must not be modified.
///
/// δy has an entry for every physical state, with zero columns for those without a sensor, and δu
/// is the physical command. The state c is the integrals, the estimate, the actuator's output and
/// the past commands; it may be empty.
public record LinearController(SimpleMatrix A, SimpleMatrix B, SimpleMatrix C, SimpleMatrix D) {
  /// The central-difference step, as a fraction of each variable's scale.
  private static final double DIFFERENCE_STEP = 1e-5;

  /// Away from the policy's trim the law's step is larger, because a network has single precision.
  private static final double OFF_TRIM_LAW_STEP = 1e-3;

  /// Differentiates the controller's own program, with the law replaced by its tangent. It has no
  /// [CandidateProgram], because no input is at a limit near an equilibrium.
  ///
  /// @param model has no input limits
  static LinearController of(
      Policy policy, EstimatorModel model, ControllerSpec spec, Trim plantTrim) {
    Frame frame = policy.frame();
    int n = model.getStates().size();
    int m = model.getInputs().size();
    double[] x = Arrays.copyOf(plantTrim.x(), n);
    double[] designScales =
        computeDesignScales(frame.getCoordinates(), model, spec.timing().sampleTime());
    var program = new ControllerProgram(frame.withoutAntiWindup(), model, spec, null);
    Law tangent =
        createTangentLaw(
            policy, frame.toDesignState(x), frame.toDesignInput(plantTrim.u()), designScales);
    var batch =
        new OutputFeedbackBatch(
            CompiledController.compile(program), tangent, spec.measuredIndices(), 1);
    MemoryLayout layout = program.getLayout();
    double[] memory = createRestingMemory(program, model, spec, x, plantTrim.u());
    double[] scales =
        computeMemoryScales(layout, frame.getCoordinates(), model, spec, designScales);
    int[] stateIndices = IntStream.range(0, scales.length).filter(k -> scales[k] > 0).toArray();
    int size = stateIndices.length;
    double[] commands = new double[layout.getLength(Section.INTEGRALS)];
    // The rows are (c⁺, δu) and the columns (c, δy).
    var system = new SimpleMatrix(size + m, size + n);
    for (int column = 0; column < size + n; column++) {
      double[] variables = column < size ? memory : x;
      int index = column < size ? stateIndices[column] : column - size;
      double center = variables[index];
      double step = DIFFERENCE_STEP * (column < size ? scales[index] : model.getHalfRange(index));
      double span = (center + step) - (center - step);
      for (int side : new int[] {-1, 1}) {
        double[] u = new double[m];
        variables[index] = center + side * step;
        batch.setMemory(0, memory);
        batch.computeInput(0, x, commands, u);
        batch.advance(0, u);
        double[] next = batch.getMemory(0);
        for (int row = 0; row < size + m; row++) {
          double value = row < size ? next[stateIndices[row]] : u[row - size];
          system.set(row, column, side < 0 ? value : (value - system.get(row, column)) / span);
        }
      }
      variables[index] = center;
    }
    int[] states = IntStream.range(0, size).toArray();
    int[] outputs = IntStream.range(size, size + m).toArray();
    int[] inputs = IntStream.range(size, size + n).toArray();
    return new LinearController(
        Matrices.extractBlock(system, states, states),
        Matrices.extractBlock(system, states, inputs),
        Matrices.extractBlock(system, outputs, states),
        Matrices.extractBlock(system, outputs, inputs));
  }

  /// Returns the law v = `v0` − K (e − e₀), where K is the policy's gain at the design state `y`.
  private static Law createTangentLaw(Policy policy, double[] y, double[] v0, double[] scales) {
    double step =
        Arrays.stream(y).allMatch(entry -> entry == 0) ? DIFFERENCE_STEP : OFF_TRIM_LAW_STEP;
    double[][] K =
        policy.law() instanceof LinearLaw linear
            ? linear.K()
            : policy.computeSecantGain(
                y, Arrays.stream(scales).map(scale -> step * scale).toArray());
    double[] e0 = policy.frame().getCoordinates().wrapAngles(y);
    return (e, _, v) ->
        Arrays.setAll(v, j -> v0[j] - (Matrices.dot(K[j], e) - Matrices.dot(K[j], e0)));
  }

  /// Returns the memory long after the start, for a plant that rests at (`x`, `u`).
  private static double[] createRestingMemory(
      ControllerProgram program,
      EstimatorModel model,
      ControllerSpec spec,
      double[] x,
      double[] u) {
    MemoryLayout layout = program.getLayout();
    double[] memory = new double[program.getMemory().getElementCount()];
    for (Section section : List.of(Section.APPLIED_INPUT, Section.PAST_COMMANDS)) {
      for (int k = 0; k < layout.getLength(section); k++) {
        memory[layout.getOffset(section) + k] = u[k % u.length];
      }
    }
    Filter filter = spec.filter();
    if (filter != null) {
      List<Integer> indices = spec.listModeledIndices();
      for (int k = 0; k < indices.size(); k++) {
        memory[layout.getOffset(Section.ESTIMATE) + k] = x[indices.get(k)];
      }
      SimpleMatrix P =
          KalmanFilterProgram.computeSteadyCovariance(
              KalmanFilterProgram.computeTrimJacobian(model, indices, filter.hasDisturbances()),
              filter,
              spec.timing().sampleTime());
      int index = layout.getOffset(Section.COVARIANCE);
      for (int i = 0; i < P.getNumRows(); i++) {
        for (int j = 0; j <= i; j++) {
          memory[index++] = P.get(i, j);
        }
      }
    }
    return memory;
  }

  /// Returns the scale of each memory element that belongs to c, and 0 for the others.
  private static double[] computeMemoryScales(
      MemoryLayout layout,
      Coordinates coordinates,
      EstimatorModel model,
      ControllerSpec spec,
      double[] designScales) {
    List<Integer> indices = spec.listModeledIndices();
    double[] inputScales = spec.inputScales();
    double[] scales = new double[layout.getSize()];
    for (Section section : Section.values()) {
      for (int k = 0; k < layout.getLength(section); k++) {
        scales[layout.getOffset(section) + k] =
            switch (section) {
              case INTEGRALS -> designScales[coordinates.integrators().get(k).index()];
              case ESTIMATE ->
                  k < indices.size()
                      ? model.getHalfRange(indices.get(k))
                      : inputScales[k - indices.size()];
              case APPLIED_INPUT, PAST_COMMANDS -> inputScales[k % inputScales.length];
              case REFERENCES, CLOCK, COVARIANCE -> 0;
            };
      }
    }
    return scales;
  }

  /// Returns a scale for each design state. An integrator's is its output's for 100 samples.
  private static double[] computeDesignScales(
      Coordinates coordinates, EstimatorModel model, double sampleTime) {
    double[] scales =
        Arrays.stream(coordinates.Sx())
            .mapToDouble(row ->
                IntStream.range(0, row.length)
                    .mapToDouble(i -> Math.abs(row[i]) * model.getHalfRange(i))
                    .sum())
            .toArray();
    coordinates
        .integrators()
        .forEach(z -> scales[z.index()] = 100 * sampleTime * scales[z.outputIndex()]);
    return scales;
  }
}
