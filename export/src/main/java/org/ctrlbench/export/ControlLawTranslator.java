package org.ctrlbench.export;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.cost.CrossCost;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.NetworkPass;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Translates one control law to the statements that compute the design input v.
final class ControlLawTranslator {
  private final Equations equations;
  private final Frame frame;
  private final Coordinates coordinates;
  private final List<Expr> x;
  private final ArrayVariable e;
  private final List<Statement> statements = new ArrayList<>();

  /// Creates a translator that reads the physical state from `x`, and the wrapped error from `e`.
  ControlLawTranslator(Equations equations, Frame frame, ArrayVariable x, ArrayVariable e) {
    this.equations = equations;
    this.frame = frame;
    this.coordinates = frame.getCoordinates();
    this.x = x.listElements();
    this.e = e;
  }

  /// Returns the network that the statements of `law` evaluate, if it has one.
  static Optional<NeuralCritic.Network> findNetwork(Law law) {
    return law instanceof GreedyLaw greedy && greedy.critic() instanceof NeuralCritic critic
        ? Optional.of(critic.getNetwork())
        : Optional.empty();
  }

  /// Returns v, given `statements` that end with the result of [#translateLaw].
  static List<Expr> getDesignInput(List<Statement> statements) {
    return statements.getLast().listTargets().getFirst().listElements();
  }

  /// Returns the statements, the last of which assigns v.
  List<Statement> translateLaw(Law law) {
    switch (law) {
      case LinearLaw linear -> {
        double[][] minusK = Matrices.fromRows(linear.K()).negative().toArray2();
        addAssignment("Design input: v = -K e", "v", multiplyMatrix(minusK, e.listElements()));
      }
      case GreedyLaw greedy ->
          addGreedyInput(
              greedy.cost(),
              greedy.cross(),
              multiplyByTransposedGain(greedy.gain(), addGradient(greedy.critic())));
      case ActorLaw actor -> {
        double[][] weights = actor.weights();
        List<Expr> outputs =
            createVector(
                coordinates.getInputCount(),
                j -> buildWeightedSum(actor.bases().get(j), weights[j]));
        List<Expr> a = addAssignment("The actor's weighted sums of basis functions", "a", outputs);
        addGreedyInput(actor.cost(), CrossCost.ZERO, multiplyMatrix(actor.mix(), a));
      }
      default -> throw new BadInputException(ExportError.UNSUPPORTED_LAW, law.getClass().getName());
    }
    return statements;
  }

  /// Returns the statements, the last of which assigns V(e) to an array of one element.
  List<Statement> translateValue(Critic critic) {
    Expr value =
        switch (critic) {
          case QuadraticCritic quadratic ->
              ExprVectors.dot(multiplyMatrix(quadratic.P(), e.listElements()), e.listElements());
          case BasisCritic basisCritic ->
              buildWeightedSum(basisCritic.basis(), basisCritic.weights());
          // V is quadratic in the second half f of the features, so V = ½ f · ∂V/∂f.
          case NeuralCritic neuralCritic -> {
            List<Expr> encoding = neuralCritic.buildFeatureExpressions(e.listElements());
            int size = encoding.size();
            yield ExprFactory.multiply(
                createConstant(neuralCritic.getNetwork().scale() / 2),
                ExprVectors.dot(
                    addFeatureGradient(encoding).subList(size / 2, size),
                    encoding.subList(size / 2, size)));
          }
          default ->
              throw new BadInputException(
                  ExportError.UNSUPPORTED_CRITIC, critic.getClass().getName());
        };
    addAssignment("", "value", List.of(value));
    return statements;
  }

  private void addGreedyInput(InputCost cost, CrossCost cross, List<Expr> inputGradient) {
    List<Expr> w =
        addAssignment("Gradient of dV/dt with respect to the design input", "w", inputGradient);
    addAssignment(
        "Design input: the v that minimizes r(v) + %sw'v"
            .formatted(cross.isZero() ? "" : "2 e'N v + "),
        "v",
        CostExpressions.createGreedyInput(cost, cross, e.listElements(), w));
  }

  private List<Expr> addGradient(Critic critic) {
    List<Expr> gradient =
        switch (critic) {
          // ∇V = 2 P e
          case QuadraticCritic quadratic ->
              multiplyMatrix(
                  Matrices.fromRows(quadratic.P()).scale(2).toArray2(), e.listElements());
          case BasisCritic basisCritic ->
              differentiate(buildWeightedSum(basisCritic.basis(), basisCritic.weights()));
          case NeuralCritic neuralCritic -> differentiate(addNetworkPass(neuralCritic));
          default ->
              throw new BadInputException(
                  ExportError.UNSUPPORTED_CRITIC, critic.getClass().getName());
        };
    return addAssignment("Gradient of the value function V", "dV", gradient);
  }

  private List<Expr> differentiate(Expr value) {
    return Differentiator.computeJacobian(List.of(value), e.listSymbols());
  }

  /// Returns scale · featureGradient · features(e). With the first two factors constant, its
  /// derivative is the network's gradient, by the chain rule.
  private Expr addNetworkPass(NeuralCritic critic) {
    List<Expr> encoding = critic.buildFeatureExpressions(e.listElements());
    return ExprFactory.multiply(
        createConstant(critic.getNetwork().scale()),
        ExprVectors.dot(addFeatureGradient(encoding), encoding));
  }

  /// Adds the network's pass on the features `encoding`, and returns its result.
  private List<Expr> addFeatureGradient(List<Expr> encoding) {
    var features = ArrayVariable.ofVector("features", encoding.size());
    var featureGradient = ArrayVariable.ofVector("feature_gradient", encoding.size());
    statements.add(new Assignment("Inputs of the value network", features, encoding));
    statements.add(new NetworkPass(featureGradient, features));
    return featureGradient.listElements();
  }

  private Expr buildWeightedSum(Basis basis, double[] weights) {
    List<String> names = coordinates.getFeedbackStateNames();
    List<Expr> terms =
        basis.getTerms().stream().map(term -> ExprParser.parseExpression(term, names)).toList();
    return ExprFactory.createLinearCombination(
        weights, ExprVectors.substituteVariables(terms, names, e.listElements()));
  }

  /// Returns Gᵀ∇V, where G = Sx g(x) Su⁻¹.
  private List<Expr> multiplyByTransposedGain(InputGain gain, List<Expr> gradient) {
    int n = x.size();
    int m = coordinates.getInputCount();
    // The gain measures the design state from its own trim, which may differ from the policy's.
    List<Expr> shiftedState =
        createVector(
            n,
            i ->
                add(
                    x.get(i),
                    createConstant(gain.getTrim().getState(i) - frame.getTrim().getState(i))));
    List<Expr> uncorrectedGain =
        PlantExpressions.bindVariables(
            gain.deriveUncorrectedGain(), equations, gain.getParameterValues(), shiftedState);
    double[][] correction =
        Objects.requireNonNullElse(gain.getCorrectionOffset(), new double[n][m]);
    List<Expr> g =
        createVector(
            n * m, k -> add(uncorrectedGain.get(k), createConstant(correction[k / m][k % m])));
    SimpleMatrix Sx = Matrices.fromRows(coordinates.Sx()).rows(0, coordinates.feedbackStateCount());
    List<Expr> stateGradient = multiplyMatrix(Sx.transpose().toArray2(), gradient);
    List<Expr> inputGradient =
        createVector(
            m, j -> ExprVectors.dot(createVector(n, i -> g.get(i * m + j)), stateGradient));
    return multiplyMatrix(
        Matrices.fromRows(coordinates.SuInverse()).transpose().toArray2(), inputGradient);
  }

  /// Adds the assignment of a new vector, and returns its elements.
  private List<Expr> addAssignment(String comment, String name, List<Expr> values) {
    var target = ArrayVariable.ofVector(name, values.size());
    statements.add(new Assignment(comment, target, values));
    return target.listElements();
  }
}
