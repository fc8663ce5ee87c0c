package org.ctrlbench.experiments.identification;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.jspecify.annotations.Nullable;

/// The JSON result of `ctrl identify`. The estimates are empty or null if no model was fitted.
///
/// @param inputDelay in seconds; negative if the input is logged late
/// @param corrections the added terms other than friction
/// @param taskFile null if none was written, and likewise `reportFile`
public record IdentificationOutput(
    String task,
    Status status,
    String message,
    Map<String, ParameterOutput> parameters,
    @Nullable Double inputDelay,
    @Nullable Double inputDelayStandardError,
    List<CorrectionTerm> friction,
    List<CorrectionTerm> corrections,
    List<IdentificationSummary.SensorEstimate> sensors,
    List<IdentificationSummary.ExcludedStretch> excludedStretches,
    IdentificationSummary.@Nullable Validation validation,
    List<LogReport.FileSummary> files,
    @Nullable String taskFile,
    @JsonProperty("report") @Nullable String reportFile) {

  /// One parameter of the task.
  public record ParameterOutput(
      double value,
      double standardError,
      double nominal,
      @JsonProperty("determined") boolean isDetermined) {}

  /// Collects the result of analyzing `logs` for `task`.
  public static IdentificationOutput of(
      Task task, AnalyzedLogs logs, @Nullable String taskFile, @Nullable String reportFile) {
    Optional<IdentificationSummary> summary = logs.findPlant().map(IdentifiedPlant::summary);
    var parameters = new LinkedHashMap<String, ParameterOutput>();
    for (var estimate : summary.map(IdentificationSummary::parameters).orElse(List.of())) {
      double nominal = task.equations().getParameters().get(parameters.size()).value();
      parameters.put(
          estimate.name(),
          new ParameterOutput(
              estimate.value(), estimate.standardError(), nominal, estimate.isDetermined()));
    }
    List<CorrectionTerm> terms = summary.map(IdentificationSummary::corrections).orElse(List.of());
    Optional<IdentificationSummary.Estimate> delay = summary.map(IdentificationSummary::inputDelay);
    return new IdentificationOutput(
        task.name(),
        logs.findFailure().map(LearningFailure::getStatus).orElse(Status.OK),
        logs.getReport().errorMessage(),
        parameters,
        delay.map(IdentificationSummary.Estimate::value).orElse(null),
        delay.map(IdentificationSummary.Estimate::standardError).orElse(null),
        terms.stream().filter(CorrectionTerm::isFriction).toList(),
        terms.stream().filter(term -> !term.isFriction()).toList(),
        summary.map(IdentificationSummary::sensors).orElse(List.of()),
        summary.map(IdentificationSummary::excludedStretches).orElse(List.of()),
        summary.map(IdentificationSummary::validation).orElse(null),
        logs.getReport().files(),
        taskFile,
        reportFile);
  }
}
