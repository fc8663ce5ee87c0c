package org.ctrlbench.models.problem;

import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioDefaults;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Constraints;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.lqr.LqrError;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.linalg.Matrices;

/// The task as a method sees it. Nothing in it depends on the actual plant.
///
/// @param model the nominal model. Once learning starts, reading a part that the method did not
///   declare throws
/// @param lqr nominal LQR, designed per control loop: the baseline
/// @param centralizedLqr nominal LQR of the whole linearization; equal to `lqr` if there is one
///   loop
/// @param scenario what a method may design for: the declared keys, and the sample time and sensors
public record Problem(
    DesignModel model,
    Cost cost,
    Lqr lqr,
    Lqr centralizedLqr,
    Scales scales,
    Constraints constraints,
    Scenario scenario) {
  /// Designs nominal LQR for `task` and derives its scales.
  ///
  /// @throws BadInputException if the linearization is not stabilizable or not detectable
  public static Problem of(Task task) {
    DesignModel model = task.createNominalModel(new ModelAccessGuard());
    Linearization linearization = model.linearize();
    Lqr centralized;
    Lqr decentralized;
    Scales scales;
    try {
      centralized = Lqr.solveCentralized(linearization, task.cost());
      decentralized = solveDecentralized(linearization, task.cost(), centralized);
      scales =
          Scales.of(model, task.cost(), centralized, task.horizonSeconds(), task.initialStates());
    } catch (BadInputException e) {
      String section = e.getCode() == LqrError.NOT_DETECTABLE ? "cost" : "dynamics";
      throw task.document().getChild(section, "").locateError(e);
    }
    Scenario declared = Scenarios.resolve(task, scales, ScenarioSpec.EMPTY, Map.of());
    return new Problem(
        model,
        task.cost(),
        decentralized,
        centralized,
        scales,
        task.constraints(),
        declared.getDesignScenario());
  }

  /// Returns this problem for a run in `actual`, of which it keeps only what a method may know.
  public Problem withScenario(Scenario actual) {
    return new Problem(
        model, cost, lqr, centralizedLqr, scales, constraints, actual.getDesignScenario());
  }

  /// Returns `scenario` with the `identified` keys, such as a delay, in place of the declared ones.
  public Scenario resolveKnownScenario(ScenarioSpec identified) {
    double[] inputHalfRanges =
        IntStream.range(0, coordinates().getInputCount())
            .mapToDouble(scenario::getInputHalfRange)
            .toArray();
    var defaults =
        new ScenarioDefaults(
            Scenarios.getDefaultSampleTime(scales),
            scales.horizon(),
            inputHalfRanges,
            scales.initialStates());
    return Scenario.resolve(
        scenario.getSpec().withOverrides(identified),
        ScenarioSpec.EMPTY,
        model.getEquations(),
        defaults,
        null);
  }

  /// Returns this problem with another instance of the nominal model, which has its own access
  /// guard.
  public Problem withModel(DesignModel nominalModel) {
    return new Problem(nominalModel, cost, lqr, centralizedLqr, scales, constraints, scenario);
  }

  /// Returns the problem of an identified `plant`, which must be in coordinates about its own trim.
  /// LQR and the scales are those of `plant`; the initial states and a stated horizon are kept.
  ///
  /// @throws BadInputException if its linearization is not stabilizable or not detectable
  public Problem withIdentifiedPlant(DesignModel plant) {
    Linearization linearization = plant.linearize();
    Lqr centralized = Lqr.solveCentralized(linearization, cost);
    OptionalDouble horizon =
        scales.isHorizonStated() ? OptionalDouble.of(scales.horizon()) : OptionalDouble.empty();
    return new Problem(
        plant,
        cost,
        solveDecentralized(linearization, cost, centralized),
        centralized,
        Scales.of(plant, cost, centralized, horizon, scales.initialStates()),
        constraints,
        scenario);
  }

  private static Lqr solveDecentralized(Linearization plant, Cost cost, Lqr centralized) {
    return cost.coordinates().loops().size() == 1
        ? centralized
        : Lqr.solveDecentralized(plant, cost);
  }

  /// Returns the design coordinates about the nominal trim.
  public Frame frame() {
    return model.getFrame();
  }

  /// Returns the names and the layout of the design states and inputs.
  public Coordinates coordinates() {
    return frame().getCoordinates();
  }

  /// Returns `lqr` if it stabilizes the coupled linearization, and otherwise `centralizedLqr`.
  public Lqr selectStabilizingLqr() {
    return Matrices.computeSpectralAbscissa(Lqr.computeClosedLoopMatrix(model.linearize(), lqr.K()))
            < 0
        ? lqr
        : centralizedLqr;
  }

  /// Returns the linearization of `policy` at its trim: the K of v = −K ξ.
  public double[][] computeGainAtTrim(Policy policy) {
    return policy.computeGain(new double[coordinates().size()], scales.region().getHalfRanges());
  }

  /// Returns `lqr` as a policy.
  public Policy createLqrPolicy() {
    return new Policy(frame(), new LinearLaw(lqr.K()));
  }
}
