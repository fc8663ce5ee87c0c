package org.ctrlbench.export;

import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.export.ir.Program.ExpectedOutput.ROUNDING_TOLERANCE;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.score.DiscreteController;

/// Translates a model's controller to a program: the function `control`, or, if the controller has
/// integrators, the functions `start` and `step` with the equations of [IntegralAction].
final class ControllerProgramBuilder {
  private final Model model;
  private final Problem problem;
  private final Frame frame;
  private final Coordinates coordinates;
  private final List<IntegralState> integrators;
  private final IntegralAction integralAction;
  private final Optional<NeuralCritic.Network> network;

  private final ArrayVariable x;
  private final ArrayVariable u;
  private final ArrayVariable e;
  private final ArrayVariable command;

  /// The integrals followed by the references. The exported interface calls it `memory`.
  private final ArrayVariable controllerState;

  private final List<Expr> integrals;
  private final List<Expr> references;

  ControllerProgramBuilder(Model model) {
    this.model = model;
    this.problem = Problem.of(model.task());
    this.frame = model.policy().frame();
    this.coordinates = frame.getCoordinates();
    this.integrators = coordinates.integrators();
    this.integralAction = coordinates.getIntegralAction();
    this.network = ControlLawTranslator.findNetwork(model.policy().law());
    int integratorCount = integrators.size();
    this.x = ArrayVariable.ofVector("x", frame.getTrim().getStateCount());
    this.u = ArrayVariable.ofVector("u", coordinates.getInputCount());
    this.e = ArrayVariable.ofVector("e", coordinates.feedbackStateCount());
    this.command = ArrayVariable.ofVector("command", integratorCount);
    this.controllerState = ArrayVariable.ofVector("memory", 2 * integratorCount);
    this.integrals = controllerState.listElements().subList(0, integratorCount);
    this.references = controllerState.listElements().subList(integratorCount, 2 * integratorCount);
  }

  Program buildProgram() {
    List<CodeFunction> functions =
        integrators.isEmpty()
            ? List.of(buildControlFunction())
            : List.of(buildStartFunction(), buildStepFunction());
    List<SelfTestCase> testCases =
        SelfTestStates.createTestCases(
            problem,
            frame.getTrim(),
            state ->
                integrators.isEmpty()
                    ? List.of(createControlTestCase(functions.getFirst(), state))
                    : createSteppingTestCases(functions.getFirst(), functions.getLast(), state));
    List<String> headerLines = HeaderComment.describeController(model, problem);
    return new Program(headerLines, List.of(), functions, network, testCases);
  }

  private CodeFunction buildControlFunction() {
    String comment = "Computes the physical input u at the physical state x.";
    return new CodeFunction(
        SourceExporter.DEFAULT_PREFIX, comment, List.of(x), buildFeedback(), List.of(u));
  }

  private CodeFunction buildStartFunction() {
    List<Expr> zeros = Collections.nCopies(integrators.size(), ExprFactory.ZERO);
    List<Expr> xi = FrameExpressions.buildDesignState(frame, x.listElements(), zeros);
    var assignment =
        new Assignment(
            "The integrals start at 0, and a prefiltered reference at its output",
            controllerState,
            concatenate(List.of(zeros, integralAction.buildInitialReferences(xi, zeros))));
    String comment = "Computes the memory for the first step from the physical state x.";
    return new CodeFunction(
        "start", comment, List.of(x), List.of(assignment), List.of(controllerState));
  }

  private CodeFunction buildStepFunction() {
    var dt = ArrayVariable.ofScalar("dt");
    var nextState = ArrayVariable.ofVector("next", controllerState.getElementCount());
    Expr duration = dt.listElements().getFirst();
    List<Expr> outputErrors =
        integrators.stream()
            .map(integrator -> e.listElements().get(integrator.outputIndex()))
            .toList();
    List<Statement> statements = buildFeedback();
    List<Expr> integralRates = outputErrors;
    if (frame.hasAntiWindup()) {
      var rates = ArrayVariable.ofVector("dz", integrators.size());
      statements.add(
          new Assignment(
              "Anti-windup: the errors, without the part that drives an input further into a limit",
              rates,
              frame.buildIntegralRatesForPhysicalInput(outputErrors, u.listElements())));
      integralRates = rates.listElements();
    }
    // Element k reads only element k of `memory`, so in C the two may be the same array.
    statements.add(
        new Assignment(
            "Integrals and references after dt seconds",
            nextState,
            concatenate(
                List.of(
                    integralAction.buildNextIntegrals(integrals, integralRates, duration),
                    integralAction.buildNextReferences(
                        references, command.listElements(), duration)))));
    return new CodeFunction(
        "step",
        "Computes the physical input u to hold for dt seconds, and the next step's memory.",
        List.of(x, controllerState, dt, command),
        statements,
        List.of(u, nextState));
  }

  /// Returns the statements that compute e, then the design input, then u.
  private List<Statement> buildFeedback() {
    List<Expr> xi = FrameExpressions.buildDesignState(frame, x.listElements(), integrals);
    List<Expr> error =
        FrameExpressions.buildStateError(coordinates, xi, references, command.listElements());
    var statements = new ArrayList<Statement>();
    String stateNames = String.join(", ", coordinates.getFeedbackStateNames());
    statements.add(new Assignment("Error in design coordinates: " + stateNames, e, error));

    Equations equations = model.task().equations();
    statements.addAll(
        new ControlLawTranslator(equations, frame, x, e).translateLaw(model.policy().law()));
    List<Expr> v = ControlLawTranslator.getDesignInput(statements);
    List<Expr> input =
        FrameExpressions.buildLimitedInput(
            frame, equations.getInputs(), ExprVectors.multiplyMatrix(coordinates.SuInverse(), v));
    String comment =
        frame.hasInputLimits() ? "Physical input, clamped to its limits" : "Physical input";
    statements.add(new Assignment(comment, u, input));
    return statements;
  }

  private SelfTestCase createControlTestCase(CodeFunction control, double[] state) {
    return new SelfTestCase(
        control, List.of(state), List.of(expectInput(model.policy().control(state))));
  }

  private List<SelfTestCase> createSteppingTestCases(
      CodeFunction start, CodeFunction step, double[] state) {
    Scales scales = problem.scales();
    double[] halfRanges = scales.region().getHalfRanges();
    double[] commands =
        integrators.stream()
            .mapToDouble(integrator -> 0.25 * halfRanges[integrator.outputIndex()])
            .toArray();
    double scale = Arrays.stream(commands).max().orElseThrow();
    double sampleTime = NumberFormats.roundToDigits(scales.getStepSeconds(), 1);
    var controller = new DiscreteController(model.policy());
    double[] initialState = controller.createInitialState(state);
    // After two steps, no element of the controller state is 0.
    double[] currentState = initialState;
    for (int k = 0; k < 2; k++) {
      currentState =
          controller
              .computeStep(state, currentState, 1 / scales.minDecayRate(), commands)
              .nextControllerState();
    }
    DiscreteController.StepOutput output =
        controller.computeStep(state, currentState, sampleTime, commands);
    double stateTolerance =
        network.isPresent() && frame.hasAntiWindup()
            ? SelfTestStates.NETWORK_STATE_TOLERANCE
            : ROUNDING_TOLERANCE;
    return List.of(
        new SelfTestCase(
            start,
            List.of(state),
            List.of(ExpectedOutput.of(ROUNDING_TOLERANCE, scale, initialState))),
        new SelfTestCase(
            step,
            List.of(state, currentState, new double[] {sampleTime}, commands),
            List.of(
                expectInput(output.input()),
                ExpectedOutput.of(stateTolerance, scale, output.nextControllerState()))));
  }

  private ExpectedOutput expectInput(double[] input) {
    return SelfTestStates.expectInput(problem, network.isPresent(), input);
  }
}
