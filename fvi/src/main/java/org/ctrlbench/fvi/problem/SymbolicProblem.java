package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.fvi.problem.ExprArithmetic.applyAffineMap;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createConstants;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createNames;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createVariables;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.numerics.linalg.Matrices;

/// The model and the cost, as expressions in design coordinates.
///
/// @param uncertainParameters the parameters that remain variables; the others become constants
/// @param derivatives dx/dt = F(x, u; m), where u = 0 is the trim input
record SymbolicProblem(
    List<String> stateNames,
    List<String> inputNames,
    List<PlantParameter> uncertainParameters,
    List<Expr> derivatives,
    Frame frame,
    SaturatedCostExpressions cost) {

  /// @param uncertainNames the parameters that the model adversary may perturb
  /// @param saturate whether the greedy input is clamped to the input limits
  static SymbolicProblem of(
      DesignModel model, Cost cost, List<String> uncertainNames, boolean saturate) {
    Frame frame = model.getFrame();
    Coordinates coordinates = frame.getCoordinates();
    Equations equations = model.getEquations();
    List<String> stateNames = createNames("x", coordinates.size());
    List<String> inputNames = createNames("u", coordinates.getInputCount());
    List<Expr> x = createVariables(stateNames);

    var bindings = new HashMap<String, Expr>();
    bindNames(
        bindings,
        equations.getStateNames(),
        applyAffineMap(frame.getTrim().x(), coordinates.SxInverse(), x));
    bindNames(
        bindings,
        equations.getInputNames(),
        applyAffineMap(frame.getTrim().u(), coordinates.SuInverse(), createVariables(inputNames)));
    bindNames(bindings, equations.getParameterNames(), createConstants(model.getParameterValues()));
    uncertainNames.forEach(bindings::remove);
    List<Expr> physicalDerivatives =
        equations.getDerivatives().stream().map(new Substitution(bindings)::visit).toList();
    var derivatives =
        new ArrayList<>(ExprVectors.multiplyMatrix(coordinates.Sx(), physicalDerivatives));
    coordinates.integrators().forEach(z -> derivatives.set(z.index(), x.get(z.outputIndex())));
    List<Range> inputLimits =
        equations.getInputs().stream()
            .map(input -> saturate ? input.limit() : Range.UNLIMITED)
            .toList();
    return new SymbolicProblem(
        stateNames,
        inputNames,
        listParameters(model).stream()
            .filter(parameter -> uncertainNames.contains(parameter.name()))
            .toList(),
        List.copyOf(derivatives),
        frame,
        new SaturatedCostExpressions(cost, frame, inputLimits));
  }

  /// Returns the parameters at the model's values, which differ from the declared ones if the model
  /// was identified. Each range is widened to contain its value.
  private static List<PlantParameter> listParameters(DesignModel model) {
    double[] values = model.getParameterValues();
    var parameters = new ArrayList<PlantParameter>();
    for (PlantParameter declared : model.getDeclaredParameters()) {
      double value = values[parameters.size()];
      var range =
          new Range(
              Math.min(declared.range().low(), value), Math.max(declared.range().high(), value));
      parameters.add(new PlantParameter(declared.name(), value, range));
    }
    return parameters;
  }

  List<String> getParameterNames() {
    return uncertainParameters.stream().map(PlantParameter::name).toList();
  }

  List<Expr> createNominalParameters() {
    return uncertainParameters.stream()
        .map(parameter -> createConstant(parameter.value()))
        .toList();
  }

  /// Returns the trim input in design units.
  List<Expr> createTrimInput() {
    double[] trimInput = new double[inputNames.size()];
    Matrices.multiply(frame.getCoordinates().Su(), frame.getTrim().u(), trimInput);
    return createConstants(trimInput);
  }

  /// Substitutes x, u and m for the state, input and parameter variables. If m is empty, the
  /// parameters remain variables.
  Substitution createSubstitution(List<Expr> x, List<Expr> u, List<Expr> m) {
    var bindings = new HashMap<String, Expr>();
    bindNames(bindings, stateNames, x);
    bindNames(bindings, inputNames, u);
    bindNames(bindings, getParameterNames(), m);
    return new Substitution(bindings);
  }

  /// Returns F(x, u; m).
  List<Expr> evaluateDerivatives(List<Expr> x, List<Expr> u, List<Expr> m) {
    return derivatives.stream().map(createSubstitution(x, u, m)::visit).toList();
  }

  private static void bindNames(Map<String, Expr> bindings, List<String> names, List<Expr> values) {
    for (int i = 0; i < Math.min(names.size(), values.size()); i++) {
      bindings.put(names.get(i), values.get(i));
    }
  }
}
