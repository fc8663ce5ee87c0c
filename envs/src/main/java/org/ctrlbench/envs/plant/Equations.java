package org.ctrlbench.envs.plant;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The symbolic dynamics dx/dt = F(x, u; p) = f(x; p) + g(x; p) u, and the code compiled from them.
public final class Equations {
  private final List<StateVariable> states;
  private final List<InputVariable> inputs;
  private final List<PlantParameter> parameters;
  private final List<Expr> derivatives;
  private final @Nullable Trim nominalTrim;

  /// The data race is benign: every thread derives equivalent equations.
  private volatile @Nullable Equations secantEquations;

  final LazyFunction derivativeFunction = new LazyFunction(this::getDerivatives);
  final LazyFunction inputGainFunction = new LazyFunction(this::deriveInputGain);
  final LazyFunction affineTermsFunction =
      new LazyFunction(
          () -> Stream.concat(deriveDrift().stream(), deriveInputGain().stream()).toList());
  final LazyFunction stateJacobianFunction =
      new LazyFunction(() -> Differentiator.computeJacobian(getDerivatives(), getStateNames()));

  /// Creates the equations from the time derivative of each state, which must be affine in the
  /// inputs.
  @Internal
  public Equations(
      List<StateVariable> states,
      List<InputVariable> inputs,
      List<PlantParameter> parameters,
      List<Expr> derivatives) {
    this(states, inputs, parameters, derivatives, null);
  }

  /// Creates equations whose steep terms are those at `nominalTrim`; without it, there are none.
  @Internal
  public Equations(
      List<StateVariable> states,
      List<InputVariable> inputs,
      List<PlantParameter> parameters,
      List<Expr> derivatives,
      @Nullable Trim nominalTrim) {
    this.nominalTrim = nominalTrim;
    this.states = List.copyOf(states);
    this.inputs = List.copyOf(inputs);
    this.parameters = List.copyOf(parameters);
    this.derivatives = List.copyOf(derivatives);
  }

  public List<StateVariable> getStates() {
    return states;
  }

  public List<InputVariable> getInputs() {
    return inputs;
  }

  public List<PlantParameter> getParameters() {
    return parameters;
  }

  public List<String> getStateNames() {
    return states.stream().map(StateVariable::name).toList();
  }

  public List<String> getInputNames() {
    return inputs.stream().map(InputVariable::name).toList();
  }

  public List<String> getParameterNames() {
    return parameters.stream().map(PlantParameter::name).toList();
  }

  /// Returns F, with one entry for each state.
  @Internal
  public List<Expr> getDerivatives() {
    return derivatives;
  }

  /// Returns whether F has a steep restoring term at the nominal trim, such as friction tanh(v /
  /// 0.01). If not, [Plant#linearizeForDesign] equals [Plant#linearize].
  public boolean hasSteepTerms() {
    return !getSecantEquations().equals(this);
  }

  /// Returns the equations with their steep restoring terms replaced by secants, or else `this`.
  Equations getSecantEquations() {
    Equations result = secantEquations;
    if (result == null) {
      result =
          Optional.ofNullable(nominalTrim)
              .flatMap(trim -> SteepTerms.replaceBySecants(this, trim))
              .map(replaced -> new Equations(states, inputs, parameters, replaced))
              .orElse(this);
      secantEquations = result;
    }
    return result;
  }

  /// Returns the drift f = F(x, 0).
  @Internal
  public List<Expr> deriveDrift() {
    var zeroInput = Substitution.ofValues(getInputNames(), new double[inputs.size()]);
    return derivatives.stream().map(zeroInput::visit).toList();
  }

  /// Returns the input gain g = ∂F/∂u in row-major order.
  @Internal
  public List<Expr> deriveInputGain() {
    return Differentiator.computeJacobian(derivatives, getInputNames());
  }

  /// Returns the plant with the nominal parameter values.
  public Plant createNominalPlant() {
    return new Plant(this, parameters.stream().mapToDouble(PlantParameter::value).toArray(), null);
  }

  /// A function of (x, u, p) that is compiled on first use.
  final class LazyFunction {
    private final Supplier<List<Expr>> expressions;

    /// The data race is benign: the function is immutable, and the compiler caches it.
    private @Nullable CompiledFunction function;

    private LazyFunction(Supplier<List<Expr>> expressions) {
      this.expressions = expressions;
    }

    void evaluate(double[] x, double[] u, double[] p, double[] out) {
      CompiledFunction compiled = function;
      if (compiled == null) {
        var argumentNames = List.of(getStateNames(), getInputNames(), getParameterNames());
        compiled = CompiledFunction.compile(expressions.get(), argumentNames);
        function = compiled;
      }
      compiled.evaluate(x, u, p, out);
    }
  }
}
