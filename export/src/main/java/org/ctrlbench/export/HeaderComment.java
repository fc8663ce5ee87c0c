package org.ctrlbench.export;

import static org.ctrlbench.envs.NumberFormats.formatNumber;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.estimation.ControllerSpec;
import org.ctrlbench.models.estimation.LoopTiming;
import org.ctrlbench.models.estimation.MemoryLayout;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.LqrComparison;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlatformInfo;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.ctrlbench.models.score.StabilityMargins;

/// Builds the opening comment of an exported file: its provenance, and its signals in order.
final class HeaderComment {
  private static final String COMMAND_HEADING =
      "The command has one element per integrator, and 0 commands the trim:";
  private static final String ANTI_WINDUP_NOTE =
      "The integrals have anti-windup at the input limits above.";

  private final Task task;
  private final List<String> lines = new ArrayList<>();

  private HeaderComment(Task task, String titlePrefix) {
    this.task = task;
    // Python reads an encoding declaration from the first two lines, so they hold no user text.
    lines.add("Exported by CtrlBench " + PlatformInfo.detectCurrent().productVersion() + ".");
    lines.add("");
    lines.add(
        titlePrefix
            + task.name()
            + (task.description().isEmpty() ? "" : ": " + task.description()));
  }

  /// Returns the lines for the controller of `model`, whose task is that of `problem`.
  static List<String> describeController(Model model, Problem problem) {
    var header = new HeaderComment(model.task(), "A controller for ");
    RunRecord record = model.record();
    Double cost = record.meanCost();
    header.addField(
        "method",
        "%s, %s preset, seed %s".formatted(record.method(), record.preset(), record.seed()));
    header.addField("checked on", model.describeEvaluationModel());
    header.addField("scenario", describeScenario(model));
    header.addField("status", (record.status() + ". " + record.message()).strip());
    header.addField("mean cost", cost == null ? "diverged" : formatNumber(cost, 5));
    header.addField("nominal LQR", describeLqrComparison(record));
    if (model.policy().law() instanceof OutputFeedbackLaw law) {
      header.addField("margins", StabilityMargins.formatMargins(record.margins()));
      header.addOutputFeedback(law);
      return header.lines;
    }
    var linearizedLoop =
        SampledStabilityAnalyzer.of(problem, model.createEvaluationModel(), model.policy());
    // A record of an earlier release has no margins.
    StabilityMargins margins =
        Optional.ofNullable(record.margins())
            .or(() -> linearizedLoop.computeMargins(0))
            .orElse(null);
    header.addField("margins", StabilityMargins.formatMargins(margins));
    header.addField(
        "longest stable sample time",
        SampledStabilityAnalyzer.formatSampleTimeLimit(linearizedLoop.findMaxStableSampleTime()));
    header.addSignals(model.policy().frame().getTrim());
    int integratorCount = model.task().getCoordinates().integrators().size();
    if (integratorCount > 0) {
      header.addIntegrators(COMMAND_HEADING);
      """

      The memory has %s elements: the integrals, then their references.
      Call start once. Then call step every dt seconds with the memory that the previous
      call returned. In C, next may be the same array as memory.
      """
          .formatted(2 * integratorCount)
          .lines()
          .forEach(header.lines::add);
      if (model.policy().frame().hasAntiWindup()) {
        header.lines.add(ANTI_WINDUP_NOTE);
      }
    }
    return header.lines;
  }

  /// Returns the keys under which the record's cost and status were measured.
  private static String describeScenario(Model model) {
    ScenarioSpec spec =
        model.task().scenario().withOverrides(model.record().scenario()).without("ideal");
    Double sampleTime =
        model.policy().law() instanceof SampledLaw law
            ? (Double) law.getSamplePeriodSeconds()
            : model.record().sampleTimeSeconds();
    if (sampleTime != null) {
      spec = spec.with(ScenarioSpec.SAMPLE_TIME, sampleTime);
    }
    return spec.isEmpty() ? "ideal: continuous time, exact sensors, no delay" : spec.toString();
  }

  private void addOutputFeedback(OutputFeedbackLaw law) {
    ControllerSpec spec = law.getSpec();
    LoopTiming timing = spec.timing();
    MemoryLayout layout = law.getProgram().getLayout();
    List<String> stateNames = task.equations().getStateNames();
    addField(
        "designed for",
        "input delay %s s, measurement delay %s s, actuator time constant %s s, input gain %s"
            .formatted(
                DoubleStream.of(
                        timing.inputDelay(),
                        timing.measurementDelay(),
                        timing.actuatorTimeConstant(),
                        timing.inputGain())
                    .mapToObj(value -> formatNumber(value, 6))
                    .toArray()));
    addField(
        "estimator",
        spec.filter() == null
            ? "no filter; the measurement is the state"
            : "an extended Kalman filter for "
                + Stream.concat(spec.measuredIndices().stream(), spec.estimatedIndices().stream())
                    .sorted()
                    .map(stateNames::get)
                    .collect(Collectors.joining(", ")));
    addSignals("Measurement y, in order:", law.getMeasuredIndices(), law.getFrame().getTrim());
    if (task.getCoordinates().integrators().isEmpty()) {
      lines.add("The controller has no integrators, so command is not read.");
    } else {
      addIntegrators(COMMAND_HEADING);
    }
    int size = law.getProgram().getMemory().getElementCount();
    lines.add(
        "The memory has %s (%s bytes as double, %s as float), in order:"
            .formatted(
                MessageFormats.formatCount(size, "element"),
                size * Double.BYTES,
                size * Float.BYTES));
    for (MemoryLayout.Section section : MemoryLayout.Section.values()) {
      if (layout.getLength(section) > 0) {
        addField(section.getDescription(), Integer.toString(layout.getLength(section)));
      }
    }
    """
    Call start once, with the first measurement. Then call step with that measurement, and
    again every %s s, with the memory that the previous call returned. The controller is
    designed for that sample time, and does not read dt. In C, next may be the same array
    as memory.
    """
        .formatted(formatNumber(timing.sampleTime(), 9))
        .lines()
        .forEach(lines::add);
    if (law.getFrame().hasAntiWindup()) {
      lines.add(ANTI_WINDUP_NOTE);
    }
  }

  private static String describeLqrComparison(RunRecord record) {
    LqrComparison lqr = record.lqr();
    if (lqr == null) {
      return "not recorded. `ctrl eval` compares with it, and scores by the current rules.";
    }
    Double cost = lqr.meanCost();
    return (cost == null ? "diverged" : formatNumber(cost, 5))
        + lqr.formatExcessCost().map(sentence -> ". " + sentence).orElse("");
  }

  /// Returns the lines for the plant that has `parameterValues` and `trim`.
  static List<String> describeTask(Task task, double[] parameterValues, Trim trim) {
    var header = new HeaderComment(task, "The plant and the cost of ");
    for (int k = 0; k < parameterValues.length; k++) {
      header.addField(
          task.equations().getParameterNames().get(k), formatNumber(parameterValues[k], 12));
    }
    header.addSignals(trim);
    if (!task.getCoordinates().integrators().isEmpty()) {
      header.addIntegrators("Integrals z, in order, which start at 0:");
    }
    return header.lines;
  }

  private void addField(String name, String value) {
    lines.add("  " + name + ": " + value);
  }

  private void addSignals(Trim trim) {
    addSignals(
        "State x, in order:", IntStream.range(0, trim.getStateCount()).boxed().toList(), trim);
  }

  private void addSignals(String stateHeading, List<Integer> stateIndices, Trim trim) {
    lines.addAll(List.of("", stateHeading));
    for (int i : stateIndices) {
      StateVariable state = task.equations().getStates().get(i);
      addField(
          formatLabel(state.name(), state.unit()),
          "trim %s, range %s%s"
              .formatted(
                  formatNumber(trim.getState(i), 9),
                  formatRange(state.range()),
                  state.angle() ? ", wrapped" : ""));
    }
    lines.add("Input u, in order:");
    for (int j = 0; j < trim.getInputCount(); j++) {
      InputVariable input = task.equations().getInputs().get(j);
      String limit =
          input.limit().hasFiniteBound() ? ", limited to " + formatRange(input.limit()) : "";
      addField(
          formatLabel(input.name(), input.unit()),
          "trim " + formatNumber(trim.getInput(j), 9) + limit);
    }
  }

  private void addIntegrators(String heading) {
    lines.add(heading);
    Coordinates coordinates = task.getCoordinates();
    List<Expr> states =
        task.equations().getStateNames().stream().map(ExprFactory::createVariable).toList();
    for (IntegralState integrator : coordinates.integrators()) {
      Expr output =
          ExprFactory.createLinearCombination(coordinates.Sx()[integrator.outputIndex()], states);
      addField(
          coordinates.stateNames().get(integrator.index()),
          "the integral of %s, measured from the trim".formatted(ExprPrinter.printPrefix(output)));
    }
  }

  private static String formatLabel(String name, String unit) {
    return unit.isEmpty() ? name : name + " [" + unit + "]";
  }

  private static String formatRange(Range range) {
    return formatNumber(range.low(), 7) + " to " + formatNumber(range.high(), 7);
  }
}
