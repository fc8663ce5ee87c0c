package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.numerics.linalg.Matrices;

/// Runs IPA's one episode in continuous time, under v = −K₀ (ξ − reference) + probe.
final class ExcitationRunner {
  private static final int MAX_STEP_COUNT = 200_000;

  /// An upper estimate of the solver's steps in an interval of length T is this times 1 + ω T,
  /// where ω is the loop's largest eigenvalue modulus.
  private static final double ESTIMATED_STEP_FACTOR = 4;

  /// Boundaries of different loops that agree to this relative tolerance are one boundary.
  private static final double BOUNDARY_TOLERANCE = 1e-11;

  private final IpaSettings settings;
  private final Coordinates coordinates;
  private final Region region;
  private final Recording recording;

  private final EpisodeSignals signals;
  private final double maxEigenvalueModulus;

  /// The union of all loops' interval boundaries, in seconds from the start of a stage.
  private final double[] boundaryTimes;

  /// For each loop, the indices of its boundaries in `boundaryTimes`.
  private final List<int[]> boundaryIndices;

  ExcitationRunner(Problem problem, IpaSettings settings, EpisodeSignals signals) {
    this.settings = settings;
    this.coordinates = problem.coordinates();
    this.region = problem.scales().region();
    this.recording =
        Recording.integrals(
            Accuracy.of(settings.tolerance(), 1e-3 * settings.tolerance())
                .withMaxSteps(MAX_STEP_COUNT));
    this.signals = signals;
    this.maxEigenvalueModulus = problem.scales().stiffEigenvalueModulus();
    List<double[]> loopBoundaries =
        IntStream.range(0, coordinates.loops().size())
            .mapToObj(settings::computeIntervalBoundaries)
            .toList();
    this.boundaryTimes = mergeBoundaries(loopBoundaries);
    this.boundaryIndices =
        loopBoundaries.stream()
            .map(times -> Arrays.stream(times).mapToInt(this::findBoundaryIndex).toArray())
            .toList();
  }

  /// Returns the union of all loops' interval boundaries, in seconds from the start of a stage.
  double[] getBoundaryTimes() {
    return boundaryTimes.clone();
  }

  /// Returns whether the measurements of `budget` cover the quadrature nodes of the whole episode,
  /// by an upper estimate.
  boolean fitsMeasurementBudget(Budget budget) {
    double stepCount =
        ESTIMATED_STEP_FACTOR
            * (settings.stageAmplitudes().length * (boundaryTimes.length - 1.0)
                + maxEigenvalueModulus * Math.min(getDurationSeconds(), budget.maxPlantSeconds()));
    return stepCount * recording.nodesPerStep() <= (double) budget.maxMeasurementCount();
  }

  private double getDurationSeconds() {
    return settings.stageAmplitudes().length * boundaryTimes[boundaryTimes.length - 1];
  }

  /// Runs and records the stages. If the plant diverges, the last stage is incomplete. If `budget`
  /// has too few seconds, all intervals are shortened by the same factor.
  ///
  /// @param episode whose integrators have no anti-windup
  /// @param frame the episode's frame, with anti-windup
  List<ExcitationStage> runEpisode(
      Episode episode, Frame frame, Budget budget, SplittableRandom random) {
    double timeScale = Math.min(1, (1 - 1e-9) * budget.maxPlantSeconds() / getDurationSeconds());
    var stages = new ArrayList<ExcitationStage>();
    double[] referenceIntegrals = new double[coordinates.integrators().size()];
    double initialDistance = Double.NaN;
    for (double amplitude : settings.stageAmplitudes()) {
      var segments = new ArrayList<Interval>();
      for (int k = 1; k < boundaryTimes.length; k++) {
        Interval segment;
        try {
          segment =
              episode.advance(
                  createController(frame, signals.drawHeldOffsets(amplitude, random)),
                  referenceIntegrals,
                  timeScale * (boundaryTimes[k] - boundaryTimes[k - 1]),
                  recording.withClosedIntervalCount(countIntervalsEndingAt(k)));
        } catch (BudgetExhaustedException e) {
          if (stages.isEmpty()) {
            throw e;
          }
          var termination = new Termination("the budget was exhausted", false);
          stages.add(
              new ExcitationStage(amplitude, segments, boundaryIndices, Optional.of(termination)));
          return stages;
        }
        if (Double.isNaN(initialDistance)) {
          initialDistance = region.computeNormalizedDistance(segment.start().state());
        }
        Optional<Termination> termination =
            Termination.find(
                segment.outcome(),
                segment.end().time(),
                region.computeNormalizedDistance(segment.end().state()),
                initialDistance);
        if (termination.isPresent()) {
          stages.add(new ExcitationStage(amplitude, segments, boundaryIndices, termination));
          return stages;
        }
        segments.add(segment);
        referenceIntegrals = segment.end().controllerState();
      }
      stages.add(new ExcitationStage(amplitude, segments, boundaryIndices, Optional.empty()));
    }
    return stages;
  }

  /// The design state's integrators integrate the outputs themselves, as the regression requires.
  /// The feedback needs the integrals of the errors, so the controller state integrates the
  /// references, and the part of each error that anti-windup removes.
  private Controller createController(Frame frame, double[] heldOffsets) {
    int n = coordinates.feedbackStateCount();
    double[][] K = settings.initialGain();
    double[] signalValues = new double[n + heldOffsets.length];
    double[] error = new double[n];
    double[] integralRates = new double[coordinates.integrators().size()];
    IntegralState[] integrators = coordinates.integrators().toArray(IntegralState[]::new);
    return (t, y, referenceIntegrals, v, integralDerivatives) -> {
      signals.evaluateSignals(t, signalValues);
      for (int i = 0; i < n; i++) {
        error[i] = coordinates.wrapAngle(i, y[i] - signalValues[i]);
      }
      for (int k = 0; k < integrators.length; k++) {
        error[integrators[k].index()] -= referenceIntegrals[k];
        integralDerivatives[k] = signalValues[integrators[k].outputIndex()];
      }
      for (int j = 0; j < v.length; j++) {
        v[j] = -Matrices.dot(K[j], error) + signalValues[n + j] + heldOffsets[j];
      }
      if (frame.hasAntiWindup()) {
        Arrays.setAll(integralRates, k -> error[integrators[k].outputIndex()]);
        frame.applyAntiWindup(integralRates, v);
        for (int k = 0; k < integrators.length; k++) {
          integralDerivatives[k] += error[integrators[k].outputIndex()] - integralRates[k];
        }
      }
    };
  }

  /// Returns the number of distinct intervals, over all loops, that end at a boundary.
  private int countIntervalsEndingAt(int boundaryIndex) {
    var startIndices = new HashSet<Integer>();
    for (int[] loopIndices : boundaryIndices) {
      int position = Arrays.binarySearch(loopIndices, boundaryIndex);
      if (position > 0) {
        startIndices.add(loopIndices[position - 1]);
      }
    }
    return startIndices.size();
  }

  private static double[] mergeBoundaries(List<double[]> loopBoundaries) {
    double[] times = loopBoundaries.stream().flatMapToDouble(Arrays::stream).sorted().toArray();
    return IntStream.range(0, times.length)
        .filter(k -> k == 0 || times[k] - times[k - 1] > BOUNDARY_TOLERANCE * times[k])
        .mapToDouble(k -> times[k])
        .toArray();
  }

  /// Returns the index of the last boundary at or before `time`.
  private int findBoundaryIndex(double time) {
    int index = Arrays.binarySearch(boundaryTimes, time);
    return index >= 0 ? index : -index - 2;
  }
}
