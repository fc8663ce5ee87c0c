package org.ctrlbench.envs.design;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The equations of a controller's integrators z and reference prefilters r. For an output s with
/// the command c and the prefilter rate a:
///
/// | | continuous | one sample of length h |
/// |---|---|---|
/// | error | e = wrap(s − r) | the same, held |
/// | integrator | dz/dt = e − D⁺ b | z ← z + h (e − D⁺ b) |
/// | prefilter | dr/dt = a (c − r), r(0) = wrap(s(0)) | r ← c + exp(−a h) (r − c) |
///
/// D⁺ b is the [AntiWindup] term, which [Frame#applyAntiWindup] subtracts. It is 0 away from the
/// input limits.
///
/// Without a prefilter, r = c. The `build` methods state the equations as expressions, which the
/// exporter prints. The `compute` methods run the same expressions compiled. Every vector except y
/// has one entry for each integrator. Threads may share an instance.
@Internal
public final class IntegralAction {
  private final Coordinates coordinates;
  private final IntegralState[] integrators;
  private final CompiledEquation initialReferences;
  private final CompiledEquation outputErrors;
  private final CompiledEquation referenceDerivatives;
  private final CompiledEquation nextIntegrals;
  private final CompiledEquation nextReferences;

  IntegralAction(Coordinates coordinates) {
    this.coordinates = coordinates;
    this.integrators = coordinates.integrators().toArray(IntegralState[]::new);
    this.initialReferences = new CompiledEquation((y, c, _) -> buildInitialReferences(y, c));
    this.outputErrors = new CompiledEquation(this::buildOutputErrors);
    this.referenceDerivatives = new CompiledEquation((r, c, _) -> buildReferenceDerivatives(r, c));
    this.nextIntegrals = new CompiledEquation((z, e, h) -> buildNextIntegrals(z, e, h.getFirst()));
    this.nextReferences =
        new CompiledEquation((r, c, h) -> buildNextReferences(r, c, h.getFirst()));
  }

  /// Returns r(0) for the initial design state `y`.
  public List<Expr> buildInitialReferences(List<Expr> y, List<Expr> commands) {
    return mapIntegrators(k -> hasPrefilter(k) ? wrapOutput(k, getOutput(k, y)) : commands.get(k));
  }

  /// Returns e.
  public List<Expr> buildOutputErrors(List<Expr> y, List<Expr> references, List<Expr> commands) {
    return mapIntegrators(k ->
        wrapOutput(k, subtract(getOutput(k, y), (hasPrefilter(k) ? references : commands).get(k))));
  }

  /// Returns z after `duration` seconds with dz/dt held at `rates`.
  public List<Expr> buildNextIntegrals(List<Expr> integrals, List<Expr> rates, Expr duration) {
    return mapIntegrators(k -> add(integrals.get(k), multiply(duration, rates.get(k))));
  }

  /// Returns r after `duration` seconds with `commands` held, which is exact for any duration.
  public List<Expr> buildNextReferences(List<Expr> references, List<Expr> commands, Expr duration) {
    return mapIntegrators(k -> {
      Expr command = commands.get(k);
      Expr decay = apply(UnaryOp.EXP, multiply(createConstant(-getPrefilterRate(k)), duration));
      return hasPrefilter(k)
          ? add(command, multiply(decay, subtract(references.get(k), command)))
          : command;
    });
  }

  private List<Expr> buildReferenceDerivatives(List<Expr> references, List<Expr> commands) {
    return mapIntegrators(k ->
        multiply(
            createConstant(getPrefilterRate(k)), subtract(commands.get(k), references.get(k))));
  }

  /// Writes r(0) to `result`.
  public void computeInitialReferences(double[] y, double[] commands, double[] result) {
    initialReferences.evaluate(y, commands, CompiledFunction.UNUSED, result);
  }

  /// Writes e to `result`.
  public void computeOutputErrors(
      double[] y, double[] references, double[] commands, double[] result) {
    outputErrors.evaluate(y, references, commands, result);
  }

  /// Writes the vector that a control law sees: `y` with its angles wrapped, and with e in place of
  /// each integrated output.
  public void computeStateError(double[] y, double[] outputErrors, double[] result) {
    for (int i = 0; i < result.length; i++) {
      result[i] = coordinates.wrapAngle(i, y[i]);
    }
    for (int k = 0; k < outputErrors.length; k++) {
      result[integrators[k].outputIndex()] = outputErrors[k];
    }
  }

  /// Writes dz/dt to the integrators' entries of dy/dt.
  public void insertIntegralDerivatives(double[] rates, double[] derivative) {
    for (int k = 0; k < rates.length; k++) {
      derivative[integrators[k].index()] = rates[k];
    }
  }

  /// Writes dr/dt to `result`.
  public void computeReferenceDerivatives(double[] references, double[] commands, double[] result) {
    referenceDerivatives.evaluate(references, commands, CompiledFunction.UNUSED, result);
  }

  /// Writes z after `duration` seconds to `result`.
  public void computeNextIntegrals(
      double[] integrals, double[] rates, double duration, double[] result) {
    nextIntegrals.evaluate(integrals, rates, new double[] {duration}, result);
  }

  /// Writes r after `duration` seconds to `result`.
  public void computeNextReferences(
      double[] references, double[] commands, double duration, double[] result) {
    nextReferences.evaluate(references, commands, new double[] {duration}, result);
  }

  private List<Expr> mapIntegrators(IntFunction<Expr> equation) {
    return IntStream.range(0, integrators.length).mapToObj(equation).toList();
  }

  private double getPrefilterRate(int k) {
    return integrators[k].prefilterRate();
  }

  private boolean hasPrefilter(int k) {
    return getPrefilterRate(k) > 0;
  }

  private Expr getOutput(int k, List<Expr> y) {
    return y.get(integrators[k].outputIndex());
  }

  private Expr wrapOutput(int k, Expr value) {
    return coordinates.wrapAngle(integrators[k].outputIndex(), value);
  }

  @FunctionalInterface
  private interface EquationBuilder {
    List<Expr> buildExpressions(List<Expr> first, List<Expr> second, List<Expr> third);
  }

  /// An equation in three argument vectors, compiled on first use. A task without integrators never
  /// compiles one.
  private final class CompiledEquation {
    private final EquationBuilder builder;

    /// Threads may race to set this, because compiled functions are stateless.
    private @Nullable CompiledFunction function;

    CompiledEquation(EquationBuilder builder) {
      this.builder = builder;
    }

    void evaluate(double[] first, double[] second, double[] third, double[] result) {
      if (result.length == 0) {
        return;
      }
      CompiledFunction compiled = function;
      if (compiled == null) {
        compiled = compileFunction();
        function = compiled;
      }
      compiled.evaluate(first, second, third, result);
    }

    private CompiledFunction compileFunction() {
      List<List<String>> names = List.of(createNames("a"), createNames("b"), createNames("c"));
      List<List<Expr>> arguments =
          names.stream()
              .map(vector -> vector.stream().map(ExprFactory::createVariable).toList())
              .toList();
      return CompiledFunction.compile(
          builder.buildExpressions(arguments.get(0), arguments.get(1), arguments.get(2)), names);
    }

    /// No argument is longer than y, and the function reads only the entries that it uses.
    private List<String> createNames(String prefix) {
      return IntStream.range(0, coordinates.size()).mapToObj(i -> prefix + i).toList();
    }
  }
}
