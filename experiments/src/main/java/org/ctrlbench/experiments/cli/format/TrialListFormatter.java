package org.ctrlbench.experiments.cli.format;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;

/// Formats the output of `--dry-run`.
public final class TrialListFormatter {
  private TrialListFormatter() {}

  public static String formatTrials(String title, List<TrialSpec> trials) {
    var columns = new LinkedHashMap<String, Function<TrialSpec, Cell>>();
    columns.put("plant", trial -> Cell.of(trial.getConditions().formatName()));
    columns.put("label", trial -> Cell.of(trial.getLabel()));
    columns.put("method", trial -> Cell.of(trial.method()));
    columns.put(
        "preset or model",
        trial -> Cell.of(Objects.requireNonNullElse(trial.model(), trial.preset().toString())));
    columns.put("seed", trial -> Cell.ofCount(trial.seed()));
    columns.put("from", trial -> Cell.of(formatInitialState(trial)));
    String total = MessageFormats.formatCount(trials.size(), "trial") + ".";
    return Table.ofItems(title, columns, trials, List.of(total)).toText();
  }

  private static String formatInitialState(TrialSpec trial) {
    double[] initialState = trial.initialState();
    return initialState == null ? "" : NumberFormats.formatVector(initialState);
  }
}
