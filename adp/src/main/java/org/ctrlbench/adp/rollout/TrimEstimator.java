package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.identification.ModelCalibrator;

/// Estimates the actual plant's trim by Newton's method, from short episodes alone. Each iteration
/// fits an affine model about the current estimate and solves the task's equilibrium on that model.
public final class TrimEstimator {
  private static final int MAX_ITERATION_COUNT = 12;

  /// From this iteration on, an estimate whose drift does not decrease ends the search.
  private static final int FIRST_MONOTONE_ITERATION = 4;

  /// The perturbation of each state and input, as a fraction of its scale.
  private static final double PERTURBATION = 1e-4;

  /// The drift at an accepted trim, in half-ranges per slowest time constant.
  private static final double DRIFT_TOLERANCE = 1e-7;

  private static final Recording RECORDING =
      Recording.integrals(Accuracy.of(1e-10, 1e-13).withMaxSteps(100));

  private TrimEstimator() {}

  /// Returns `plant` about its estimated trim. If the nominal trim is correct, that takes one
  /// episode.
  public static PlantContext estimateTrim(PlantContext plant) {
    Coordinates coordinates = plant.getCoordinates();
    PlantContext estimate = plant;
    PlantContext bestEstimate = plant;
    double minDrift = Double.POSITIVE_INFINITY;
    for (int iteration = 0; iteration < MAX_ITERATION_COUNT; iteration++) {
      Interval unperturbed =
          runEpisode(
              estimate, new double[coordinates.size()], new double[coordinates.getInputCount()]);
      double drift = computeDrift(estimate, unperturbed);
      boolean improved = drift < minDrift;
      if (!unperturbed.completed() || (iteration >= FIRST_MONOTONE_ITERATION && !improved)) {
        break;
      }
      if (improved) {
        bestEstimate = estimate;
        minDrift = drift;
      }
      if (drift < DRIFT_TOLERANCE) {
        break;
      }
      var intervals = new ArrayList<>(List.of(unperturbed));
      intervals.addAll(runPerturbedEpisodes(estimate));
      Optional<PlantContext> next =
          solveTrim(estimate, new ModelCalibrator(coordinates, intervals, plant.getHalfRanges()));
      if (next.isEmpty()) {
        break;
      }
      estimate = next.get();
    }
    return bestEstimate;
  }

  private static Optional<PlantContext> solveTrim(PlantContext plant, ModelCalibrator calibrator) {
    DesignModel affineModel =
        calibrator
            .fitAffineCorrection(plant.zeroDynamicsModel().withTrim(plant.getFrame().getTrim()))
            .model();
    try {
      return Optional.of(plant.withTrim(affineModel.withEquilibriumTrim().getFrame().getTrim()));
    } catch (TrimNotFoundException _) {
      return Optional.empty();
    }
  }

  /// Runs one episode for each plant state and each input, with only that variable perturbed.
  private static List<Interval> runPerturbedEpisodes(PlantContext plant) {
    Coordinates coordinates = plant.getCoordinates();
    var intervals = new ArrayList<Interval>();
    for (int i = 0; i < coordinates.size(); i++) {
      if (!coordinates.isIntegrator(i)) {
        double[] y = new double[coordinates.size()];
        y[i] = PERTURBATION * plant.getHalfRanges()[i];
        intervals.add(runEpisode(plant, y, new double[coordinates.getInputCount()]));
      }
    }
    for (int j = 0; j < coordinates.getInputCount(); j++) {
      // Perturb toward the farther limit.
      Range limit = plant.getFrame().getDesignInputLimit(j);
      double[] v = new double[coordinates.getInputCount()];
      v[j] =
          (limit.high() >= -limit.low() ? PERTURBATION : -PERTURBATION)
              * plant.scales().inputScales()[j];
      intervals.add(runEpisode(plant, new double[coordinates.size()], v));
    }
    return intervals;
  }

  private static Interval runEpisode(
      PlantContext plant, double[] initialState, double[] constantInput) {
    Controller controller = (_, _, _, v, _) -> System.arraycopy(constantInput, 0, v, 0, v.length);
    return plant
        .environment()
        .start(initialState)
        .advance(controller, 0.2 * plant.scales().getStepSeconds(), RECORDING);
  }

  /// Returns the largest mean state derivative, in half-ranges per slowest time constant.
  private static double computeDrift(PlantContext plant, Interval interval) {
    double[] increment = IntervalIntegrals.computeIncrement(interval, Sample::state);
    double[] halfRanges = plant.getHalfRanges();
    double maxIncrement = 0;
    for (int i = 0; i < increment.length; i++) {
      maxIncrement = Math.max(maxIncrement, Math.abs(increment[i]) / halfRanges[i]);
    }
    return maxIncrement / (interval.getDurationSeconds() * plant.scales().minDecayRate());
  }
}
