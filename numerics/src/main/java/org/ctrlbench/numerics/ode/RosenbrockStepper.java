package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.LinearSolverFactory_DDRM;
import org.ejml.interfaces.linsol.LinearSolverDense;

/// One step of Rodas5P, an L-stable, stiffly accurate Rosenbrock method of order 5 with an embedded
/// solution and an interpolant of order 4. With J = ∂f/∂y at the start of the step,
///
/// ```
/// (I / (γ h) − J) kₛ = f(t + cₛ h, y + Σ aₛⱼ kⱼ) + Σ Cₛⱼ kⱼ / h + dₛ h ∂f/∂t
/// ```
///
/// The solution is the last stage's argument plus k₈, and k₈ is the error estimate. The method and
/// its coefficients are G. Steinebach's (2023), as tabulated in OrdinaryDiffEq.jl. Not thread-safe.
final class RosenbrockStepper {
  private static final int STAGE_COUNT = 8;
  private static final double GAMMA = 0.21193756319429014;

  /// aₛⱼ for stages 1 to 6. Each later stage adds the previous increment to the previous argument.
  private static final double[][] STATE_WEIGHTS = {
    {},
    {3},
    {2.849394379747939, 0.45842242204463923},
    {-6.954028509809101, 2.489845061869568, -10.358996098473584},
    {2.8029986275628964, 0.5072464736228206, -0.3988312541770524, -0.04721187230404641},
    {
      -7.502846399306121,
      2.561846144803919,
      -11.627539656261098,
      -0.18268767659942256,
      0.030198172008377946
    }
  };

  /// Cₛⱼ.
  private static final double[][] INCREMENT_WEIGHTS = {
    {},
    {-14.155112264123755},
    {-17.97296035885952, -2.859693295451294},
    {147.12150275711716, -1.41221402718213, 71.68940251302358},
    {165.43517024871676, -0.4592823456491126, 42.90938336958603, -5.961986721573306},
    {
      24.854864614690072,
      -3.0009227002832186,
      47.4931110020768,
      5.5814197821558125,
      -0.6610691825249471
    },
    {
      30.91273214028599,
      -3.1208243349937974,
      77.79954646070892,
      34.28646028294783,
      -19.097331116725623,
      -28.087943162872662
    },
    {
      37.80277123390563,
      -3.2571969029072276,
      112.26918849496327,
      66.9347231244047,
      -40.06618937091002,
      -54.66780262877968,
      -9.48861652309627
    }
  };

  /// cₛ.
  private static final double[] STAGE_TIMES = {
    0, 0.6358126895828704, 0.4095798393397535, 0.9769306725060716, 0.4288403609558664, 1, 1, 1
  };

  /// dₛ.
  private static final double[] TIME_DERIVATIVE_WEIGHTS = {
    GAMMA, -0.42387512638858027, -0.3384627126235924, 1.8046452872882734, 2.325825639765069, 0, 0, 0
  };

  /// The weights of the increments in the interpolant's coefficients q₁, q₂ and q₃.
  private static final double[][] INTERPOLANT_WEIGHTS = {
    {
      25.948786856663858,
      -2.5579724845846235,
      10.433815404888879,
      -2.3679251022685204,
      0.524948541321073,
      1.1241088310450404,
      0.4272876194431874,
      -0.17202221070155493
    },
    {
      -9.91568850695171,
      -0.9689944594115154,
      3.0438037242978453,
      -24.495224566215796,
      20.176138334709044,
      15.98066361424651,
      -6.789040303419874,
      -6.710236069923372
    },
    {
      11.419903575922262,
      2.8879645146136994,
      72.92137995996029,
      80.12511834622643,
      -52.072871366152654,
      -59.78993625266729,
      -0.15582684282751913,
      4.883087185713722
    }
  };

  final SystemJacobian jacobian;

  private final OdeSystem system;
  private final TrajectoryState trajectory;
  private final int n;
  private final double[][] k;
  private final double[][] q;
  private final double[] startState;
  private final double[] endState;
  private final DMatrixRMaj iterationMatrix;
  private final LinearSolverDense<DMatrixRMaj> factorization;
  private double startTime;
  private double h;

  RosenbrockStepper(OdeSystem system, TrajectoryState trajectory, double relativeTolerance) {
    this.system = system;
    this.trajectory = trajectory;
    this.n = system.getDimension();
    this.jacobian = new SystemJacobian(system, trajectory, relativeTolerance);
    this.k = new double[STAGE_COUNT][n];
    this.q = new double[INTERPOLANT_WEIGHTS.length][n];
    this.startState = new double[n];
    this.endState = new double[n];
    this.iterationMatrix = new DMatrixRMaj(n, n);
    this.factorization = LinearSolverFactory_DDRM.lu(n);
  }

  /// Writes the end of a step to the trajectory's trial state. [#jacobian] must be up to date.
  void computeTrialState(double stepSize) {
    h = stepSize;
    startTime = trajectory.time;
    System.arraycopy(trajectory.state, 0, startState, 0, n);
    for (int index = 0; index < n * n; index++) {
      iterationMatrix.data[index] = -jacobian.matrix.data[index];
    }
    for (int i = 0; i < n; i++) {
      iterationMatrix.data[i * n + i] += 1 / (GAMMA * h);
    }
    // A singular matrix gives increments that are not finite, and so a rejected step.
    factorization.setA(iterationMatrix);
    for (int stage = 0; stage < STAGE_COUNT; stage++) {
      if (stage < STATE_WEIGHTS.length) {
        System.arraycopy(startState, 0, endState, 0, n);
        addIncrements(STATE_WEIGHTS[stage], 1, endState);
      } else {
        addMultiple(1, k[stage - 1], endState);
      }
      if (stage == 0) {
        System.arraycopy(jacobian.derivative, 0, k[0], 0, n);
      } else {
        trajectory.evaluationCount++;
        system.computeDerivative(startTime + STAGE_TIMES[stage] * h, endState, k[stage]);
      }
      addIncrements(INCREMENT_WEIGHTS[stage], 1 / h, k[stage]);
      addMultiple(TIME_DERIVATIVE_WEIGHTS[stage] * h, jacobian.timeDerivative, k[stage]);
      solveInPlace(k[stage]);
    }
    addMultiple(1, k[STAGE_COUNT - 1], endState);
    System.arraycopy(endState, 0, trajectory.trialState, 0, n);
    for (int row = 0; row < q.length; row++) {
      Arrays.fill(q[row], 0);
      addIncrements(INTERPOLANT_WEIGHTS[row], 1, q[row]);
    }
  }

  /// Returns the estimated local error of the trial state, valid until the next step.
  double[] getEndError() {
    return k[STAGE_COUNT - 1];
  }

  /// Returns the estimated error of the interpolant p at the middle of the step, from its defect:
  /// (I / (γ h) − J)⁻¹ (f(p) − dp/dt). An L-stable step across a fast transient ends accurately,
  /// but its interpolant does not follow the transient.
  double[] computeMidpointError() {
    double[] error = new double[n];
    trajectory.evaluationCount++;
    system.computeDerivative(startTime + h / 2, interpolateState(startTime + h / 2), error);
    for (int i = 0; i < n; i++) {
      error[i] -= (endState[i] - startState[i] + (q[1][i] + q[2][i]) / 4) / h;
    }
    solveInPlace(error);
    return error;
  }

  /// y(t + θh) = y₀ + θ (y₁ − y₀ + (1 − θ) (q₁ + θ (q₂ + θ q₃))).
  double[] interpolateState(double time) {
    double theta = (time - startTime) / h;
    double[] state = new double[n];
    for (int i = 0; i < n; i++) {
      double curvature = q[0][i] + theta * (q[1][i] + theta * q[2][i]);
      state[i] = startState[i] + theta * (endState[i] - startState[i] + (1 - theta) * curvature);
    }
    return state;
  }

  private void solveInPlace(double[] vector) {
    DMatrixRMaj column = DMatrixRMaj.wrap(n, 1, vector);
    factorization.solve(column, column);
  }

  private void addIncrements(double[] weights, double factor, double[] sum) {
    for (int j = 0; j < weights.length; j++) {
      addMultiple(factor * weights[j], k[j], sum);
    }
  }

  private static void addMultiple(double factor, double[] vector, double[] sum) {
    for (int i = 0; i < sum.length; i++) {
      sum[i] += factor * vector[i];
    }
  }
}
