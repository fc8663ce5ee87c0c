package org.ctrlbench.models.lqr;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.RiccatiException;
import org.ejml.simple.SimpleMatrix;

/// A linear-quadratic regulator: the feedback is v = −K ξ, and the cost-to-go is ξᵀPξ. Instances
/// are immutable.
///
/// The `solve` methods throw [BadInputException], with an [LqrError] code, if the problem has no
/// stabilizing solution.
public record Lqr(@JsonProperty("K") double[][] K, @JsonProperty("P") double[][] P) {
  /// Copies `K` and `P`.
  public Lqr {
    K = Matrices.copyRows(K);
    P = Matrices.copyRows(P);
  }

  /// Returns a copy of the gain, with one row per input.
  @JsonProperty("K")
  @Override
  public double[][] K() {
    return Matrices.copyRows(K);
  }

  /// Returns a copy of the solution of the Riccati equation.
  @JsonProperty("P")
  @Override
  public double[][] P() {
    return Matrices.copyRows(P);
  }

  /// Designs the regulator for dx/dt = A x + B u and the cost rate xᵀQx + uᵀRu.
  public static Lqr solve(double[][] A, double[][] B, double[][] Q, double[][] R) {
    return solve(A, B, Q, R, new double[Q.length][R.length]);
  }

  /// Designs the regulator for dx/dt = A x + B u and the cost rate xᵀQx + uᵀRu + 2 xᵀN u.
  public static Lqr solve(double[][] A, double[][] B, double[][] Q, double[][] R, double[][] N) {
    List<String> stateNames = IntStream.rangeClosed(1, A.length).mapToObj(i -> "x" + i).toList();
    return LqrProblem.of(A, B, Q, R, N, stateNames).solveOrThrow();
  }

  /// Designs one regulator for all of `plant`, regardless of the task's control loops.
  public static Lqr solveCentralized(Linearization plant, Cost cost) {
    return LqrProblem.of(plant, cost).solveOrThrow();
  }

  /// Designs one regulator for each control loop, on the diagonal blocks of that loop.
  public static Lqr solveDecentralized(Linearization plant, Cost cost) {
    boolean isSingleLoop = cost.coordinates().loops().size() == 1;
    return solveLoops(
        plant,
        cost,
        (loopIndex, problem) ->
            isSingleLoop
                ? problem.solveOrThrow()
                : BadInputException.at(
                    ErrorLocation.ofContext("in loop %d alone".formatted(loopIndex + 1)),
                    problem::solveOrThrow));
  }

  /// Returns the result of [#solveDecentralized], or empty if a loop has no stabilizing solution.
  /// Use this for an estimated or perturbed plant, for which that is not an input error.
  public static Optional<Lqr> findDecentralized(Linearization plant, Cost cost) {
    try {
      return Optional.of(solveLoops(plant, cost, (_, problem) -> problem.solveRiccati()));
    } catch (RiccatiException _) {
      return Optional.empty();
    }
  }

  /// Returns A − B K.
  public static SimpleMatrix computeClosedLoopMatrix(Linearization plant, double[][] K) {
    return Matrices.fromRows(plant.A())
        .minus(Matrices.fromRows(plant.B()).mult(Matrices.fromRows(K)));
  }

  private static Lqr solveLoops(
      Linearization plant, Cost cost, BiFunction<Integer, LqrProblem, Lqr> loopSolver) {
    LqrProblem problem = LqrProblem.of(plant, cost);
    int stateCount = problem.A().getNumRows();
    var K = new SimpleMatrix(problem.B().getNumCols(), stateCount);
    var P = new SimpleMatrix(stateCount, stateCount);
    List<ControlLoop> loops = cost.coordinates().loops();
    for (int loopIndex = 0; loopIndex < loops.size(); loopIndex++) {
      ControlLoop loop = loops.get(loopIndex);
      Lqr regulator = loopSolver.apply(loopIndex, problem.extractLoop(loop));
      Matrices.insertBlock(
          Matrices.fromRows(regulator.K), K, loop.inputIndices(), loop.stateIndices());
      Matrices.insertBlock(
          Matrices.fromRows(regulator.P), P, loop.stateIndices(), loop.stateIndices());
    }
    return new Lqr(K.toArray2(), P.toArray2());
  }
}
