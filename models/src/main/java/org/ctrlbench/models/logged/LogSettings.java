package org.ctrlbench.models.logged;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Path;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.TreeMap;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.LogFormat;
import org.ctrlbench.envs.log.LogReader;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.models.method.Require;
import org.jspecify.annotations.Nullable;

/// The method-independent settings for reading and integrating logs. Their keys start with `log.`.
/// The components from `columns` on are those of [LogFormat], and are absent in format version 1.
///
/// @param inputInterpolation the interpolation of the input between rows
/// @param pointCount the target number of quadrature points. In a longer log, rows are averaged and
///   windows overlap less
/// @param timeColumn null to find it by name
/// @param sampleTimeSeconds null if the logs have a time column
/// @param encoding null for UTF-8
public record LogSettings(
    @JsonProperty("input") InterpolationMode inputInterpolation,
    @JsonProperty("points") int pointCount,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Map<String, String> columns,
    @JsonProperty("time") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String timeColumn,
    @JsonProperty("sample_time") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Double sampleTimeSeconds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String encoding) {
  public static final String KEY_PREFIX = "log.";
  public static final LogSettings DEFAULT = new LogSettings(InterpolationMode.AUTO, 100_000);

  /// An input interpolation, or `AUTO` to detect it for each log.
  public enum InterpolationMode {
    AUTO,
    HELD,
    SMOOTH
  }

  /// Copies `columns`, and validates the settings.
  public LogSettings {
    Require.between("log.points", pointCount, 5_000, 20_000_000);
    columns =
        Collections.unmodifiableMap(new TreeMap<>(Objects.requireNonNullElse(columns, Map.of())));
    var _ = createFormat(columns, timeColumn, sampleTimeSeconds, encoding);
  }

  /// Creates the settings for files in the default format.
  public LogSettings(InterpolationMode inputInterpolation, int pointCount) {
    this(inputInterpolation, pointCount, Map.of(), null, null, null);
  }

  /// Returns these settings with the headings of the signals and of the time replaced.
  public LogSettings withColumns(Map<String, String> newColumns, @Nullable String newTimeColumn) {
    return new LogSettings(
        inputInterpolation, pointCount, newColumns, newTimeColumn, sampleTimeSeconds, encoding);
  }

  /// Reads each distinct file. The states at `unmeasuredStates` have no column.
  public List<Log> readLogs(
      List<Path> files, Equations equations, Collection<Integer> unmeasuredStates) {
    LogFormat format = createFormat(columns, timeColumn, sampleTimeSeconds, encoding);
    return files.stream()
        .distinct()
        .map(file -> LogReader.read(file, equations, unmeasuredStates, format))
        .toList();
  }

  private static LogFormat createFormat(
      Map<String, String> columns,
      @Nullable String timeColumn,
      @Nullable Double sampleTimeSeconds,
      @Nullable String encoding) {
    return new LogFormat(
        columns,
        Optional.ofNullable(timeColumn),
        sampleTimeSeconds == null ? OptionalDouble.empty() : OptionalDouble.of(sampleTimeSeconds),
        encoding == null ? LogFormat.DEFAULT.charset() : LogFormat.findCharset(encoding));
  }
}
