package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.sim.AngleWrap;
import org.ctrlbench.envs.sim.ControllerSwitches;
import org.ctrlbench.envs.sim.InputLimitSwitches;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.ExpressionLaw;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.jspecify.annotations.Nullable;

/// A policy's [PolicyLoopController] with its switching functions: the angle wraps, those of an
/// [ExpressionLaw], and the input limits. Not thread-safe.
final class PolicySwitches implements ControllerSwitches {
  private final Policy policy;
  private final PolicyLoopController controller;
  private final List<AngleWrap> angleWraps;
  private final List<SwitchKind> kinds = new ArrayList<>();
  private final InputLimitSwitches limits;
  private final int limitOffset;

  /// Null unless the law has switching functions of its own.
  private final @Nullable BranchedLaw branchedLaw;

  private final double[] error;
  private final double[] policyState;
  private final double[] command;

  /// Creates the controller of `spec` for up to `trajectoryCount` trajectories.
  PolicySwitches(LoopSpec spec, int trajectoryCount) {
    this.policy = spec.policy();
    Coordinates coordinates = policy.frame().getCoordinates();
    this.angleWraps = createAngleWraps(spec);
    if (policy.law() instanceof ExpressionLaw law && !law.getSwitchKinds().isEmpty()) {
      this.branchedLaw = new BranchedLaw(law, law.createPieces(angleWraps.size()));
      kinds.addAll(law.getSwitchKinds());
    } else {
      this.branchedLaw = null;
    }
    this.limitOffset = angleWraps.size() + kinds.size();
    List<Range> inputLimits =
        spec.plant().getEquations().getInputs().stream().map(InputVariable::limit).toList();
    this.limits = new InputLimitSwitches(isInexpensive(policy.law()) ? inputLimits : List.of());
    kinds.addAll(limits.getSwitchKinds());
    Policy loopPolicy = branchedLaw == null ? policy : new Policy(policy.frame(), branchedLaw);
    this.controller = new PolicyLoopController(loopPolicy, spec, trajectoryCount);
    this.error = new double[coordinates.size()];
    this.policyState = new double[coordinates.size()];
    this.command = new double[coordinates.getInputCount()];
  }

  PolicyLoopController getController() {
    return controller;
  }

  @Override
  public List<AngleWrap> getAngleWraps() {
    return angleWraps;
  }

  @Override
  public boolean isOpaque() {
    return !isInexpensive(policy.law()) && !(policy.law() instanceof GreedyLaw);
  }

  @Override
  public List<SwitchKind> getSwitchKinds() {
    return kinds;
  }

  @Override
  public void computeSwitchingValues(
      double time, double[] loopState, double[] branches, double[] values) {
    if (kinds.isEmpty()) {
      return;
    }
    controller.computeLawArguments(loopState, error, policyState);
    if (branchedLaw != null) {
      branchedLaw.pieces.computeSwitchingValues(error, policyState, branches, values);
    }
    if (limits.isEmpty()) {
      return;
    }
    if (branchedLaw != null) {
      branchedLaw.pieces.computeInput(error, policyState, branches, command);
    } else {
      policy.law().act(error, policyState, command);
    }
    Frame frame = policy.frame();
    limits.computeSwitchingValues(
        frame.isPhysical() ? command : frame.toPhysicalInput(command), limitOffset, values);
  }

  @Override
  public void selectBranches(double @Nullable [][] branches) {
    if (branchedLaw != null) {
      branchedLaw.rowBranches = branches;
    }
  }

  /// Returns whether the law may be evaluated for one trajectory at a time, which its limits'
  /// switching functions need. A network or an external program is efficient only on a batch.
  private static boolean isInexpensive(Law law) {
    return switch (law) {
      case LinearLaw _, ActorLaw _, ExpressionLaw _ -> true;
      case GreedyLaw greedy -> !(greedy.critic() instanceof NeuralCritic);
      default -> false;
    };
  }

  /// Returns the wrap of each angle's error, which is measured from its reference if it has an
  /// integrator. An [ExpressionLaw] also sees the wrapped angle itself.
  private static List<AngleWrap> createAngleWraps(LoopSpec spec) {
    Policy policy = spec.policy();
    double[] commands = spec.commands();
    Coordinates coordinates = policy.frame().getCoordinates();
    double[] shift = policy.frame().toDesignState(spec.frame().getTrim().x());
    double[] periods = coordinates.periods();
    var wraps = new ArrayList<AngleWrap>();
    for (int i = 0; i < coordinates.feedbackStateCount(); i++) {
      if (periods[i] == 0) {
        continue;
      }
      var stateWrap = new AngleWrap(i, periods[i], shift[i], AngleWrap.NO_REFERENCE);
      AngleWrap errorWrap = stateWrap;
      for (int k = 0; k < commands.length; k++) {
        IntegralState integrator = coordinates.integrators().get(k);
        if (integrator.outputIndex() == i) {
          errorWrap =
              integrator.prefilterRate() > 0
                  ? new AngleWrap(i, periods[i], shift[i], spec.getPlantStateCount() + k)
                  : new AngleWrap(i, periods[i], shift[i] - commands[k], AngleWrap.NO_REFERENCE);
        }
      }
      wraps.add(errorWrap);
      if (policy.law() instanceof ExpressionLaw && !errorWrap.equals(stateWrap)) {
        wraps.add(stateWrap);
      }
    }
    return wraps;
  }

  /// An [ExpressionLaw] that evaluates each row of a batch on that row's branches, if any are set.
  private static final class BranchedLaw implements Law {
    private final ExpressionLaw law;
    private final ExpressionLaw.Pieces pieces;
    private double @Nullable [][] rowBranches;

    BranchedLaw(ExpressionLaw law, ExpressionLaw.Pieces pieces) {
      this.law = law;
      this.pieces = pieces;
    }

    @Override
    public void act(double[] e, double[] y, double[] v) {
      law.act(e, y, v);
    }

    @Override
    public void act(double[][] e, double[][] y, double[][] v, int count) {
      for (int k = 0; k < count; k++) {
        if (rowBranches == null) {
          law.act(e[k], y[k], v[k]);
        } else {
          pieces.computeInput(e[k], y[k], rowBranches[k], v[k]);
        }
      }
    }
  }
}
