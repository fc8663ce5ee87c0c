package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.identification.ModelCalibrator;
import org.ctrlbench.models.identification.SlidingDetector;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.jspecify.annotations.Nullable;

/// The model that IPA uses for the actual plant, in the frame of its own trim.
///
/// @param relativeResidual of its prediction of the data; null if it was not fitted
/// @param warning present if the episode did not excite every direction of the state space
/// @param explainsEpisode false if it was fitted to exact integrals, and leaves a residual that
///   friction does not account for
record ModelEstimate(
    DesignModel model,
    @Nullable Double relativeResidual,
    Optional<String> warning,
    boolean explainsEpisode) {
  private static final double RANK_TOLERANCE = 1e-9;

  ModelEstimate(DesignModel model, @Nullable Double relativeResidual) {
    this(model, relativeResidual, Optional.empty(), true);
  }

  /// Returns whether `model` has a term whose slope at small amplitudes does not represent it.
  static boolean hasFriction(DesignModel model) {
    return model.getEquations().hasSteepTerms() || new SlidingDetector(model).hasSignTerms();
  }

  /// Fits a correction of the nominal model to the segments of the episode that do not slide.
  ///
  /// @throws LearningFailure if the inputs are not excited independently of the states
  static ModelEstimate fitEpisode(
      List<ExcitationStage> stages, Problem problem, IpaSettings settings) {
    Coordinates coordinates = problem.coordinates();
    var slidingDetector = new SlidingDetector(problem.model());
    List<List<Interval>> stageSegments =
        stages.stream()
            .map(stage ->
                stage.segments().stream()
                    .filter(segment -> !slidingDetector.isSliding(segment))
                    .toList())
            .toList();
    List<Interval> segments = stageSegments.stream().flatMap(List::stream).toList();
    Optional<String> warning =
        checkExcitation(segments, coordinates, stages.getLast().termination());
    double[] halfRanges = problem.scales().region().getHalfRanges();
    var calibrator = new ModelCalibrator(coordinates, segments, halfRanges);
    ModelCalibrator.Calibration calibration =
        settings.calibrate()
            ? calibrator.fitBestModel(problem.model())
            : calibrator.fitAffineCorrection(problem.model());
    boolean explainsEpisode = calibration.isExact() || hasFriction(problem.model());
    if (stages.size() > 1 && !explainsEpisode) {
      // No correction fits all stages, so the trim and the Jacobians come from the first, which has
      // the smallest amplitude by default. Friction would dominate that stage.
      DesignModel calibratedModel =
          problem.model().withParameters(calibration.model().getParameterValues());
      calibration =
          new ModelCalibrator(coordinates, stages.getFirst().segments(), halfRanges)
              .fitAffineCorrection(calibratedModel);
    }
    try {
      return new ModelEstimate(
          calibration.model().withEquilibriumTrim(),
          calibration.relativeResidual(),
          warning,
          explainsEpisode);
    } catch (TrimNotFoundException e) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, IpaError.CORRECTED_MODEL_HAS_NO_TRIM, e);
    }
  }

  /// Returns this model's decentralized LQR.
  Lqr solveLqr(Cost cost) {
    try {
      return Lqr.solveDecentralized(model.linearize(), cost);
    } catch (BadInputException e) {
      throw new LearningFailure(Status.DIVERGED, IpaError.CORRECTED_MODEL_HAS_NO_LQR, e);
    }
  }

  /// Returns a warning if the states are only partly excited.
  private static Optional<String> checkExcitation(
      List<Interval> segments, Coordinates coordinates, Optional<Termination> termination) {
    int[] stateIndices = coordinates.getFeedbackPlantStateIndices();
    int inputCount = coordinates.getInputCount();
    int stateRank = computeRank(segments, stateIndices, 0);
    int inputRank = computeRank(segments, stateIndices, inputCount) - stateRank;
    if (stateRank == 0 || inputRank < inputCount) {
      throw termination.isPresent()
          ? termination
              .get()
              .createFailure(
                  ErrorDetail.of(
                      IpaError.EPISODE_TOO_SHORT, segments.size(), termination.get().reason()))
          : new LearningFailure(
              Status.INSUFFICIENT_DATA,
              IpaError.INSUFFICIENT_EXCITATION,
              stateRank,
              stateIndices.length,
              inputRank,
              inputCount);
    }
    if (stateRank == stateIndices.length) {
      return Optional.empty();
    }
    return Optional.of(
        """
        The episode excited the states in %d of %d independent directions; in the others the \
        controller relies on the model.\
        """
            .formatted(stateRank, stateIndices.length));
  }

  /// Returns the rank of the segments' means of the given states and the first `inputCount` inputs.
  private static int computeRank(List<Interval> segments, int[] stateIndices, int inputCount) {
    int n = stateIndices.length;
    var rows = new ArrayList<double[]>();
    // A zero row keeps the matrix nonempty.
    rows.add(new double[n + inputCount]);
    for (Interval segment : segments) {
      double[] y = IntervalIntegrals.integrate(segment, Sample::state);
      double[] v = IntervalIntegrals.integrate(segment, Sample::input);
      double[] row = new double[n + inputCount];
      Arrays.setAll(
          row, j -> (j < n ? y[stateIndices[j]] : v[j - n]) / segment.getDurationSeconds());
      rows.add(row);
    }
    return LeastSquares.solve(
            rows.toArray(double[][]::new), new double[rows.size()], RANK_TOLERANCE)
        .getRank();
  }
}
