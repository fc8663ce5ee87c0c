package org.ctrlbench.experiments.cli.format;

import static org.ctrlbench.envs.NumberFormats.formatNumber;

import java.util.List;
import java.util.stream.Collectors;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ctrlbench.models.identification.IdentificationSummary.ParameterEstimate;
import org.ctrlbench.models.identification.IdentificationSummary.SensorEstimate;

/// Formats an identified plant: its estimates with their standard errors, and its validation.
final class IdentificationFormatter {
  private static final int MAX_LISTED_STRETCH_COUNT = 8;

  private IdentificationFormatter() {}

  /// Formats `summary`, which was identified for `task` from the logs named `logNames`.
  static String formatIdentification(
      Task task, IdentificationSummary summary, List<String> logNames) {
    var fields = new FieldList("Identified plant, with standard errors");
    for (int k = 0; k < summary.parameters().size(); k++) {
      ParameterEstimate parameter = summary.parameters().get(k);
      fields.addField(
          parameter.name(),
          formatParameter(parameter, task.equations().getParameters().get(k).value()));
    }
    for (CorrectionTerm term : summary.corrections()) {
      fields.addField(term.isFriction() ? "friction" : "added term", formatTerm(task, term));
    }
    Estimate delay = summary.inputDelay();
    if (delay.standardError() > 0) {
      String duration = formatEstimate(Math.abs(delay.value()), delay.standardError()) + " s";
      if (delay.value() < 0) {
        fields.addField("input logged late by", duration + "; the columns were realigned");
      } else {
        fields.addField("dead time", duration);
      }
    }
    for (SensorEstimate sensor : summary.sensors()) {
      Estimate offset = sensor.offset();
      if (offset.standardError() > 0) {
        fields.addField(
            "sensor offset",
            "%s reads %s high"
                .formatted(sensor.state(), formatEstimate(offset.value(), offset.standardError())));
      }
    }
    if (!summary.excludedStretches().isEmpty()) {
      fields.addField(
          "excluded as disturbed", formatStretches(summary.excludedStretches(), logNames));
    }
    fields.addField("held-out error", formatValidation(summary.validation()));
    return fields.toText();
  }

  private static String formatParameter(ParameterEstimate parameter, double nominalValue) {
    if (parameter.standardError() == 0) {
      return formatNumber(parameter.value()) + " (not in the dynamics)";
    }
    return "%s (nominal %s%s)"
        .formatted(
            formatEstimate(parameter.value(), parameter.standardError()),
            formatNumber(nominalValue),
            parameter.isDetermined() ? "" : "; poorly determined by the log");
  }

  private static String formatTerm(Task task, CorrectionTerm term) {
    String coefficient =
        "(" + formatEstimate(term.coefficient().value(), term.coefficient().standardError()) + ")";
    String feature =
        term.feature().replaceAll("\\([^()]*\\)", "").contains(" ")
            ? "(" + term.feature() + ")"
            : term.feature();
    boolean isState = task.equations().getStateNames().contains(term.target());
    return (feature.equals("1") ? coefficient : coefficient + " * " + feature)
        + (isState ? " in d%s/dt" : ", added to %s").formatted(term.target());
  }

  private static String formatStretches(
      List<IdentificationSummary.ExcludedStretch> stretches, List<String> logNames) {
    String listed =
        stretches.stream()
            .limit(MAX_LISTED_STRETCH_COUNT)
            .map(stretch ->
                "%s to %s s%s"
                    .formatted(
                        formatNumber(stretch.startSeconds(), 5),
                        formatNumber(stretch.endSeconds(), 5),
                        logNames.size() > 1 ? " of " + logNames.get(stretch.logIndex()) : ""))
            .collect(Collectors.joining(", "));
    int omittedCount = stretches.size() - MAX_LISTED_STRETCH_COUNT;
    return omittedCount > 0 ? listed + ", and %d more".formatted(omittedCount) : listed;
  }

  private static String formatValidation(IdentificationSummary.Validation validation) {
    return validation.unexplained().entrySet().stream()
            .map(entry -> entry.getKey() + " " + LogReportFormatter.formatPercent(entry.getValue()))
            .collect(Collectors.joining(", "))
        + ", in simulations of %s s".formatted(formatNumber(validation.horizonSeconds(), 2));
  }

  private static String formatEstimate(double value, double standardError) {
    return formatNumber(value) + " +/- " + formatNumber(standardError, 2);
  }
}
