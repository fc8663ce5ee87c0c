package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.PlantParameter;

/// A list of unknowns, and the equations compiled for it. The unknowns that are variables of the
/// equations come first.
final class ModelStructure {
  final NominalPlant nominal;
  final TermLibrary library;
  final List<Unknown> unknowns;

  /// The number of unknowns that are variables of the equations.
  final int coefficientCount;

  /// The index of the delay among the unknowns, or −1.
  final int delayIndex;

  /// F(x, u; θ).
  final CompiledFunction derivativeFunction;

  /// ∂F/∂x, ∂F/∂u and ∂F/∂θ, each in row-major order.
  final CompiledFunction jacobianFunction;

  ModelStructure(NominalPlant nominal, TermLibrary library, List<Unknown> unsorted) {
    this.nominal = nominal;
    this.library = library;
    this.unknowns =
        unsorted.stream()
            .sorted(Comparator.comparing(unknown -> !unknown.isInEquations()))
            .toList();
    this.coefficientCount = (int) unknowns.stream().filter(Unknown::isInEquations).count();
    this.delayIndex = findIndex(new Unknown.Delay());
    Equations equations = nominal.equations;
    // These names are not identifiers, so no task can declare them.
    List<String> names = IntStream.range(0, coefficientCount).mapToObj(k -> "#" + k).toList();
    var parameters =
        new ArrayList<>(
            Arrays.stream(nominal.parameterValues).mapToObj(ExprFactory::createConstant).toList());
    var terms = new ArrayList<CorrectedEquations.ScaledFeature>();
    for (int k = 0; k < coefficientCount; k++) {
      Expr variable = ExprFactory.createVariable(names.get(k));
      if (unknowns.get(k).role() instanceof Unknown.Parameter(int index)) {
        parameters.set(index, variable);
      } else if (unknowns.get(k).role() instanceof Unknown.Term term) {
        terms.add(
            new CorrectedEquations.ScaledFeature(
                term.targetIndex(), variable, library.getFeature(term).expression()));
      }
    }
    List<Expr> derivatives =
        CorrectedEquations.addTerms(
            equations,
            ExprVectors.substituteVariables(
                nominal.smoothDerivatives, equations.getParameterNames(), parameters),
            terms);
    var arguments = List.of(equations.getStateNames(), equations.getInputNames(), names);
    this.derivativeFunction = CompiledFunction.compile(derivatives, arguments);
    this.jacobianFunction =
        CompiledFunction.compile(
            arguments.stream()
                .flatMap(
                    variables -> Differentiator.computeJacobian(derivatives, variables).stream())
                .toList(),
            arguments);
  }

  /// Returns the structure whose unknowns are the parameters that occur in the equations.
  static ModelStructure ofParameters(NominalPlant nominal, TermLibrary library) {
    List<PlantParameter> parameters = nominal.equations.getParameters();
    double[] sensitivities =
        nominal.computeMagnitudes(
            Differentiator.computeJacobian(
                nominal.smoothDerivatives, nominal.equations.getParameterNames()));
    Set<String> variables = new HashSet<>();
    nominal.smoothDerivatives.forEach(f -> variables.addAll(ExprAnalysis.collectVariables(f)));
    var unknowns = new ArrayList<Unknown>();
    for (int k = 0; k < parameters.size(); k++) {
      if (!variables.contains(parameters.get(k).name())) {
        continue;
      }
      double value = nominal.parameterValues[k];
      double deviation = 2 * parameters.get(k).range().getHalfWidth();
      if (!(deviation > 0 && Double.isFinite(deviation))) {
        deviation = Math.abs(value);
      }
      if (deviation == 0) {
        // The scale of a parameter that is 0 is the value at which it matters as much as the rest.
        double effect = 0;
        for (int i = 0; i < nominal.n; i++) {
          effect =
              Math.max(effect, sensitivities[i * parameters.size() + k] / nominal.rateScales[i]);
        }
        deviation = effect > 0 ? 1 / effect : 1;
      }
      unknowns.add(new Unknown(new Unknown.Parameter(k), value, deviation, createBounds(value), 0));
    }
    return new ModelStructure(nominal, library, unknowns);
  }

  /// No parameter changes sign, or falls below a thousandth of its nominal value.
  private static Range createBounds(double nominalValue) {
    if (nominalValue == 0) {
      return Range.UNLIMITED;
    }
    return nominalValue > 0
        ? new Range(1e-3 * nominalValue, Double.POSITIVE_INFINITY)
        : new Range(Double.NEGATIVE_INFINITY, 1e-3 * nominalValue);
  }

  ModelStructure withUnknowns(List<Unknown> newUnknowns) {
    return new ModelStructure(nominal, library, newUnknowns);
  }

  int size() {
    return unknowns.size();
  }

  /// Returns the index of the unknown with `role`, or −1.
  int findIndex(Unknown.Role role) {
    return unknowns.stream().map(Unknown::role).toList().indexOf(role);
  }

  List<Unknown.Term> getTerms() {
    return unknowns.stream()
        .map(Unknown::role)
        .filter(Unknown.Term.class::isInstance)
        .map(Unknown.Term.class::cast)
        .toList();
  }

  double computePriorCost(double[] values) {
    return IntStream.range(0, size())
        .mapToDouble(k -> unknowns.get(k).computePriorCost(values[k]))
        .sum();
  }

  /// Returns the offset of each of `sensorCount` sensors.
  double[] extractOffsets(double[] values, int sensorCount) {
    double[] offsets = new double[sensorCount];
    for (int k = coefficientCount; k < size(); k++) {
      if (unknowns.get(k).role() instanceof Unknown.Offset(int sensorIndex)) {
        offsets[sensorIndex] = values[k];
      }
    }
    return offsets;
  }
}
