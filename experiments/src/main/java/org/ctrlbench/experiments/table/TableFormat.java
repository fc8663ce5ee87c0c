package org.ctrlbench.experiments.table;

import de.siegmar.fastcsv.writer.CsvWriter;
import de.siegmar.fastcsv.writer.LineDelimiter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.Internal;

/// The output formats of a [Table].
@Internal
public enum TableFormat {
  TEXT,
  CSV,
  MARKDOWN,
  LATEX,
  HTML;

  /// The maximum line length of a title or a note in a terminal, including its hanging indent.
  private static final int MAX_TEXT_WIDTH = 100;

  public String formatTable(Table table) {
    return switch (this) {
      case TEXT -> formatText(table);
      case CSV -> formatCsv(table);
      case MARKDOWN -> formatMarkdown(table);
      case LATEX -> formatLatex(table);
      case HTML -> formatHtml(table);
    };
  }

  private static String formatText(Table table) {
    boolean[] isNumeric = table.findNumericColumns();
    List<List<String>> lines = collectLines(table);
    int[] widths = table.computeColumnWidths();
    var output =
        new StringBuilder(
            table.title().isEmpty() ? "" : wrapText(TextEscaper.escapeTerminal(table.title())));
    for (List<String> line : lines) {
      String paddedLine =
          joinCells(
              line,
              " ".repeat(Table.COLUMN_GAP),
              (column, text) -> {
                String padding = " ".repeat(widths[column] - text.length());
                return TextEscaper.escapeTerminal(
                    isNumeric[column] ? padding + text : text + padding);
              });
      output.append(paddedLine.isBlank() ? "" : paddedLine.stripTrailing() + "\n");
    }
    output.append(table.notes().isEmpty() ? "" : "\n");
    table.notes().forEach(note -> output.append(wrapText(TextEscaper.escapeTerminal(note))));
    return output.toString();
  }

  private static String wrapText(String text) {
    String linePattern = "(\\S.{0," + (MAX_TEXT_WIDTH - 3) + "}|\\S+)(?: +|$)";
    return text.replaceAll(linePattern, "$1\n  ").stripTrailing() + "\n";
  }

  private static String formatCsv(Table table) {
    var output = new StringWriter();
    try (CsvWriter writer = CsvWriter.builder().lineDelimiter(LineDelimiter.LF).build(output)) {
      writer.writeRecord(table.columns().stream().map(TextEscaper::escapeSpreadsheet).toList());
      for (List<Cell> row : table.rows()) {
        writer.writeRecord(
            row.stream()
                .map(cell ->
                    cell.numeric() ? cell.exact() : TextEscaper.escapeSpreadsheet(cell.exact()))
                .toList());
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return output.toString();
  }

  private static String formatMarkdown(Table table) {
    boolean[] isNumeric = table.findNumericColumns();
    var rows = new ArrayList<String>();
    for (List<String> line : collectLines(table)) {
      rows.add(joinCells(line, " | ", (_, text) -> TextEscaper.escapeMarkdown(text)));
    }
    rows.add(
        1, joinCells(table.columns(), " | ", (column, _) -> isNumeric[column] ? "---:" : "---"));
    var output = new StringBuilder("**" + TextEscaper.escapeMarkdown(table.title()) + "**\n\n");
    rows.forEach(row -> output.append("| ").append(row).append(" |\n"));
    table
        .notes()
        .forEach(note -> output.append('\n').append(TextEscaper.escapeMarkdown(note)).append('\n'));
    return output.toString();
  }

  private static String formatLatex(Table table) {
    boolean[] isNumeric = table.findNumericColumns();
    var rows = new ArrayList<String>();
    for (List<String> line : collectLines(table)) {
      // The empty group stops LaTeX from parsing a leading [ or * as an argument of \\.
      rows.add("{}" + joinCells(line, " & ", (_, text) -> TextEscaper.escapeLatex(text)) + " \\\\");
    }
    rows.add(1, "\\hline");
    return """
    \\begin{table}
    \\centering
    \\caption{%s}
    \\begin{tabular}{%s}
    \\hline
    %s
    \\hline
    \\end{tabular}
    \\end{table}
    """
        .formatted(
            TextEscaper.escapeLatex(table.title() + ". " + String.join(" ", table.notes())).strip(),
            joinCells(table.columns(), "", (column, _) -> isNumeric[column] ? "r" : "l"),
            String.join("\n", rows));
  }

  private static String formatHtml(Table table) {
    var output = new StringBuilder("<div class=\"scroll\"><table>\n");
    if (!table.title().isEmpty()) {
      output
          .append("<caption>")
          .append(TextEscaper.escapeHtml(table.title()))
          .append("</caption>\n");
    }
    boolean[] isNumeric = table.findNumericColumns();
    String tag = "th";
    for (List<String> line : collectLines(table)) {
      output.append("<tr>");
      for (int k = 0; k < line.size(); k++) {
        output.append('<').append(tag).append(isNumeric[k] ? " class=\"n\">" : ">");
        output.append(TextEscaper.escapeHtml(line.get(k))).append("</").append(tag).append('>');
      }
      output.append("</tr>\n");
      tag = "td";
    }
    output.append("</table></div>\n");
    for (String note : table.notes()) {
      output.append("<p class=\"note\">").append(TextEscaper.escapeHtml(note)).append("</p>\n");
    }
    return output.toString();
  }

  /// Returns the header, followed by the displayed text of each row.
  private static List<List<String>> collectLines(Table table) {
    var lines = new ArrayList<>(List.of(table.columns()));
    table.rows().forEach(row -> lines.add(row.stream().map(Cell::text).toList()));
    return lines;
  }

  private static String joinCells(
      List<String> line, String separator, BiFunction<Integer, String, String> cellFormatter) {
    return IntStream.range(0, line.size())
        .mapToObj(column -> cellFormatter.apply(column, line.get(column)))
        .collect(Collectors.joining(separator));
  }
}
