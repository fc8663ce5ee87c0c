package org.ctrlbench.experiments.table;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.numerics.Internal;

/// Escapes user-supplied text for each output format, so that it is never parsed as markup.
@Internal
public final class TextEscaper {
  private static final Pattern LATEX_METACHARACTER = Pattern.compile("[\\\\{}$&#%_~^<>|]");

  private TextEscaper() {}

  public static String escapeHtml(String text) {
    return text.replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;");
  }

  /// Replaces control characters with spaces, which disables ANSI escape sequences.
  public static String escapeTerminal(String text) {
    return text.replaceAll("\\p{Cc}", " ");
  }

  /// Prefixes an apostrophe to text that a spreadsheet would evaluate as a formula.
  static String escapeSpreadsheet(String text) {
    return text.matches("(?s)\\s*[=+@-].*|[\\t\\r].*") ? "'" + text : text;
  }

  static String escapeMarkdown(String text) {
    return escapeTerminal(text).replaceAll("[\\\\`*_\\[\\]<>|&$~#]", "\\\\$0");
  }

  static String escapeLatex(String text) {
    return LATEX_METACHARACTER
        .matcher(escapeTerminal(text))
        .replaceAll(match ->
            Matcher.quoteReplacement(
                switch (match.group()) {
                  case "\\" -> "\\textbackslash{}";
                  case "~" -> "\\textasciitilde{}";
                  case "^" -> "\\textasciicircum{}";
                  case "<" -> "\\textless{}";
                  case ">" -> "\\textgreater{}";
                  case "|" -> "\\textbar{}";
                  default -> "\\" + match.group();
                }));
  }
}
