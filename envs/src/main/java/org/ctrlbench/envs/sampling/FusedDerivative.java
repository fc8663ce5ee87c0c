package org.ctrlbench.envs.sampling;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;
import static org.ctrlbench.envs.expr.ExprVectors.substituteVariables;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;

/// The derivative of a loop state (y, c, a, J) under a hold, except for the controller's entries,
/// compiled to one function that allocates nothing. It is nearly all of the work of a sampled
/// simulation. The trim, the parameters and the actuator's constants are arguments, so the plants
/// of a task share the JIT-compiled code. Threads may share an instance.
public final class FusedDerivative {
  private static final Map<DesignModel, FusedDerivative> CACHE =
      Collections.synchronizedMap(new WeakHashMap<>());

  /// What the function depends on, besides the model.
  private record Key(Cost cost, int controllerStateCount, double gain, double lagRate) {}

  private final Key key;
  private final CompiledFunction function;

  /// The parameter values, xe, ue, the actuator's gain and its lag rate.
  private final double[] constants;

  /// Returns the function for a loop of `model`, `actuator` and `cost` in design coordinates.
  public static FusedDerivative of(
      DesignModel model, int controllerStateCount, Actuator actuator, Cost cost) {
    var key = new Key(cost, controllerStateCount, actuator.gain, actuator.lagRate);
    return CACHE.compute(
        model,
        (_, cached) ->
            cached != null && cached.key.equals(key) ? cached : new FusedDerivative(model, key));
  }

  /// Writes the derivative, with 0 for the integrators and for c.
  ///
  /// @param heldInput the command that has arrived, followed by the sum of noise and disturbances
  public void computeDerivative(double[] loopState, double[] heldInput, double[] derivative) {
    function.evaluate(loopState, heldInput, constants, derivative);
  }

  private FusedDerivative(DesignModel model, Key key) {
    this.key = key;
    Trim trim = model.getFrame().getTrim();
    double[] actuatorConstants = {key.gain(), key.lagRate()};
    this.constants =
        Stream.of(model.getParameterValues(), trim.x(), trim.u(), actuatorConstants)
            .flatMapToDouble(Arrays::stream)
            .toArray();
    Coordinates coordinates = model.getFrame().getCoordinates();
    int m = coordinates.getInputCount();
    int lagOffset = coordinates.size() + key.controllerStateCount();
    List<List<String>> argumentNames =
        List.of(
            createNames("s", lagOffset + m),
            createNames("h", 2 * m),
            createNames("c", constants.length));
    List<Expr> state = createVariables(argumentNames.get(0));
    List<Expr> held = createVariables(argumentNames.get(1));
    List<Expr> c = createVariables(argumentNames.get(2));
    List<Expr> y = state.subList(0, coordinates.size());

    // The equations of Actuator, whose trim is 0 in design coordinates.
    boolean hasLag = key.lagRate() > 0;
    List<Expr> a = hasLag ? state.subList(lagOffset, lagOffset + m) : held;
    Expr gain = c.get(c.size() - 2);
    List<Expr> v = createVector(m, j -> add(multiply(gain, a.get(j)), held.get(m + j)));
    List<Expr> lagDerivatives =
        createVector(hasLag ? m : 0, j -> multiply(c.getLast(), subtract(held.get(j), a.get(j))));

    List<Expr> xi =
        FrameExpressions.wrapAngles(coordinates, y).subList(0, coordinates.feedbackStateCount());
    List<Expr> outputs =
        concatenate(
            List.of(
                buildPlantDerivative(model, y, v, c),
                Collections.nCopies(key.controllerStateCount(), ExprFactory.ZERO),
                lagDerivatives,
                List.of(CostExpressions.createCostRate(key.cost(), xi, v))));
    this.function = CompiledFunction.compile(outputs, argumentNames);
  }

  /// Returns Sx F(xe + Sx⁻¹ y, ue + Su⁻¹ v), with the `constants` in the variables `c`.
  private static List<Expr> buildPlantDerivative(
      DesignModel model, List<Expr> y, List<Expr> v, List<Expr> c) {
    Plant plant = model.getPlant();
    Equations equations = plant.getEquations();
    Frame frame = model.getFrame();
    Coordinates coordinates = frame.getCoordinates();
    int parameterCount = equations.getParameters().size();
    int inputOffset = parameterCount + equations.getStates().size();
    List<Expr> x =
        frame.isPhysical()
            ? y
            : addVectors(
                multiplyMatrix(coordinates.SxInverse(), y), c.subList(parameterCount, inputOffset));
    List<Expr> u =
        frame.isPhysical()
            ? v
            : addVectors(
                multiplyMatrix(coordinates.SuInverse(), v), c.subList(inputOffset, c.size()));
    List<Expr> derivatives =
        substituteVariables(
            equations.getDerivatives(),
            Stream.of(
                    equations.getStateNames(),
                    equations.getInputNames(),
                    equations.getParameterNames())
                .flatMap(List::stream)
                .toList(),
            concatenate(List.of(x, u, c.subList(0, parameterCount))));
    AffineCorrection correction = plant.getCorrection();
    if (correction != null) {
      derivatives =
          addVectors(
              addVectors(derivatives, ExprVectors.createConstants(correction.offset())),
              addVectors(multiplyMatrix(correction.A(), x), multiplyMatrix(correction.B(), u)));
    }
    return multiplyMatrix(coordinates.Sx(), derivatives);
  }

  /// No variable of a task has a `#` in its name.
  private static List<String> createNames(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + "#" + i).toList();
  }

  private static List<Expr> createVariables(List<String> names) {
    return names.stream().map(ExprFactory::createVariable).toList();
  }
}
