package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ejml.simple.SimpleMatrix;

/// Creates the models that the data still allow. They are of two kinds:
///
/// - Draws from the posterior distribution, for random errors. Its unknowns include the delay and
///   every linear term, selected or not, since weak data cannot rule them out.
/// - Fits that weight the frequencies differently, for systematic errors. If the equations are
///   right, they agree with the estimate; if not, they differ by about its bias.
final class PlausibleModelFactory {
  private static final int DRAW_PAIR_COUNT = 12;

  /// The draws are spread by this factor, so that in each direction the farthest is about 2.5
  /// standard errors away.
  static final double DRAW_SPREAD = 1.25;

  /// The relative deviation of a parameter that the data do not determine.
  private static final double PARAMETER_DEVIATION = 0.25;

  /// The deviation of a linear term that the data do not determine, relative to the rates.
  private static final double TERM_DEVIATION = 0.1;

  private static final int MAX_LINEAR_TERM_COUNT = 96;

  /// The factor by which the process noise is raised and lowered.
  private static final double NOISE_FACTOR = 30;

  /// A reweighted fit is plausible if its simulation error is within this factor of the estimate's.
  private static final double MAX_SIMULATION_ERROR_RATIO = 1.1;

  private final Fit fit;
  private final NominalPlant nominal;
  private final IdentificationSummary summary;
  private final PredictionFilter filter;

  /// The unknowns of the fit, then those of `extension`, with priors about their estimates.
  private final List<Unknown> unknowns = new ArrayList<>();

  private final List<Unknown> extension = new ArrayList<>();
  private final List<CorrectionTerm> terms = new ArrayList<>();
  private final DesignModel parameterizedModel;

  PlausibleModelFactory(
      Fit fit, List<Unknown> candidates, IdentificationSummary summary, Trim trim) {
    this.fit = fit;
    ModelStructure structure = fit.predictor().structure();
    this.nominal = structure.nominal;
    this.summary = summary;
    this.filter = new PredictionFilter(fit.data(), fit.predictor());
    for (int k = 0; k < structure.size(); k++) {
      unknowns.add(centerPrior(structure.unknowns.get(k), fit.predictor().values()[k]));
    }
    for (Unknown candidate : candidates) {
      boolean isLinear =
          candidate.role() instanceof Unknown.Term term
              && term.targetIndex() < nominal.n
              && structure.library.getFeature(term).isLinear()
              && extension.size() < MAX_LINEAR_TERM_COUNT;
      if ((isLinear || candidate.role() instanceof Unknown.Delay)
          && !structure.unknowns.contains(candidate)) {
        extension.add(centerPrior(candidate, candidate.priorMean()));
      }
    }
    unknowns.addAll(extension);
    for (Unknown unknown : unknowns) {
      if (unknown.role() instanceof Unknown.Term term) {
        terms.add(structure.library.describeTerm(term, new Estimate(unknown.priorMean(), 0)));
      }
    }
    this.parameterizedModel =
        CorrectedEquations.createModel(
                nominal.problem.model(),
                summary.getParameterValues(),
                terms,
                summary.sensors(),
                true)
            .withTrim(trim);
  }

  /// Returns `unknown` with the prior that bounds it where the data do not.
  private Unknown centerPrior(Unknown unknown, double value) {
    double deviation =
        switch (unknown.role()) {
          case Unknown.Parameter _ ->
              PARAMETER_DEVIATION
                  * Math.max(unknown.priorDeviation(), Math.abs(value - unknown.priorMean()));
          case Unknown.Term _ ->
              Math.max(TERM_DEVIATION * unknown.priorDeviation(), Math.abs(value));
          case Unknown.Offset _ -> unknown.priorDeviation();
          case Unknown.Delay _ ->
              Math.max(
                  Math.max(fit.data().stepSeconds, nominal.getFastTimeConstant()), Math.abs(value));
        };
    return new Unknown(unknown.role(), value, deviation, unknown.bounds(), unknown.penalty());
  }

  List<PlausibleModel> createModels() {
    var models = new ArrayList<PlausibleModel>();
    if (unknowns.isEmpty()) {
      return models;
    }
    Predictor predictor = fit.predictor();
    int fittedCount = predictor.values().length;
    var centered =
        new Predictor(
            predictor.structure().withUnknowns(unknowns.subList(0, fittedCount)),
            predictor.values(),
            predictor.actuator(),
            predictor.noise());
    var model = new QuadraticModel(filter.runFilter(centered, extension), predictor.values());
    QuadraticModel.Solution mode = model.minimizeWithinBounds(model.getAllIndices());
    SimpleMatrix factor =
        model.computeCovarianceFactor(
            new QuadraticModel.Solution(model.getAllIndices(), mode.point(), 0));
    var random = new SplittableRandom(0);
    for (int pair = 0; pair < DRAW_PAIR_COUNT; pair++) {
      SimpleMatrix draw =
          factor.mult(
              new SimpleMatrix(
                  DoubleStream.generate(random::nextGaussian).limit(unknowns.size()).toArray()));
      for (double spread : new double[] {DRAW_SPREAD, -DRAW_SPREAD}) {
        double[] values = new double[unknowns.size()];
        Arrays.setAll(
            values,
            k -> moveValue(k, mode.point()[k] + spread * draw.get(k), factor.getRow(k).normF()));
        models.add(createModel(values, true));
      }
    }
    models.addAll(createReweightedModels());
    return models;
  }

  /// A parameter moves by a factor, which keeps products of powers constant where the data
  /// determine only those. One that may be 0 moves by a difference.
  private double moveValue(int index, double z, double posteriorDeviation) {
    Unknown unknown = unknowns.get(index);
    double value = unknown.priorMean();
    double change = z * unknown.priorDeviation();
    boolean isMultiplicative =
        !unknown.isOptional()
            && posteriorDeviation * unknown.priorDeviation() < Math.abs(value) / 2;
    return unknown
        .bounds()
        .clamp(isMultiplicative ? value * Math.exp(change / value) : value + change);
  }

  private List<PlausibleModel> createReweightedModels() {
    Predictor predictor = fit.predictor();
    NoiseModel noise = predictor.noise();
    // Process noise near its floor means that the model explains the data at every frequency.
    if (noise.isProcessNoiseBelow(
        nominal, fit.data(), Math.sqrt(NOISE_FACTOR) * NoiseModel.MIN_RELATIVE_NOISE)) {
      return List.of();
    }
    double maxError = MAX_SIMULATION_ERROR_RATIO * computeSimulationError(predictor);
    var models = new ArrayList<PlausibleModel>();
    for (double factor : new double[] {NOISE_FACTOR, 1 / NOISE_FACTOR}) {
      Predictor start =
          predictor.withNoise(noise.withDensities(d -> factor * noise.densities()[d]));
      Predictor reweighted =
          PredictionErrorFitter.fitUnknowns(filter, start).predictor().withNoise(noise);
      if (computeSimulationError(reweighted) <= maxError) {
        double[] values = unknowns.stream().mapToDouble(Unknown::priorMean).toArray();
        System.arraycopy(reweighted.values(), 0, values, 0, reweighted.values().length);
        models.add(createModel(values, false));
      }
    }
    return List.copyOf(models);
  }

  private double computeSimulationError(Predictor predictor) {
    filter.runFilter(predictor);
    return new HeldOutSimulation(filter, predictor, _ -> predictor.values()).computeOverallError();
  }

  private PlausibleModel createModel(double[] values, boolean isDraw) {
    double[] parameters = parameterizedModel.getParameterValues();
    double delaySeconds = summary.inputDelay().value();
    int termIndex = 0;
    String changedName = "";
    double maxChange = -1;
    for (int k = 0; k < values.length; k++) {
      Unknown unknown = unknowns.get(k);
      double change = values[k] - unknown.priorMean();
      String name;
      switch (unknown.role()) {
        case Unknown.Parameter(int index) -> {
          parameters[index] = values[k];
          name = summary.parameters().get(index).name();
        }
        case Unknown.Term _ -> {
          parameters[nominal.parameterValues.length + termIndex] = values[k];
          CorrectionTerm term = terms.get(termIndex++);
          name = "the effect of %s on %s".formatted(term.feature(), term.target());
        }
        case Unknown.Delay _ -> {
          delaySeconds += change;
          name = "the delay";
        }
        // An offset moves the trim, and changes no gain.
        case Unknown.Offset _ -> {
          continue;
        }
      }
      // The prior of a term is narrower than that of a parameter, for the same effect.
      double relativeChange =
          Math.abs(change)
              / unknown.priorDeviation()
              * (unknown.isOptional() ? TERM_DEVIATION : PARAMETER_DEVIATION);
      if (relativeChange > maxChange) {
        maxChange = relativeChange;
        changedName = name;
      }
    }
    return new PlausibleModel(
        parameterizedModel.withParameters(parameters),
        delaySeconds,
        changedName,
        isDraw ? DRAW_SPREAD : 0);
  }
}
