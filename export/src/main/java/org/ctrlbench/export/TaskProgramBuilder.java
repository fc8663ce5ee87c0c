package org.ctrlbench.export;

import static org.ctrlbench.export.ir.Program.ExpectedOutput.ROUNDING_TOLERANCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.Constant;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.Assignment;

/// Translates a task's plant and cost to a program, on which an external method can train.
final class TaskProgramBuilder {
  private final Task task;
  private final Problem problem;
  private final Equations equations;
  private final Plant plant;
  private final Frame frame;
  private final Coordinates coordinates;
  private final List<IntegralState> integrators;
  private final int n;
  private final int m;
  private final ArrayVariable x;

  /// Creates a builder for the plant whose `parameters` differ from the nominal values.
  TaskProgramBuilder(Task task, Map<String, Double> parameters) {
    this.task = task;
    this.problem = Problem.of(task);
    this.equations = task.equations();
    this.plant = task.createPlant(parameters);
    this.frame = task.createActualModel(parameters).getFrame();
    this.coordinates = task.getCoordinates();
    this.integrators = coordinates.integrators();
    this.n = equations.getStates().size();
    this.m = equations.getInputs().size();
    this.x = ArrayVariable.ofVector("x", n);
  }

  Program buildProgram() {
    CodeFunction f =
        buildStateFunction(
            "f",
            "The drift in dx/dt = f(x) + g(x) u.",
            ArrayVariable.ofVector("drift", n),
            bindVariables(equations.deriveDrift()));
    CodeFunction g =
        buildStateFunction(
            "g",
            "The input matrix in dx/dt = f(x) + g(x) u. The caller clamps u to its limits.",
            ArrayVariable.ofMatrix("gain", n, m),
            bindVariables(equations.deriveInputGain()));
    CodeFunction cost = buildCostFunction();
    var functions = new ArrayList<>(List.of(f, g, cost));
    var testCases =
        new ArrayList<>(
            SelfTestStates.createTestCases(
                problem, frame.getTrim(), state -> createTestCases(f, g, cost, state)));
    if (!integrators.isEmpty()) {
      CodeFunction integralRates = buildIntegralRateFunction();
      functions.addAll(List.of(buildOutputFunction(), integralRates));
      testCases.add(createIntegralRateTestCase(integralRates, -1));
      testCases.add(createIntegralRateTestCase(integralRates, 1));
    }
    List<String> headerLines =
        HeaderComment.describeTask(task, plant.getParameterValues(), frame.getTrim());
    return new Program(headerLines, buildConstants(), functions, Optional.empty(), testCases);
  }

  private List<SelfTestCase> createTestCases(
      CodeFunction f, CodeFunction g, CodeFunction cost, double[] state) {
    // At the trim, f is a difference of larger terms, so its tolerance has a nonzero scale.
    double driftScale =
        problem.scales().minDecayRate() * equations.getStates().getFirst().range().getHalfWidth();
    double[] fg = new double[n + n * m];
    plant.computeAffineTerms(state, fg);
    var drift = ExpectedOutput.of(ROUNDING_TOLERANCE, driftScale, Arrays.copyOf(fg, n));
    var gain = ExpectedOutput.of(ROUNDING_TOLERANCE, 0, Arrays.copyOfRange(fg, n, fg.length));
    return List.of(
        new SelfTestCase(f, List.of(state), List.of(drift)),
        new SelfTestCase(g, List.of(state), List.of(gain)),
        createCostTestCase(cost, state));
  }

  private CodeFunction buildIntegralRateFunction() {
    var e = ArrayVariable.ofVector("e", integrators.size());
    var u = ArrayVariable.ofVector("u", m);
    var rates = ArrayVariable.ofVector("dz", integrators.size());
    List<Expr> values =
        frame.buildIntegralRatesForPhysicalInput(e.listElements(), u.listElements());
    return new CodeFunction(
        "integral_rates",
        "dz/dt for the errors e = outputs(x) - r: e itself, with anti-windup at the limits of u.",
        List.of(e, u),
        List.of(new Assignment("", rates, values)),
        List.of(rates));
  }

  /// Tests the rates with every error equal to `error`, and each input at a limit if it has one.
  private SelfTestCase createIntegralRateTestCase(CodeFunction function, double error) {
    double[] errors = new double[integrators.size()];
    Arrays.fill(errors, error);
    double[] u = frame.getTrim().u();
    for (int j = 0; j < m; j++) {
      Range limit = equations.getInputs().get(j).limit();
      u[j] =
          DoubleStream.of(limit.high(), limit.low())
              .filter(Double::isFinite)
              .findFirst()
              .orElse(u[j]);
    }
    double[] rates = errors.clone();
    frame.applyAntiWindup(rates, frame.toDesignInput(u));
    return new SelfTestCase(
        function, List.of(errors, u), List.of(ExpectedOutput.of(ROUNDING_TOLERANCE, 1, rates)));
  }

  private List<Expr> bindVariables(List<Expr> terms) {
    return PlantExpressions.bindVariables(
        terms, equations, plant.getParameterValues(), x.listElements());
  }

  private CodeFunction buildStateFunction(
      String name, String comment, ArrayVariable result, List<Expr> values) {
    return new CodeFunction(
        name, comment, List.of(x), List.of(new Assignment("", result, values)), List.of(result));
  }

  /// The outputs are the integrators' errors for a reference of 0.
  private CodeFunction buildOutputFunction() {
    List<Expr> zeros = Collections.nCopies(integrators.size(), ExprFactory.ZERO);
    List<Expr> xi = FrameExpressions.buildDesignState(frame, x.listElements(), zeros);
    return buildStateFunction(
        "outputs",
        "The integrated outputs, whose errors are outputs(x) - r.",
        ArrayVariable.ofVector("y", integrators.size()),
        coordinates.getIntegralAction().buildOutputErrors(xi, zeros, zeros));
  }

  private CodeFunction buildCostFunction() {
    var u = ArrayVariable.ofVector("u", m);
    var z = ArrayVariable.ofVector("z", integrators.size());
    var e = ArrayVariable.ofVector("e", coordinates.feedbackStateCount());
    var v = ArrayVariable.ofVector("v", m);
    var costRate = ArrayVariable.ofScalar("cost_rate");
    List<Expr> xi = FrameExpressions.buildDesignState(frame, x.listElements(), z.listElements());
    return new CodeFunction(
        "cost",
        "The cost rate, whose integral over the horizon is the cost of an episode.",
        integrators.isEmpty() ? List.of(x, u) : List.of(x, u, z),
        List.of(
            new Assignment(
                "Design state: " + String.join(", ", coordinates.getFeedbackStateNames()),
                e,
                FrameExpressions.wrapAngles(coordinates, xi)),
            new Assignment(
                "Design input: " + String.join(", ", coordinates.inputNames()),
                v,
                FrameExpressions.buildDesignInput(frame, u.listElements())),
            new Assignment(
                "",
                costRate,
                List.of(
                    CostExpressions.createCostRate(
                        task.cost(), e.listElements(), v.listElements())))),
        List.of(costRate));
  }

  /// Tests the cost under LQR's input, with each output integrated over the slowest time constant.
  private SelfTestCase createCostTestCase(CodeFunction cost, double[] state) {
    double[] y = frame.toDesignState(state);
    double[] integrals = new double[integrators.size()];
    for (int k = 0; k < integrals.length; k++) {
      integrals[k] = y[integrators.get(k).outputIndex()] / problem.scales().minDecayRate();
      y[integrators.get(k).index()] = integrals[k];
    }
    double[] v = new double[m];
    new Policy(frame, problem.createLqrPolicy().law()).act(y, v);
    var costRate =
        ExpectedOutput.of(ROUNDING_TOLERANCE, problem.scales().costRate(), task.cost().rate(y, v));
    List<double[]> arguments = List.of(state, frame.toPhysicalInput(v), integrals);
    return new SelfTestCase(
        cost, arguments.subList(0, cost.parameters().size()), List.of(costRate));
  }

  private List<Constant> buildConstants() {
    var constants = new ArrayList<Constant>();
    constants.add(createVectorConstant("The trim state", "x_trim", frame.getTrim().x()));
    constants.add(createVectorConstant("The trim input", "u_trim", frame.getTrim().u()));
    constants.add(
        createMatrixConstant(
            "The operating range: the lower and upper bound of each state",
            "x_range",
            equations.getStates().stream().map(state -> toBounds(state.range())).toList()));
    constants.add(
        createMatrixConstant(
            "The lower and upper saturation limit of each input",
            "u_limit",
            equations.getInputs().stream().map(input -> toBounds(input.limit())).toList()));
    if (!integrators.isEmpty()) {
      constants.add(
          createVectorConstant(
              "In scoring, dr/dt = -prefilter r from r = outputs(x); r is 0 where prefilter is 0",
              "prefilter",
              integrators.stream().mapToDouble(IntegralState::prefilterRate).toArray()));
    }
    constants.add(
        new Constant(
            "The duration of a scored episode, in seconds",
            ArrayVariable.ofScalar("horizon"),
            new double[] {problem.scales().horizon()}));
    constants.add(
        createMatrixConstant(
            "The initial states of the scored episodes",
            "starts",
            problem.scales().initialStates()));
    return constants;
  }

  private static double[] toBounds(Range range) {
    return new double[] {range.low(), range.high()};
  }

  private static Constant createVectorConstant(String comment, String name, double[] values) {
    return new Constant(comment, ArrayVariable.ofVector(name, values.length), values);
  }

  private static Constant createMatrixConstant(String comment, String name, List<double[]> rows) {
    double[] values = rows.stream().flatMapToDouble(Arrays::stream).toArray();
    return new Constant(
        comment, ArrayVariable.ofMatrix(name, rows.size(), rows.getFirst().length), values);
  }
}
