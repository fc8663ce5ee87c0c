package org.ctrlbench.experiments.remote;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.score.InexactLaw;

/// A controller program that follows [LineProtocol]. A request line has the physical state, the
/// integrator states and their references; a response line has the physical input.
///
/// @param command a shell command. It comes from the command line and never from a file.
/// @param timeout the limit for one batch; the first batch includes the program's start-up
/// @param timeoutName how error messages refer to `timeout`, such as the option that sets it
public record SubprocessController(
    Problem problem, String command, Duration timeout, String timeoutName)
    implements ExternalController {
  /// A rejected solver stage can lie arbitrarily far out. Beyond this many half-ranges, the input
  /// is NaN and the program is not called.
  private static final double MAX_NORMALIZED_STATE = 1e6;

  /// The relative tolerance for two responses to one state. Single-precision results depend on the
  /// position in a batch.
  private static final double DETERMINISM_TOLERANCE = 1e-3;

  private static final int TEST_STATE_COUNT = 4;

  @Override
  public String getName() {
    return MessageFormats.truncateText(command.strip());
  }

  /// Returns a new value on each call, since a command's text does not determine its behavior.
  @Override
  public String getIdentity() {
    return UUID.randomUUID().toString();
  }

  @Override
  public <T> T applyToPolicy(Function<Policy, T> action) {
    try (var process =
        new ControllerProcess(
            command, timeout, timeoutName, problem.coordinates().getInputCount())) {
      var law = new SubprocessLaw(process);
      if (!isDeterministic(law)) {
        throw process.abortWithError(ErrorDetail.of(RemoteError.NOT_DETERMINISTIC));
      }
      return action.apply(new Policy(problem.frame(), law));
    }
  }

  /// Tests whether the same states in reverse order get the same inputs.
  private boolean isDeterministic(Law law) {
    Region region = problem.scales().region();
    List<double[]> states =
        Points.createHalton(problem.coordinates().size(), TEST_STATE_COUNT).stream()
            .map(unitPoint -> region.at(Arrays.stream(unitPoint).map(u -> u / 4).toArray()))
            .toList();
    double[][] forwardInputs = computeInputs(law, states);
    double[][] reverseInputs = computeInputs(law, states.reversed());
    double[] inputScales = problem.scales().inputScales();
    for (int k = 0; k < states.size(); k++) {
      for (int j = 0; j < inputScales.length; j++) {
        double input = forwardInputs[k][j];
        double tolerance = DETERMINISM_TOLERANCE * (Math.abs(input) + inputScales[j]);
        if (Math.abs(input - reverseInputs[states.size() - 1 - k][j]) > tolerance) {
          return false;
        }
      }
    }
    return true;
  }

  private double[][] computeInputs(Law law, List<double[]> states) {
    double[][] y = states.toArray(double[][]::new);
    double[][] v = new double[y.length][problem.coordinates().getInputCount()];
    law.act(y, y, v, y.length);
    return v;
  }

  /// Converts between design coordinates and the physical units of the program.
  private final class SubprocessLaw implements InexactLaw {
    private final ControllerProcess process;
    private final Frame frame = problem.frame();
    private final double[] halfRanges = problem.scales().region().getHalfRanges();

    SubprocessLaw(ControllerProcess process) {
      this.process = process;
    }

    @Override
    public void act(double[] e, double[] y, double[] v) {
      act(new double[][] {e}, new double[][] {y}, new double[][] {v}, 1);
    }

    @Override
    public void act(double[][] e, double[][] y, double[][] v, int count) {
      int[] requestedIndices = IntStream.range(0, count).filter(k -> isInRange(y[k])).toArray();
      List<double[]> inputs =
          process.requestInputs(
              Arrays.stream(requestedIndices).mapToObj(k -> createRequestRow(e[k], y[k])).toList(),
              0);
      for (int k = 0; k < count; k++) {
        Arrays.fill(v[k], Double.NaN);
      }
      for (int row = 0; row < requestedIndices.length; row++) {
        double[] designInput = v[requestedIndices[row]];
        System.arraycopy(
            frame.toDesignInput(inputs.get(row)), 0, designInput, 0, designInput.length);
      }
    }

    private boolean isInRange(double[] y) {
      return IntStream.range(0, y.length)
          .allMatch(i -> Math.abs(y[i]) <= MAX_NORMALIZED_STATE * halfRanges[i]);
    }

    /// Returns (x, z, r), where z are the integrator states and r = y − e are their references.
    private double[] createRequestRow(double[] e, double[] y) {
      Coordinates coordinates = frame.getCoordinates();
      double[] x = frame.toPhysicalState(coordinates.wrapAngles(y));
      int integratorCount = coordinates.integrators().size();
      double[] row = Arrays.copyOf(x, x.length + 2 * integratorCount);
      for (int k = 0; k < integratorCount; k++) {
        IntegralState integrator = coordinates.integrators().get(k);
        int outputIndex = integrator.outputIndex();
        row[x.length + k] = y[integrator.index()];
        row[x.length + integratorCount + k] =
            coordinates.wrapAngle(outputIndex, y[outputIndex] - e[outputIndex]);
      }
      return row;
    }
  }
}
