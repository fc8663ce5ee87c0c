package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;

/// Matches the cells of a candidate header row to time, the states and the inputs.
final class CsvHeader {
  /// The name of the optional column whose value changes when the plant is reset.
  static final String EPISODE_COLUMN = "episode";

  /// Bounds the input of the regular expressions.
  private static final int MAX_SUFFIX_LENGTH = 200;

  private static final int LETTER_CASE_PENALTY = 1;
  private static final int UNIT_SUFFIX_PENALTY = 2;

  /// A column that a setting selects is never also matched by its name.
  private static final int SELECTED_PENALTY = -8;

  /// These columns are often the wall clock, beside a column of elapsed time.
  private static final Set<String> WALL_CLOCK_NAMES = Set.of("timestamp", "datetime");

  private static final int WALL_CLOCK_PENALTY = 4;

  private static final Pattern BRACKETED_UNIT = Pattern.compile("(.*?)\\s*[(\\[{](.*)[)\\]}]");
  private static final Pattern UNIT_SEPARATOR = Pattern.compile("[\\s_/,:]+(?:in[\\s_]+)?");

  private static final Pattern COMMENT_MARKER = Pattern.compile("^\\s*(?:[#%]+|//)");
  private static final int MAX_LISTED_COLUMN_COUNT = 40;

  /// A column of the file.
  ///
  /// @param unit as written in the heading or the setting; empty if there is none
  /// @param isUnitConfigured whether the unit is that of a setting, which overrides the file's
  /// @param matchPenalty 0 for an exact match of the name; the match with the lowest one is used
  record Column(
      int index, String heading, String unit, boolean isUnitConfigured, int matchPenalty) {
    Column(int index, String heading, String unit, int matchPenalty) {
      this(index, heading, stripUnit(unit), false, matchPenalty);
    }
  }

  /// A heading, split into its name and a final unit in brackets.
  private record Label(String name, String unit) {
    static Label parse(String text) {
      Matcher bracketed = BRACKETED_UNIT.matcher(text);
      return text.length() <= MAX_SUFFIX_LENGTH && bracketed.matches()
          ? new Label(bracketed.group(1), bracketed.group(2).strip())
          : new Label(text, "");
    }
  }

  private final List<String> headings;
  private final List<RequiredColumn> requiredColumns;

  /// The best matches of each required column.
  private final List<List<Column>> matches = new ArrayList<>();

  CsvHeader(List<String> row, List<RequiredColumn> requiredColumns) {
    // NumPy and MATLAB write the header as a comment.
    this.headings =
        row.stream()
            .map(cell -> COMMENT_MARKER.matcher(cell.replace('\u00a0', ' ')).replaceFirst(""))
            .map(CsvHeader::stripQuotes)
            .toList();
    this.requiredColumns = requiredColumns;
    List<List<Column>> allCandidates = requiredColumns.stream().map(this::findCandidates).toList();
    for (List<Column> candidates : allCandidates) {
      // With states V and v, each column is assigned to the name with the lower penalty.
      List<Column> unassigned =
          candidates.stream().filter(column -> !hasBetterMatch(column, allCandidates)).toList();
      int minPenalty = unassigned.stream().mapToInt(Column::matchPenalty).min().orElse(0);
      matches.add(unassigned.stream().filter(match -> match.matchPenalty() == minPenalty).toList());
    }
  }

  /// Returns a unit without enclosing brackets. Dashes stand for no unit.
  static String stripUnit(String label) {
    return label
        .strip()
        .replaceFirst("^[(\\[](.*)[)\\]]$", "$1")
        .strip()
        .replaceFirst("^[-_=–—]+$", "");
  }

  List<RequiredColumn> getRequiredColumns() {
    return requiredColumns;
  }

  boolean isComplete() {
    return matches.stream().noneMatch(List::isEmpty);
  }

  /// Returns the number of required columns that match a heading. A column number matches any row.
  int countNamedMatches() {
    return (int)
        IntStream.range(0, matches.size())
            .filter(k -> !matches.get(k).isEmpty() && !requiredColumns.get(k).isNumbered())
            .count();
  }

  boolean hasSameHeadings(CsvHeader other) {
    return headings.equals(other.headings);
  }

  int getCellCount() {
    return headings.size();
  }

  /// Returns the file's column for each required column, in order.
  ///
  /// @throws BadInputException if a column is missing or ambiguous
  List<Column> resolveColumns() {
    var columns = new ArrayList<Column>();
    for (int k = 0; k < requiredColumns.size(); k++) {
      RequiredColumn required = requiredColumns.get(k);
      String name = required.getPrimaryName();
      List<Column> candidates = matches.get(k);
      if (candidates.isEmpty()) {
        throw createMissingColumnError(required);
      }
      Column column = candidates.getFirst();
      if (candidates.size() > 1 && !column.heading().equals(RequiredColumn.LABVIEW_TIME)) {
        throw new BadInputException(
            LogError.AMBIGUOUS_COLUMNS,
            column.index() + 1,
            candidates.get(1).index() + 1,
            name,
            required.getSettingKey());
      }
      int previous = columns.stream().map(Column::index).toList().indexOf(column.index());
      if (previous >= 0) {
        throw required.selector().isEmpty()
            ? new BadInputException(LogError.AMBIGUOUS_HEADING, column.heading())
            : new BadInputException(
                LogError.COLUMN_SELECTED_TWICE,
                column.index() + 1,
                requiredColumns.get(previous).getPrimaryName(),
                name);
      }
      columns.add(column);
    }
    return columns;
  }

  /// Returns the index of the episode column, or −1 if there is none.
  int findEpisodeColumnIndex() {
    return IntStream.range(0, headings.size())
        .filter(index -> headings.get(index).equalsIgnoreCase(EPISODE_COLUMN) && !isMatched(index))
        .findFirst()
        .orElse(-1);
  }

  List<String> listUnusedHeadings() {
    int episodeIndex = findEpisodeColumnIndex();
    return IntStream.range(0, headings.size())
        .filter(index -> index != episodeIndex && !isMatched(index))
        .mapToObj(headings::get)
        .filter(heading -> !heading.isEmpty())
        .toList();
  }

  /// CSV keeps the quotes of a cell that starts with a space.
  private static String stripQuotes(String cell) {
    return cell.strip().replaceFirst("^([\"'])(.*)\\1$", "$2").strip();
  }

  private BadInputException createMissingColumnError(RequiredColumn required) {
    Optional<String> undecodable =
        headings.stream().filter(heading -> heading.contains("\ufffd")).findFirst();
    // A heading in another encoding can be the missing one only if the name is not ASCII.
    if (undecodable.isPresent()
        && !(required.getPrimaryName() + required.selector()).matches("\\p{ASCII}*")) {
      return new BadInputException(LogError.UNDECODABLE_TEXT, undecodable.get());
    }
    String found = describeColumns();
    if (!required.selector().isEmpty()) {
      return new BadInputException(
          LogError.MISSING_SELECTED_COLUMN, required.getSettingKey(), required.selector(), found);
    }
    LogError code =
        switch (required.role()) {
          case TIME -> LogError.MISSING_TIME_COLUMN;
          case STATE -> LogError.MISSING_STATE_COLUMN;
          case INPUT -> LogError.MISSING_COLUMN;
        };
    return new BadInputException(code, required.getPrimaryName(), found);
  }

  /// Lists the headings. A column without one is listed by its number.
  private String describeColumns() {
    String listed =
        IntStream.range(0, Math.min(headings.size(), MAX_LISTED_COLUMN_COUNT))
            .mapToObj(index ->
                headings.get(index).isEmpty()
                    ? String.valueOf(index + 1)
                    : MessageFormats.truncateText(headings.get(index)))
            .collect(Collectors.joining(", "));
    int omittedCount = headings.size() - MAX_LISTED_COLUMN_COUNT;
    return omittedCount > 0 ? listed + " and %d more".formatted(omittedCount) : listed;
  }

  private boolean isMatched(int index) {
    return matches.stream().flatMap(List::stream).anyMatch(column -> column.index() == index);
  }

  private static boolean hasBetterMatch(Column column, List<List<Column>> allCandidates) {
    return allCandidates.stream()
        .flatMap(List::stream)
        .anyMatch(other ->
            other.index() == column.index() && other.matchPenalty() < column.matchPenalty());
  }

  private List<Column> findCandidates(RequiredColumn required) {
    var candidates = new ArrayList<Column>();
    for (int index = 0; index < headings.size(); index++) {
      if (required.selector().isEmpty()) {
        for (String name : required.names()) {
          matchHeading(index, name).ifPresent(candidates::add);
        }
      } else {
        matchSelector(index, required).ifPresent(candidates::add);
      }
    }
    return candidates;
  }

  /// Matches a setting's column number, its whole heading, or that heading without its unit.
  private Optional<Column> matchSelector(int index, RequiredColumn required) {
    String heading = headings.get(index);
    Label label = Label.parse(heading);
    Label selector = Label.parse(required.selector());
    int penalty;
    if (required.isNumbered()) {
      if (Integer.parseInt(selector.name()) != index + 1) {
        return Optional.empty();
      }
      penalty = 0;
    } else if (heading.equalsIgnoreCase(required.selector())) {
      penalty = heading.equals(required.selector()) ? 0 : LETTER_CASE_PENALTY;
    } else if (label.name().equalsIgnoreCase(selector.name())) {
      penalty = UNIT_SUFFIX_PENALTY + (label.name().equals(selector.name()) ? 0 : 1);
    } else {
      return Optional.empty();
    }
    String unit = selector.unit().isEmpty() ? findHeadingUnit(index, required) : selector.unit();
    boolean isUnitConfigured = !selector.unit().isEmpty() && !heading.equals(required.selector());
    return Optional.of(
        new Column(index, heading, stripUnit(unit), isUnitConfigured, SELECTED_PENALTY + penalty));
  }

  /// Returns the unit of a selected heading. Without brackets, its end is a unit only if it has the
  /// required dimension: `angle_deg` has one, and `encoder_A` has none.
  private String findHeadingUnit(int index, RequiredColumn required) {
    String heading = headings.get(index);
    Label label = Label.parse(heading);
    if (!label.unit().isEmpty() || heading.length() > MAX_SUFFIX_LENGTH) {
      return label.unit();
    }
    return UNIT_SEPARATOR
        .matcher(heading)
        .results()
        .flatMap(separator ->
            matchHeading(index, heading.substring(0, separator.start()).replace(' ', '_')).stream())
        .map(Column::unit)
        .filter(unit -> MeasurementUnit.findConversionFactor(unit, required.unit()).isPresent())
        .findFirst()
        .orElse("");
  }

  /// Matches a heading of the form `name`, `name (unit)` or, for a known unit, `name_unit`.
  private Optional<Column> matchHeading(int index, String name) {
    String heading = headings.get(index);
    if (heading.length() > MAX_SUFFIX_LENGTH + name.length()
        || !heading.replace(' ', '_').regionMatches(true, 0, name, 0, name.length())) {
      return Optional.empty();
    }
    int penalty =
        (heading.startsWith(name) ? 0 : LETTER_CASE_PENALTY)
            + (WALL_CLOCK_NAMES.contains(name) ? WALL_CLOCK_PENALTY : 0);
    String suffix = heading.substring(name.length());
    if (suffix.isEmpty()) {
      return Optional.of(new Column(index, heading, "", penalty));
    }
    Matcher bracketed = BRACKETED_UNIT.matcher(suffix);
    if (bracketed.matches() && bracketed.group(1).matches("_?")) {
      return Optional.of(new Column(index, heading, bracketed.group(2), penalty));
    }
    Matcher separator = UNIT_SEPARATOR.matcher(suffix);
    String unit = separator.lookingAt() ? suffix.substring(separator.end()) : "";
    if (!unit.matches("[\\p{L}°%].*") || MeasurementUnit.parseUnit(unit).isEmpty()) {
      return Optional.empty();
    }
    // In an identifier, rad_s means rad/s.
    String normalizedUnit = unit.replaceFirst("(?i)(?<!per)_s$", "/s");
    return Optional.of(new Column(index, heading, normalizedUnit, penalty + UNIT_SUFFIX_PENALTY));
  }
}
