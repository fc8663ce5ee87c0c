package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import java.util.List;
import org.hipparchus.exception.MathRuntimeException;
import org.hipparchus.ode.ODEState;
import org.hipparchus.ode.ODEStateAndDerivative;
import org.hipparchus.ode.OrdinaryDifferentialEquation;
import org.hipparchus.ode.nonstiff.AdaptiveStepsizeIntegrator;
import org.hipparchus.ode.nonstiff.DormandPrince54Integrator;
import org.hipparchus.ode.nonstiff.DormandPrince853Integrator;
import org.hipparchus.ode.sampling.ODEStateInterpolator;

/// Hipparchus's adaptive Dormand-Prince integrators, one trajectory at a time: 5(4) for a
/// `relativeTolerance` of 1e-6 or more, and 8(5,3) below that. Their dense output is nearly as
/// accurate as their steps, so this is the solver for quadrature.
///
/// The adapter adds a step limit and retries a step that met a NaN, where Hipparchus would abort.
///
/// @param maxStepCount the limit on accepted steps, for each call and trajectory
public record HipparchusSolver(double relativeTolerance, long maxStepCount) implements OdeSolver {
  private static final double MIN_FIFTH_ORDER_TOLERANCE = 1e-6;

  /// Replaces a NaN error estimate, so that Hipparchus rejects the step and shortens it.
  private static final double NAN_ERROR_ESTIMATE = 1e30;

  /// The smallest step size, relative to |t| plus the time span.
  private static final double MIN_RELATIVE_STEP_SIZE = 1e-13;

  /// Hipparchus refuses a time span below 1,000 ulps, which an event just before its end can leave.
  private static final double MIN_RELATIVE_DURATION = 3e-13;

  @Override
  public void integrateBatch(
      OdeSystem system, List<TrajectoryState> trajectories, double endTime, StepObserver observer) {
    trajectories.forEach(trajectory -> integrateTrajectory(system, trajectory, endTime, observer));
  }

  @Override
  public void integrateTrajectory(
      OdeSystem system, TrajectoryState trajectory, double endTime, StepObserver observer) {
    if (!trajectory.needsIntegration(system, endTime)) {
      return;
    }
    var adapter =
        new CallbackAdapter(system.bindTrajectory(trajectory), trajectory, observer, maxStepCount);
    integrateSegment(adapter, trajectory, endTime);
    while (trajectory.isActive() && trajectory.time < endTime) {
      if (endTime - trajectory.time <= MIN_RELATIVE_DURATION * Math.abs(endTime)) {
        trajectory.time = endTime;
      } else {
        integrateSegment(adapter, trajectory, endTime);
      }
    }
    // The last step is truncated to reach `endTime`, so the previous one may be the better
    // estimate.
    trajectory.stepSize = Math.max(adapter.lastStepSize, adapter.previousStepSize);
  }

  /// Integrates to `endTime`, or until the trajectory terminates or a step is cut at an event.
  private void integrateSegment(
      CallbackAdapter adapter, TrajectoryState trajectory, double endTime) {
    AdaptiveStepsizeIntegrator integrator = createIntegrator(trajectory, endTime - trajectory.time);
    integrator.addStepHandler(adapter::handleStep);
    try {
      integrator.integrate(adapter, new ODEState(trajectory.time, trajectory.state), endTime);
      // Hipparchus accepts a final time that is one ulp short.
      trajectory.time = endTime;
    } catch (TerminationException termination) {
      trajectory.terminate(termination.status);
    } catch (MathRuntimeException exception) {
      if (adapter.insideCallback) {
        throw exception;
      }
      trajectory.terminate(SolverStatus.STEP_FAILED);
    }
  }

  private AdaptiveStepsizeIntegrator createIntegrator(TrajectoryState trajectory, double duration) {
    double minStepSize = MIN_RELATIVE_STEP_SIZE * (Math.abs(trajectory.time) + duration);
    double[] absolute = trajectory.absoluteTolerances;
    double[] relative = new double[absolute.length];
    Arrays.fill(relative, relativeTolerance);
    AdaptiveStepsizeIntegrator integrator;
    if (relativeTolerance >= MIN_FIFTH_ORDER_TOLERANCE) {
      integrator =
          new DormandPrince54Integrator(minStepSize, duration, absolute, relative) {
            @Override
            protected double estimateError(double[][] k, double[] y0, double[] y1, double h) {
              return replaceNaN(super.estimateError(k, y0, y1, h), h);
            }
          };
    } else {
      integrator =
          new DormandPrince853Integrator(minStepSize, duration, absolute, relative) {
            @Override
            protected double estimateError(double[][] k, double[] y0, double[] y1, double h) {
              // The estimate omits the last stage, which only the interpolant uses.
              boolean finite = isFinite(k[k.length - 1]);
              return replaceNaN(finite ? super.estimateError(k, y0, y1, h) : Double.NaN, h);
            }
          };
    }
    integrator.setInitialStepSize(Math.min(trajectory.stepSize, duration));
    return integrator;
  }

  private static boolean isFinite(double[] values) {
    for (double value : values) {
      if (!Double.isFinite(value)) {
        return false;
      }
    }
    return true;
  }

  private static double replaceNaN(double errorEstimate, double stepSize) {
    if (Double.isNaN(stepSize)) {
      throw new TerminationException(SolverStatus.STEP_FAILED);
    }
    return Double.isNaN(errorEstimate) ? NAN_ERROR_ESTIMATE : errorEstimate;
  }

  /// Forwards Hipparchus's callbacks to the system, the trajectory and the observer.
  private static final class CallbackAdapter implements OrdinaryDifferentialEquation {
    private final OdeSystem system;
    private final TrajectoryState trajectory;
    private final StepObserver observer;
    private long remainingStepCount;
    private double lastStepSize;
    private double previousStepSize;

    /// Distinguishes a Hipparchus exception in the caller's code from a failure of the integrator.
    private boolean insideCallback;

    CallbackAdapter(
        OdeSystem system, TrajectoryState trajectory, StepObserver observer, long maxStepCount) {
      this.system = system;
      this.trajectory = trajectory;
      this.observer = observer;
      this.remainingStepCount = maxStepCount;
    }

    @Override
    public int getDimension() {
      return trajectory.state.length;
    }

    @Override
    public double[] computeDerivatives(double time, double[] state) {
      double[] derivative = new double[state.length];
      trajectory.evaluationCount++;
      insideCallback = true;
      system.computeDerivative(time, state, derivative);
      insideCallback = false;
      return derivative;
    }

    void handleStep(ODEStateInterpolator interpolator) {
      ODEStateAndDerivative end = interpolator.getCurrentState();
      double startTime = trajectory.time;
      previousStepSize = lastStepSize;
      lastStepSize = end.getTime() - startTime;
      trajectory.stepSize = lastStepSize;
      trajectory.trialState = end.getPrimaryState();
      trajectory.acceptStep(end.getTime());
      if (!observer.equals(StepObserver.NONE)) {
        insideCallback = true;
        trajectory.notifyObserver(
            observer,
            AcceptedStep.of(
                startTime,
                end.getTime(),
                time -> interpolator.getInterpolatedState(time).getPrimaryState()));
        insideCallback = false;
      }
      if (--remainingStepCount < 0) {
        trajectory.terminate(SolverStatus.STEP_LIMIT_EXCEEDED);
      }
      if (trajectory.consumeRestartRequest() || !trajectory.isActive()) {
        throw new TerminationException(trajectory.status);
      }
    }
  }

  /// Leaves Hipparchus's integration loop. It is control flow, so it has no stack trace.
  private static final class TerminationException extends RuntimeException {
    private static final long serialVersionUID = 1L;
    private final SolverStatus status;

    TerminationException(SolverStatus status) {
      super(null, null, false, false);
      this.status = status;
    }
  }
}
