package org.ctrlbench.export;

import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;

/// Selects the physical states at which an exported file tests itself, and the tolerances.
final class SelfTestStates {
  private static final int HALTON_POINT_COUNT = 5;

  /// A network runs in single precision in Java, and in double precision in exported code.
  private static final double NETWORK_TOLERANCE = 1e-4;

  /// Anti-windup amplifies that difference in the input by the inverse width of its boundary layer.
  static final double NETWORK_STATE_TOLERANCE = 1e-2;

  private SelfTestStates() {}

  /// Returns a controller's expected physical `input`, with a tolerance on the inputs' scale.
  static ExpectedOutput expectInput(Problem problem, boolean hasNetwork, double[] input) {
    double[] physicalScales = new double[input.length];
    Matrices.multiply(
        problem.coordinates().SuInverse(), problem.scales().inputScales(), physicalScales);
    double scale = Arrays.stream(physicalScales).map(Math::abs).max().orElseThrow();
    return ExpectedOutput.of(
        hasNetwork ? NETWORK_TOLERANCE : ExpectedOutput.ROUNDING_TOLERANCE, scale, input);
  }

  /// Returns the test cases at the trim, followed by those at low-discrepancy points of the state
  /// range. A case whose outputs are not finite is omitted, except at the trim, where it must fail.
  static List<SelfTestCase> createTestCases(
      Problem problem, Trim trim, Function<double[], List<SelfTestCase>> caseFactory) {
    Stream<SelfTestCase> rangeCases =
        Points.createHalton(trim.getStateCount(), HALTON_POINT_COUNT).stream()
            .map(problem.scales().region()::mapToPhysicalState)
            .flatMap(state -> caseFactory.apply(state).stream())
            .filter(SelfTestCase::hasFiniteOutputs);
    return Stream.concat(caseFactory.apply(trim.x()).stream(), rangeCases).toList();
  }
}
