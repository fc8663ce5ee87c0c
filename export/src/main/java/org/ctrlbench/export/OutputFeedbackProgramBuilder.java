package org.ctrlbench.export;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.estimation.CandidateProgram;
import org.ctrlbench.models.estimation.ControllerProgram;
import org.ctrlbench.models.estimation.OutputFeedbackBatch;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.Slice;
import org.ctrlbench.models.run.Model;

/// Translates a controller with a state estimator to the functions `start` and `step`. Their
/// statements are those of its [ControllerProgram], with the law's in between.
final class OutputFeedbackProgramBuilder {
  /// The self-check's step is the one after this many samples, in which the measurement moves from
  /// the test state by [#SELF_TEST_MOTION] of its distance to the trim.
  private static final int SELF_TEST_SAMPLE_COUNT = 4;

  private static final double SELF_TEST_MOTION = 0.01;

  private final Model model;
  private final Problem problem;
  private final OutputFeedbackLaw law;
  private final ControllerProgram program;
  private final Optional<NeuralCritic.Network> network;

  OutputFeedbackProgramBuilder(Model model, OutputFeedbackLaw law) {
    this.model = model;
    this.problem = Problem.of(model.task());
    this.law = law;
    this.program = law.getProgram();
    this.network = ControlLawTranslator.findNetwork(law.getStateFeedback());
  }

  Program buildProgram() {
    var start =
        new CodeFunction(
            "start",
            "Computes the memory for the first step from the measurement y.",
            List.of(program.getMeasurement()),
            List.of(program.buildStart()),
            List.of(program.getMemory()));
    CodeFunction step = buildStepFunction();
    List<SelfTestCase> testCases =
        SelfTestStates.createTestCases(
            problem, law.getFrame().getTrim(), state -> createTestCases(start, step, state));
    return new Program(
        HeaderComment.describeController(model, problem),
        List.of(),
        List.of(start, step),
        network,
        testCases);
  }

  private CodeFunction buildStepFunction() {
    var next = ArrayVariable.ofVector("next", program.getMemory().getElementCount());
    var statements = new ArrayList<>(program.buildEstimation());
    statements.addAll(createTranslator().translateLaw(law.getStateFeedback()));
    statements.add(program.buildCommand(ControlLawTranslator.getDesignInput(statements)));
    program
        .findCandidateProgram()
        .ifPresent(candidates -> {
          statements.addAll(candidates.buildPredictions());
          statements.add(buildFinalValues(candidates));
          statements.addAll(candidates.buildSelection());
        });
    statements.addAll(program.buildUpdate(next));
    return new CodeFunction(
        "step",
        "Computes the physical input u to hold for one sample, and the next step's memory.",
        List.of(
            program.getMeasurement(),
            program.getMemory(),
            ArrayVariable.ofScalar("dt"),
            program.getCommand()),
        statements,
        List.of(program.getInput(), next));
  }

  /// Returns the loop that evaluates the critic for each candidate. It overwrites e.
  private Statement buildFinalValues(CandidateProgram candidates) {
    ArrayVariable e = program.getStateError();
    var body = new ArrayList<Statement>();
    body.add(Copy.of(new Slice(candidates.getFinalErrors(), 0, e.getElementCount(), 1), e));
    body.addAll(createTranslator().translateValue(((GreedyLaw) law.getStateFeedback()).critic()));
    ArrayVariable value = body.getLast().listTargets().getFirst();
    body.add(new Copy(Slice.of(value, 0), new Slice(candidates.getFinalValues(), 0, 1, 1), 1));
    return new Loop(
        "The value function V after each candidate's hold", candidates.getCandidateCount(), body);
  }

  private ControlLawTranslator createTranslator() {
    return new ControlLawTranslator(
        model.task().equations(),
        law.getFrame(),
        program.getPredictedState(),
        program.getStateError());
  }

  private List<SelfTestCase> createTestCases(
      CodeFunction start, CodeFunction step, double[] state) {
    double[] halfRanges = problem.scales().region().getHalfRanges();
    double[] commands =
        problem.coordinates().integrators().stream()
            .mapToDouble(integrator -> 0.25 * halfRanges[integrator.outputIndex()])
            .toArray();
    double[] trimState = law.getFrame().getTrim().x();
    double[] u = new double[program.getInput().getElementCount()];
    double[] x = state.clone();
    OutputFeedbackBatch controller = law.createBatch(1);
    controller.start(0, x);
    double[] memory = controller.getMemory(0);
    double scale = Arrays.stream(law.getSpec().inputScales()).max().orElseThrow();
    var startCase =
        new SelfTestCase(
            start,
            List.of(selectMeasured(x)),
            List.of(ExpectedOutput.of(ExpectedOutput.ROUNDING_TOLERANCE, scale, memory)));
    for (int k = 0; k <= SELF_TEST_SAMPLE_COUNT; k++) {
      double fraction = SELF_TEST_MOTION * k / SELF_TEST_SAMPLE_COUNT;
      Arrays.setAll(x, i -> state[i] + fraction * (trimState[i] - state[i]));
      memory = controller.getMemory(0);
      controller.computeInput(0, x, commands, u);
      controller.advance(0, u);
    }
    double memoryTolerance =
        network.isPresent()
            ? SelfTestStates.NETWORK_STATE_TOLERANCE
            : ExpectedOutput.ROUNDING_TOLERANCE;
    return List.of(
        startCase,
        new SelfTestCase(
            step,
            List.of(
                selectMeasured(x), memory, new double[] {law.getSamplePeriodSeconds()}, commands),
            List.of(
                SelfTestStates.expectInput(problem, network.isPresent(), u),
                ExpectedOutput.of(memoryTolerance, scale, controller.getMemory(0)))));
  }

  private double[] selectMeasured(double[] state) {
    return law.getMeasuredIndices().stream().mapToDouble(index -> state[index]).toArray();
  }
}
