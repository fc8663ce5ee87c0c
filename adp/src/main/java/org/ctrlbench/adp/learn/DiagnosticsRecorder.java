package org.ctrlbench.adp.learn;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RankDeficiencyException;
import org.ctrlbench.adp.algorithm.RegressionStatistics;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SolverLimitException;
import org.ctrlbench.adp.selection.EvaluationResult;
import org.ctrlbench.adp.selection.PolicySelector;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;

/// Records the iterations and evaluations of one run, and builds its result or failure from them.
final class DiagnosticsRecorder implements PolicySelector.Listener<PolicyIterate> {
  private final PlantContext plant;
  private final Linearization nominalLinearization;
  private final AdpAlgorithm algorithm;
  private final ProgressListener progress;
  private final List<AdpDiagnostics.IterationRecord> iterations = new ArrayList<>();
  private final List<AdpDiagnostics.EvaluationRecord> evaluations = new ArrayList<>();
  private PolicyIterate lastIterate;

  DiagnosticsRecorder(
      PlantContext plant,
      Linearization nominalLinearization,
      AdpAlgorithm algorithm,
      PolicyIterate initialIterate,
      ProgressListener progress) {
    this.plant = plant;
    this.nominalLinearization = nominalLinearization;
    this.algorithm = algorithm;
    this.progress = progress;
    this.lastIterate = initialIterate;
  }

  void recordIteration(PolicyIterate iterate, double damping) {
    lastIterate = iterate;
    iterations.add(
        new AdpDiagnostics.IterationRecord(
            iterate.criticWeights(),
            flattenRows(iterate.actorWeights()),
            damping,
            iterate.statistics()));
  }

  @Override
  public void recordEvaluation(EvaluationResult evaluation, int episodeCount, boolean accepted) {
    evaluations.add(
        new AdpDiagnostics.EvaluationRecord(
            iterations.size(),
            episodeCount,
            evaluation.countFailures(),
            evaluation.computeMeanCost(),
            accepted));
  }

  @Override
  public void publishPolicy(PolicyIterate iterate) {
    progress.publishPolicy(iterations.size(), () -> plant.createPolicy(iterate.law()));
  }

  /// Adds the unlearned policy to the learning curve. It is never the result of a run.
  void publishInitialPolicy(PolicyIterate iterate) {
    progress.publishInitialPolicy(() -> plant.createPolicy(iterate.law()));
  }

  int countEvaluationEpisodes() {
    return evaluations.stream().mapToInt(AdpDiagnostics.EvaluationRecord::episodeCount).sum();
  }

  Learned createLearned(PolicyIterate result, List<ErrorDetail> warnings) {
    return new Learned(
        plant.createPolicy(result.law()),
        iterations.size(),
        createDiagnostics(result, result.statistics(), null),
        warnings.stream().map(ErrorDetail::message).collect(Collectors.joining(" ")));
  }

  LearningFailure createFailure(DivergenceException cause) {
    return createFailure(
        Status.DIVERGED,
        cause.getDetail(),
        createDiagnostics(lastIterate, lastIterate.statistics(), cause.getTime()));
  }

  LearningFailure createFailure(SolverLimitException cause) {
    return createFailure(
        Status.FAILED,
        cause.getDetail(),
        createDiagnostics(lastIterate, lastIterate.statistics(), null));
  }

  LearningFailure createFailure(RankDeficiencyException cause) {
    return createFailure(
        Status.INSUFFICIENT_DATA,
        cause.getDetail(),
        createDiagnostics(lastIterate, cause.getStatistics(), null));
  }

  /// Keeps the code and the fields of `cause`, and starts its message with the failed iteration.
  private LearningFailure createFailure(
      Status status, ErrorDetail cause, AdpDiagnostics diagnostics) {
    String message = "Iteration %s: %s".formatted(iterations.size() + 1, cause.message());
    return new LearningFailure(
        status,
        new ErrorDetail(cause.code(), cause.fields(), message),
        iterations.size(),
        diagnostics);
  }

  private AdpDiagnostics createDiagnostics(
      PolicyIterate iterate,
      @Nullable RegressionStatistics statistics,
      @Nullable Double divergenceTime) {
    double[] trimState = new double[plant.getCoordinates().size()];
    double[][] K = plant.createPolicy(iterate.law()).computeGain(trimState, plant.getHalfRanges());
    double nominalPole =
        Matrices.computeSpectralAbscissa(Lqr.computeClosedLoopMatrix(nominalLinearization, K));
    return new AdpDiagnostics(
        iterate.bases().critic().getTerms(),
        iterate.criticWeights(),
        iterate.bases().listActorTerms(),
        flattenRows(iterate.actorWeights()),
        iterate.driftWeights(),
        statistics,
        algorithm.getGramConditionNumbers(),
        CriticChecks.isPositiveDefinite(plant, iterate),
        nominalPole,
        nominalPole < 0,
        divergenceTime,
        countEvaluationEpisodes(),
        List.copyOf(iterations),
        List.copyOf(evaluations));
  }

  private static double[] flattenRows(double[][] rows) {
    return Arrays.stream(rows).flatMapToDouble(Arrays::stream).toArray();
  }
}
