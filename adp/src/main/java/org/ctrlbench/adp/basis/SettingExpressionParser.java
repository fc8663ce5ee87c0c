package org.ctrlbench.adp.basis;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.InitialPolicySettings;
import org.ctrlbench.adp.settings.RadpSettings;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;

/// Converts the settings that are written as expressions to laws, weights and excitation signals.
public final class SettingExpressionParser {
  /// The frequencies ωₖ of `ms(a)` = a Σ cos(ωₖ t + k), in rad/s.
  private static final List<Double> MULTISINE_FREQUENCIES = List.of(0.7, 1.9, 4.3, 9.1, 17.3);

  private static final Pattern MULTISINE_CALL = Pattern.compile("\\bms\\(");

  private final Problem problem;
  private final InitialPolicySettings settings;
  private final Basis criticBasis;
  private final Lqr lqr;

  /// Creates a parser that fits critics to `criticBasis`.
  public SettingExpressionParser(
      Problem problem, InitialPolicySettings settings, Basis criticBasis) {
    this.problem = problem;
    this.settings = settings;
    this.criticBasis = criticBasis;
    Linearization linearization = problem.model().linearize();
    double[][] Q =
        Matrices.fromRows(problem.cost().Q()).scale(settings.stateWeightFactor()).toArray2();
    // Scaling N by the square root keeps the joint weight matrix positive semidefinite.
    double[][] N =
        Matrices.fromRows(problem.cost().N())
            .scale(Math.sqrt(settings.stateWeightFactor()))
            .toArray2();
    this.lqr =
        settings.stateWeightFactor() == 1
            ? problem.centralizedLqr()
            : Lqr.solve(linearization.A(), linearization.B(), Q, problem.cost().R(), N);
  }

  /// Returns the weights of the setting `key`, in the syntax of [InitialPolicySettings#critic].
  public double[] parseCriticWeights(String key, String text) {
    if (text.equals(InitialPolicySettings.LQR)) {
      return fitWeights(key, criticBasis, new QuadraticCritic(lqr.P())::value);
    }
    CompiledFunction function =
        compileExpressions(key, List.of(text), problem.coordinates().getFeedbackStateNames());
    return fitWeights(key, criticBasis, y -> evaluateFunction(function, y, 1)[0]);
  }

  /// Returns the law of the setting `key`, in the syntax of [InitialPolicySettings#policy].
  public Law parseLaw(String key, List<String> texts) {
    if (texts.equals(List.of(InitialPolicySettings.LQR))) {
      return new LinearLaw(lqr.K());
    }
    if (texts.equals(List.of(InitialPolicySettings.GREEDY))) {
      var critic =
          new BasisCritic(criticBasis, parseCriticWeights("first.critic", settings.critic()));
      return new GreedyLaw(critic, problem.model().getInputGain(), problem.cost());
    }
    int inputCount = problem.coordinates().getInputCount();
    List<String> inputTexts =
        texts.equals(RadpSettings.ZERO_POLICY) ? Collections.nCopies(inputCount, "0") : texts;
    Require.length(key, inputTexts.size(), inputCount, "input, or \"lqr\" or \"greedy\"");
    CompiledFunction function =
        compileExpressions(key, inputTexts, problem.coordinates().getFeedbackStateNames());
    return (e, _, v) -> function.evaluate(e, CompiledFunction.UNUSED, CompiledFunction.UNUSED, v);
  }

  /// Returns the weights with which an [ActorLaw] approximates `law` in least squares.
  ///
  /// @param outputMatrix M, for which the actor's outputs a satisfy M a = Gᵀ∇V + 2 Nᵀξ = −2R v
  public double[][] fitActorWeights(Law law, List<Basis> actorBases, double[][] outputMatrix) {
    double[][] inputToOutput =
        Matrices.fromRows(outputMatrix)
            .solve(Matrices.fromRows(problem.cost().R()).scale(-2))
            .toArray2();
    double[][] weights = new double[actorBases.size()][];
    double[] v = new double[actorBases.size()];
    for (int j = 0; j < weights.length; j++) {
      double[] row = inputToOutput[j];
      ToDoubleFunction<double[]> output =
          y -> {
            law.act(y, y, v);
            return Matrices.dot(row, v);
          };
      weights[j] = fitWeights("first.policy", actorBases.get(j), output);
    }
    return weights;
  }

  /// Returns the weights with which `actorBases` approximate 2 Nᵀξ, or no weights if N = 0.
  public double[][] fitCrossWeights(List<Basis> actorBases) {
    if (!problem.cost().hasCrossTerm()) {
      return new double[0][];
    }
    double[][] rows = Matrices.fromRows(problem.cost().N()).transpose().scale(2).toArray2();
    return IntStream.range(0, rows.length)
        .mapToObj(j -> fitWeights("actor", actorBases.get(j), y -> Matrices.dot(rows[j], y)))
        .toArray(double[][]::new);
  }

  /// Returns the signal of the setting `data.probe`.
  public ExcitationSignal parseExcitation(List<String> texts) {
    if (texts.isEmpty()) {
      return ExcitationSignal.NONE;
    }
    Require.length("data.probe", texts.size(), problem.coordinates().getInputCount(), "input");
    String expansion =
        IntStream.range(0, MULTISINE_FREQUENCIES.size())
            .mapToObj(k -> "cos(%s*t + %s)".formatted(MULTISINE_FREQUENCIES.get(k), k))
            .collect(Collectors.joining(" + ", "(", ")*("));
    List<String> expandedTexts =
        texts.stream().map(text -> MULTISINE_CALL.matcher(text).replaceAll(expansion)).toList();
    CompiledFunction function = compileExpressions("data.probe", expandedTexts, List.of("t"));
    return (timeSeconds, v) -> {
      double[] signal = evaluateFunction(function, new double[] {timeSeconds}, v.length);
      for (int j = 0; j < v.length; j++) {
        v[j] += signal[j];
      }
    };
  }

  /// Fits `function` over the state ranges in least squares, exactly if `basis` spans it.
  private double[] fitWeights(String key, Basis basis, ToDoubleFunction<double[]> function) {
    List<double[]> points =
        Points.latin(problem.coordinates().size(), 20 + 2 * basis.size(), 5).stream()
            .map(problem.scales().region()::at)
            .toList();
    double[][] rows = points.stream().map(basis::computeValues).toArray(double[][]::new);
    double[] targets = points.stream().mapToDouble(function).toArray();
    if (!Matrices.isFinite(targets) || !Arrays.stream(rows).allMatch(Matrices::isFinite)) {
      throw new BadInputException(AdpSettingError.NON_FINITE_FUNCTION, key);
    }
    return LeastSquares.solve(rows, targets, 1e-12).getWeights();
  }

  private static CompiledFunction compileExpressions(
      String key, List<String> texts, List<String> variableNames) {
    List<Expr> expressions =
        BadInputException.at(
            key,
            () ->
                texts.stream()
                    .map(text -> ExprParser.parseExpression(text, variableNames))
                    .toList());
    return CompiledFunction.compile(expressions, List.of(variableNames));
  }

  private static double[] evaluateFunction(
      CompiledFunction function, double[] argument, int outputCount) {
    double[] outputs = new double[outputCount];
    function.evaluate(argument, CompiledFunction.UNUSED, CompiledFunction.UNUSED, outputs);
    return outputs;
  }
}
