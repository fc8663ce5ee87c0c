package org.ctrlbench.experiments.cli.format;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.measurement.EvaluationReport;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.run.LqrComparison;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.ctrlbench.models.score.StabilityMargins;
import org.jspecify.annotations.Nullable;

/// Formats the output of `ctrl eval`.
public final class EvaluationFormatter {
  /// With more initial states, the table of individual costs is omitted.
  private static final int MAX_LISTED_STATE_COUNT = 20;

  private EvaluationFormatter() {}

  public static String formatEvaluation(Task task, EvaluationReport report) {
    EvaluationReport.CostComparison scores = report.scores();
    EvaluationReport.LinearStability stability = report.stability();
    EvaluationReport.EpisodeOutcomes outcomes = report.outcomes();
    Double sampleTime = stability.sampleTime();
    var fields =
        new FieldList(
            "%s on %s: %s%s%s"
                .formatted(
                    report.method(),
                    MessageFormats.formatPlantName(report.task(), report.actual()),
                    MessageFormats.formatCount(scores.initialStates().size(), "start"),
                    TerminalFormats.formatHorizon(
                        scores.horizonSeconds(), scores.isHorizonStated()),
                    sampleTime == null
                        ? ""
                        : ", sampled every %s s"
                            .formatted(NumberFormats.formatNumber(sampleTime))));
    ScenarioSpec scenario = Objects.requireNonNullElse(report.scenario(), ScenarioSpec.EMPTY);
    if (!scenario.without(ScenarioSpec.SAMPLE_TIME).isEmpty()) {
      fields.addField("scenario", scenario.without(ScenarioSpec.SAMPLE_TIME).toString());
    }
    fields.addField("status", report.status().toString());
    report.warnings().forEach(warning -> fields.addField("warning", warning));
    fields.addField("mean cost", TerminalFormats.formatCost(scores.meanCost()));
    fields.addField("nominal LQR", TerminalFormats.formatCost(scores.lqrMeanCost()));
    Double standardError = scores.meanCostStandardError();
    if (standardError != null) {
      fields.addField(
          "standard error",
          "%s, over %s noise draws from each start"
              .formatted(NumberFormats.formatNumber(standardError, 2), scores.drawCount()));
    }
    if (scores.optimalMeanCost() != null) {
      fields.addField(
          "known optimum",
          TerminalFormats.formatCost(scores.optimalMeanCost())
              + (scenario.isEmpty() ? "" : ", without the scenario"));
    }
    new LqrComparison(scores.lqrMeanCost(), outcomes.lqrSuccessRate(), scores.lqrCostRatio())
        .formatExcessCost()
        .ifPresent(note -> fields.addField("note", note));
    fields.addField("median cost", TerminalFormats.formatCost(scores.medianCost()));
    ScoreFields.addRates(
        fields,
        task,
        outcomes.successes(),
        outcomes.lqrSuccessRate(),
        outcomes.constraintViolationRate());
    if (!Double.isNaN(stability.rightmostPole())) {
      fields.addField(
          sampleTime == null || stability.hasFixedSampleTime()
              ? "linearized loop"
              : "linearized loop, unsampled",
          "%s, rightmost pole at %s"
              .formatted(
                  stability.rightmostPole() < 0 ? "stable" : "unstable",
                  NumberFormats.formatNumber(stability.rightmostPole())));
      fields.addField("margins", StabilityMargins.formatMargins(stability.margins()));
    }
    if (!stability.hasFixedSampleTime()) {
      fields.addField(
          "longest stable sample time",
          SampledStabilityAnalyzer.formatSampleTimeLimit(
              Objects.requireNonNullElse(stability.maxSampleTime(), Double.POSITIVE_INFINITY)));
    }
    if (!report.plantDescription().isEmpty()) {
      fields.addField("scored on", report.plantDescription());
    }
    EvaluationReport.ConvergenceEstimate convergence = report.sampledConvergence();
    fields.addField(
        "converges from",
        "%s of the range (sampled: %s of %s starts)"
            .formatted(
                Cell.ofPercent(convergence.fraction()).text(),
                convergence.convergedCount(),
                convergence.sampleCount()));
    return scores.initialStates().size() > MAX_LISTED_STATE_COUNT
        ? fields.toText()
        : fields.toText() + "\n" + formatCostTable(scores, outcomes);
  }

  private static String formatCostTable(
      EvaluationReport.CostComparison scores, EvaluationReport.EpisodeOutcomes outcomes) {
    var rows = new ArrayList<List<Cell>>();
    for (int k = 0; k < scores.initialStates().size(); k++) {
      double[] state =
          scores.initialStates().get(k).stream().mapToDouble(Double::doubleValue).toArray();
      rows.add(
          List.of(
              Cell.of(NumberFormats.formatVector(state)),
              createCostCell(scores.costs().get(k)),
              createCostCell(scores.lqrCosts().get(k)),
              Cell.of(
                  formatFailures(outcomes.successes().get(k), outcomes.lqrSuccesses().get(k)))));
    }
    return new Table("", List.of("start", "cost", "nominal LQR", ""), rows, List.of()).toText();
  }

  private static String formatFailures(boolean isSuccessful, boolean isLqrSuccessful) {
    if (isSuccessful) {
      return isLqrSuccessful ? "" : "nominal LQR fails";
    }
    return isLqrSuccessful ? "the controller fails" : "both fail";
  }

  private static Cell createCostCell(@Nullable Double cost) {
    return new Cell(TerminalFormats.formatCost(cost), "", true);
  }
}
