package org.ctrlbench.models.identification;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.createVariable;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.plant.Trim;

/// Adds terms and sensor offsets to a model's equations.
final class CorrectedEquations {
  /// The term `coefficient` · `feature`; see [Unknown.Term] for `targetIndex`.
  record ScaledFeature(int targetIndex, Expr coefficient, Expr feature) {
    Expr addTo(Expr sum) {
      return coefficient instanceof Expr.Constant(double value) && value < 0
          ? subtract(sum, multiply(createConstant(-value), feature))
          : add(sum, multiply(coefficient, feature));
    }
  }

  private CorrectedEquations() {}

  /// Returns `derivatives`, which have the variables of `equations`, with `terms` added.
  static List<Expr> addTerms(
      Equations equations, List<Expr> derivatives, List<ScaledFeature> terms) {
    int n = derivatives.size();
    List<String> inputNames = equations.getInputNames();
    var inputs = new ArrayList<>(inputNames.stream().map(ExprFactory::createVariable).toList());
    for (ScaledFeature term : terms) {
      if (term.targetIndex() >= n) {
        inputs.set(term.targetIndex() - n, term.addTo(inputs.get(term.targetIndex() - n)));
      }
    }
    var corrected =
        new ArrayList<>(ExprVectors.substituteVariables(derivatives, inputNames, inputs));
    for (ScaledFeature term : terms) {
      if (term.targetIndex() < n) {
        corrected.set(term.targetIndex(), term.addTo(corrected.get(term.targetIndex())));
      }
    }
    return corrected;
  }

  /// Returns the model with `parameterValues`, `corrections` and the offsets of `sensors`.
  ///
  /// @param hasCoefficientParameters whether the coefficients are further parameters, which can
  ///   change without a new compilation, rather than constants
  static DesignModel createModel(
      DesignModel nominalModel,
      double[] parameterValues,
      List<IdentificationSummary.CorrectionTerm> corrections,
      List<IdentificationSummary.SensorEstimate> sensors,
      boolean hasCoefficientParameters) {
    Equations equations = nominalModel.getEquations();
    List<String> stateNames = equations.getStateNames();
    double[] offsets = new double[stateNames.size()];
    for (IdentificationSummary.SensorEstimate sensor : sensors) {
      offsets[findName(stateNames, sensor.state())] = sensor.offset().value();
    }
    if (corrections.isEmpty() && Arrays.stream(offsets).allMatch(offset -> offset == 0)) {
      return nominalModel.withParameters(parameterValues);
    }
    List<String> signalNames =
        Stream.concat(stateNames.stream(), equations.getInputNames().stream()).toList();
    var parameters = new ArrayList<>(equations.getParameters());
    DoubleStream.Builder values = DoubleStream.builder();
    Arrays.stream(parameterValues).forEach(values);
    var terms = new ArrayList<ScaledFeature>();
    for (IdentificationSummary.CorrectionTerm term : corrections) {
      double value = term.coefficient().value();
      Expr coefficient = createConstant(value);
      if (hasCoefficientParameters) {
        String name = "#" + terms.size();
        coefficient = createVariable(name);
        parameters.add(new PlantParameter(name, value, Range.UNLIMITED));
        values.add(value);
      }
      terms.add(
          new ScaledFeature(
              findName(signalNames, term.target()),
              coefficient,
              ExprParser.parseExpression(term.feature(), signalNames)));
    }
    // A sensor reads x + offset, so the equations of the readings have x − offset in place of x.
    List<Expr> derivatives =
        ExprVectors.substituteVariables(
            addTerms(equations, equations.getDerivatives(), terms),
            stateNames,
            ExprVectors.createVector(
                offsets.length,
                i -> subtractConstant(createVariable(stateNames.get(i)), offsets[i])));
    Trim nominalTrim = nominalModel.getFrame().getTrim();
    double[] x = nominalTrim.x();
    FlatMatrices.addScaled(1, offsets, x);
    var trim = new Trim(x, nominalTrim.u());
    Plant plant =
        new Equations(equations.getStates(), equations.getInputs(), parameters, derivatives, trim)
            .createNominalPlant()
            .withParameters(values.build().toArray());
    return nominalModel
        .withPlant(plant, shiftEquilibrium(nominalModel.getEquilibrium(), offsets))
        .withTrim(trim);
  }

  static Expr subtractConstant(Expr expression, double value) {
    return value < 0
        ? add(expression, createConstant(-value))
        : subtract(expression, createConstant(value));
  }

  private static int findName(List<String> names, String name) {
    if (!names.contains(name)) {
      throw NameSuggester.createUnknownNameError("signal", name, names);
    }
    return names.indexOf(name);
  }

  private static EquilibriumSpec shiftEquilibrium(EquilibriumSpec equilibrium, double[] offsets) {
    var constraints = new ArrayList<>(equilibrium.constraints());
    for (int i = 0; i < offsets.length; i++) {
      EquilibriumSpec.Constraint constraint = constraints.get(i);
      constraints.set(
          i,
          new EquilibriumSpec.Constraint(
              subtractConstant(constraint.value(), -offsets[i]),
              constraint.free(),
              constraint.declared() || offsets[i] != 0));
    }
    return new EquilibriumSpec(constraints);
  }
}
