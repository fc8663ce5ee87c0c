package org.ctrlbench.envs.design;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.envs.expr.ExprVectors.clampToRange;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;

import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.numerics.Internal;
import org.ejml.simple.SimpleMatrix;

/// The anti-windup term of [IntegralAction]: conditional integration, generalized to several inputs
/// and integrators by projection.
///
/// ```
/// dz/dt = e − D⁺ b        bⱼ = σⱼ⁺(uⱼ) max((D e)ⱼ, 0) + σⱼ⁻(uⱼ) min((D e)ⱼ, 0)
/// ```
///
/// D e is the rate at which integration moves the physical inputs u, and b is the part of it that a
/// limit blocks. Integration away from a limit, and through the other inputs, continues, so the
/// term adds no equilibrium that the limits alone do not have.
///
/// σ⁺ and σ⁻ rise from 0 to 1 across a boundary layer that ends at the upper and the lower limit.
/// The rate is therefore Lipschitz continuous, and needs only the applied input: it also acts on a
/// law that clamps its own output. Outside the layers, dz/dt = e exactly. Immutable.
@Internal
public final class AntiWindup {
  private static final Range UNIT_INTERVAL = new Range(0, 1);

  private final double[][] D;
  private final double[][] pseudoInverse;
  private final List<InputBounds> bounds;
  private final CompiledFunction function;

  /// The limit of one physical input. Its boundary layers are `limit` without `interior`.
  public record InputBounds(Range limit, Range interior) {
    /// Returns the bounds whose layers are `layerFraction` of the distance from `trim` to each
    /// limit.
    public static InputBounds of(Range limit, double trim, double layerFraction) {
      double scale = 1 - layerFraction;
      return new InputBounds(
          limit,
          new Range(trim + scale * (limit.low() - trim), trim + scale * (limit.high() - trim)));
    }
  }

  /// Creates the term for D = ∂u/∂z, which must have full column rank.
  ///
  /// @param inputWeights the diagonal of W in D⁺ = (DᵀWD)⁻¹DᵀW, which makes it independent of units
  public AntiWindup(SimpleMatrix D, double[] inputWeights, List<InputBounds> bounds) {
    SimpleMatrix weighted = D.transpose().mult(SimpleMatrix.diag(inputWeights));
    this.D = D.toArray2();
    this.pseudoInverse = weighted.mult(D).solve(weighted).toArray2();
    this.bounds = List.copyOf(bounds);
    List<String> errorNames = createNames("e", D.getNumCols());
    List<String> inputNames = createNames("u", D.getNumRows());
    this.function =
        CompiledFunction.compile(
            buildIntegralRates(createVariables(errorNames), createVariables(inputNames)),
            List.of(errorNames, inputNames));
  }

  /// Returns dz/dt for the physical input `u`, which may lie beyond its limits.
  List<Expr> buildIntegralRates(List<Expr> outputErrors, List<Expr> u) {
    List<Expr> inputRates = multiplyMatrix(D, outputErrors);
    List<Expr> blockedRates =
        createVector(u.size(), j -> buildBlockedRate(bounds.get(j), u.get(j), inputRates.get(j)));
    List<Expr> corrections = multiplyMatrix(pseudoInverse, blockedRates);
    return createVector(corrections.size(), k -> subtract(outputErrors.get(k), corrections.get(k)));
  }

  /// Overwrites `outputErrors` with dz/dt for the physical input `u`.
  void applyToErrors(double[] outputErrors, double[] u) {
    for (int j = 0; j < bounds.size(); j++) {
      if (!bounds.get(j).interior().contains(u[j])) {
        function.evaluate(outputErrors.clone(), u, CompiledFunction.UNUSED, outputErrors);
        return;
      }
    }
  }

  private static Expr buildBlockedRate(InputBounds bounds, Expr input, Expr inputRate) {
    Expr upperWeight = buildLayerWeight(input, bounds.interior().high(), bounds.limit().high());
    Expr lowerWeight = buildLayerWeight(input, bounds.interior().low(), bounds.limit().low());
    return add(
        multiply(upperWeight, apply(BinaryOp.MAX, inputRate, ZERO)),
        multiply(lowerWeight, apply(BinaryOp.MIN, inputRate, ZERO)));
  }

  /// Returns σ = s² (3 − 2 s), where s goes from 0 at `layerStart` to 1 at `limit`.
  private static Expr buildLayerWeight(Expr input, double layerStart, double limit) {
    if (Double.isInfinite(limit)) {
      return ZERO;
    }
    Expr s =
        clampToRange(
            divide(subtract(input, createConstant(layerStart)), createConstant(limit - layerStart)),
            UNIT_INTERVAL);
    return multiply(multiply(s, s), subtract(createConstant(3), multiply(createConstant(2), s)));
  }

  private static List<String> createNames(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  private static List<Expr> createVariables(List<String> names) {
    return names.stream().map(ExprFactory::createVariable).toList();
  }
}
