package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleFunction;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.ipa.IpaDiagnostics.Iteration;
import org.ctrlbench.ipa.IpaSettings.ModelSource;
import org.ctrlbench.ipa.IpaSettings.PolicyForm;
import org.ctrlbench.ipa.MomentIntegrals.IntervalMoments;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Collects the data, estimates the model, iterates on each stage, and selects a candidate.
final class IpaLearner implements Learner {
  /// The critic of a loop with 32 states. The regression's time is cubic in this.
  private static final int MAX_WEIGHT_COUNT = 528;

  private final Problem problem;
  private final IpaSettings settings;
  private final Coordinates coordinates;
  private final DataCollector collector;

  IpaLearner(Problem problem, IpaSettings settings) {
    this.problem = problem;
    this.settings = settings;
    this.coordinates = problem.coordinates();
    settings.checkDimensions(coordinates);
    for (ControlLoop loop : coordinates.loops()) {
      int weightCount = SymmetricVectorization.computeLength(loop.stateIndices().length);
      if (weightCount > MAX_WEIGHT_COUNT) {
        throw new LearningFailure(
            Status.NOT_APPLICABLE, IpaError.TOO_MANY_WEIGHTS, weightCount, MAX_WEIGHT_COUNT);
      }
    }
    SimpleMatrix closedLoop =
        Lqr.computeClosedLoopMatrix(problem.model().linearize(), settings.initialGain());
    if (!(Matrices.computeSpectralAbscissa(closedLoop) < 0)) {
      throw new BadInputException(IpaError.INITIAL_GAIN_UNSTABLE);
    }
    this.collector = new DataCollector(problem, settings);
  }

  @Override
  public Learned learn(LearningContext context) {
    TrainingData data = collector.collectData(context);
    ModelEstimate estimate = data.estimate();
    var selector = new CandidateSelector(problem, estimate.model(), context.threadCount());
    if (settings.modelSource() == ModelSource.IDENTIFIED) {
      Lqr solution = estimate.solveLqr(problem.cost());
      PolicyCandidate selected =
          selector.selectBestCandidate(createCandidates(estimate, solution, 0, List.of()));
      return createResult(selected, 0, data);
    }
    PolicyCandidate selected = selector.selectBestCandidate(iterateOnStages(data, context));
    publishIterates(selected.diagnostics(), data, context);
    if (settings.policyForm() == PolicyForm.BEST) {
      // The critic that is optimal at the trim can cost more over the range than the nominal one.
      selected =
          selector.searchStepSize(selected, interpolateCritics(selected.diagnostics(), estimate));
    }
    return createResult(selected, settings.iterationCount(), data);
  }

  /// Returns the candidates of every stage on which the iteration succeeds.
  ///
  /// @throws LearningFailure the first stage's failure, if all stages fail
  private List<PolicyCandidate> iterateOnStages(TrainingData data, LearningContext context) {
    ModelEstimate estimate = data.estimate();
    Linearization linearization = estimate.model().linearize();
    List<KleinmanIteration> loops =
        coordinates.loops().stream()
            .map(loop ->
                new KleinmanIteration(
                    settings, loop, linearization, problem.cost(), data.noiseLevel()))
            .toList();
    double[][] initialGain = selectInitialGain(loops, estimate, context.random("first critic"));
    // The regression takes any error in the nonlinearity for an error in A. That of friction would
    // look like strong damping, so the corrected model then supplies the nonlinearity.
    DesignModel referenceModel =
        settings.modelSource() == ModelSource.ESTIMATED
                && ModelEstimate.hasFriction(problem.model())
            ? estimate.model()
            : problem.model();
    var integrals =
        new MomentIntegrals(referenceModel, estimate.model(), data.frame(), settings.regularize());
    var candidates = new ArrayList<PolicyCandidate>();
    var failures = new ArrayList<LearningFailure>();
    List<List<IntervalMoments>> lastMoments = List.of();
    for (ExcitationStage stage : data.stages()) {
      List<List<IntervalMoments>> loopMoments = integrals.integrateStage(stage);
      try {
        candidates.addAll(
            iterateOnMoments(loops, loopMoments, initialGain, estimate, stage.amplitude()));
        lastMoments = loopMoments;
      } catch (LearningFailure failure) {
        failures.add(failure);
      }
    }
    if (candidates.isEmpty()) {
      throw failures.getFirst();
    }
    if (data.noiseLevel() > 0 && settings.regularize() && settings.modelSource().isFitted()) {
      // With exact integrals the smallest stage gives the critic that is optimal at the trim. The
      // errors of windows mask that stage, so the corrected model predicts its moments.
      var predicted = new ArrayList<List<IntervalMoments>>();
      for (int k = 0; k < loops.size(); k++) {
        predicted.add(loops.get(k).predictMoments(lastMoments.get(k)));
      }
      candidates.addAll(iterateOnMoments(loops, predicted, initialGain, estimate, 0));
    }
    return candidates;
  }

  private List<PolicyCandidate> iterateOnMoments(
      List<KleinmanIteration> loops,
      List<List<IntervalMoments>> loopMoments,
      double[][] initialGain,
      ModelEstimate estimate,
      double stageAmplitude) {
    var history = new ArrayList<List<Iteration>>();
    for (int k = 0; k < loops.size(); k++) {
      history.add(loops.get(k).runIterations(loopMoments.get(k), initialGain));
    }
    Lqr solution = assembleSolution(history, settings.iterationCount());
    return createCandidates(estimate, solution, stageAmplitude, history);
  }

  /// The iteration is off-policy, so it may start from any stabilizing gain.
  private double[][] selectInitialGain(
      List<KleinmanIteration> loops, ModelEstimate estimate, SplittableRandom random) {
    boolean usesEpisodeGain =
        settings.modelSource() != ModelSource.ESTIMATED
            || loops.stream().allMatch(loop -> loop.isStabilizedBy(settings.initialGain()));
    SimpleMatrix K =
        Matrices.fromRows(
            usesEpisodeGain ? settings.initialGain() : estimate.solveLqr(problem.cost()).K());
    double[] spreads = settings.initialCriticSpread();
    for (int k = 0; k < spreads.length; k++) {
      loops.get(k).randomizeGain(K, problem.lqr().P(), spreads[k], random);
    }
    return K.toArray2();
  }

  private void publishIterates(
      IpaDiagnostics diagnostics, TrainingData data, LearningContext context) {
    for (int number = 1; number <= settings.iterationCount(); number++) {
      Lqr solution = assembleSolution(diagnostics.loops(), number);
      Policy policy = createPolicy(data.estimate(), solution, diagnostics.policyForm());
      context.progress().publishResult(new Learned(policy, number, null, "", data.plantEstimate()));
    }
  }

  /// Returns the function from a step size a to the candidate with P = P_LQR + a (P_learned −
  /// P_LQR).
  private DoubleFunction<PolicyCandidate> interpolateCritics(
      IpaDiagnostics diagnostics, ModelEstimate estimate) {
    SimpleMatrix lqrP = Matrices.fromRows(problem.lqr().P());
    SimpleMatrix direction =
        Matrices.fromRows(assembleSolution(diagnostics.loops(), settings.iterationCount()).P())
            .minus(lqrP);
    // R⁻¹ Bᵀ
    SimpleMatrix criticToGain =
        Matrices.fromRows(problem.cost().R())
            .solve(Matrices.fromRows(estimate.model().linearize().B()).transpose());
    // R⁻¹ Nᵀ
    SimpleMatrix crossGain =
        Matrices.fromRows(problem.cost().R())
            .solve(Matrices.fromRows(problem.cost().N()).transpose());
    return stepSize -> {
      SimpleMatrix P = lqrP.plus(stepSize, direction);
      var solution = new Lqr(criticToGain.mult(P).plus(crossGain).toArray2(), P.toArray2());
      return new PolicyCandidate(
          createPolicy(estimate, solution, diagnostics.policyForm()),
          diagnostics.withStepSize(stepSize));
    };
  }

  /// Returns the block-diagonal P and K of all loops after `iterationCount` iterations.
  private Lqr assembleSolution(List<List<Iteration>> history, int iterationCount) {
    int n = coordinates.feedbackStateCount();
    var P = new SimpleMatrix(n, n);
    var K = new SimpleMatrix(coordinates.getInputCount(), n);
    for (int k = 0; k < history.size(); k++) {
      ControlLoop loop = coordinates.loops().get(k);
      Iteration iteration = history.get(k).get(iterationCount - 1);
      Matrices.insertBlock(
          Matrices.fromRows(iteration.P()), P, loop.stateIndices(), loop.stateIndices());
      Matrices.insertBlock(
          Matrices.fromRows(iteration.K()), K, loop.inputIndices(), loop.stateIndices());
    }
    return new Lqr(K.toArray2(), P.toArray2());
  }

  private List<PolicyCandidate> createCandidates(
      ModelEstimate estimate, Lqr solution, double stageAmplitude, List<List<Iteration>> history) {
    var candidates = new ArrayList<PolicyCandidate>();
    for (PolicyForm form : List.of(PolicyForm.GREEDY, PolicyForm.LINEAR)) {
      if (settings.policyForm() == form || settings.policyForm() == PolicyForm.BEST) {
        Policy policy = createPolicy(estimate, solution, form);
        var diagnostics =
            new IpaDiagnostics(
                stageAmplitude,
                form,
                1,
                policy.frame().getTrim(),
                estimate.relativeResidual(),
                history);
        candidates.add(new PolicyCandidate(policy, diagnostics));
      }
    }
    return candidates;
  }

  private Policy createPolicy(ModelEstimate estimate, Lqr solution, PolicyForm form) {
    Frame frame = estimate.model().getFrame();
    if (form == PolicyForm.LINEAR) {
      return new Policy(frame, new LinearLaw(solution.K()));
    }
    // The published policy uses the nominal g, although its critic is learned with the actual one.
    DesignModel gainModel =
        settings.modelSource() == ModelSource.PUBLISHED
            ? problem.model().withTrim(frame.getTrim())
            : estimate.model();
    var critic = new QuadraticCritic(solution.P());
    return new Policy(frame, new GreedyLaw(critic, gainModel.getInputGain(), problem.cost()));
  }

  private static Learned createResult(
      PolicyCandidate selected, int iterationCount, TrainingData data) {
    var warnings = new ArrayList<String>();
    data.termination()
        .map(Termination::reason)
        .ifPresent(reason -> warnings.add("The episode ended early: %s.".formatted(reason)));
    if (selected.diagnostics().loops().stream()
        .anyMatch(loop -> !loop.getLast().positiveDefinite())) {
      warnings.add("The critic is not positive definite, so it does not estimate the cost.");
    }
    data.estimate().warning().ifPresent(warnings::add);
    return new Learned(
        selected.policy(),
        iterationCount,
        selected.diagnostics(),
        String.join(" ", warnings),
        data.plantEstimate());
  }
}
