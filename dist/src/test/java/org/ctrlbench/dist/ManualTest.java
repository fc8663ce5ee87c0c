package org.ctrlbench.dist;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Runs the commands of the README and the tutorial in an empty directory, with the archive's
/// launcher, and compares each results table with the documented one.
class ManualTest {
  /// A fenced block whose first line is a comment with a file name.
  private static final Pattern FILE_BLOCK =
      Pattern.compile("(?ms)^```\\w+\n((?:#|//) ([\\w.-]+\\.\\w+)\n.*?)^```");

  /// The `mvn` and `tar` commands are excluded: the build that runs this test has run them.
  private static final Pattern COMMAND =
      Pattern.compile("(?m)^    ((?:(?:\\./)?ctrl|cc) .*|\\./\\w+)$");

  /// A row of a comparison, without the training time, which is its last column.
  private static final Pattern TABLE_ROW =
      Pattern.compile(
          "(?m)^ *([\\w-]+ +(?:ok|offset|unstable) +[\\d.]+ %.*?)(?: +[\\d.]+ m?s\\*?)?$");

  /// Single-precision sums depend on the CPU's vector width, and training amplifies the difference.
  private static final Set<String> PLATFORM_DEPENDENT_METHODS = Set.of("cfvi", "rfvi", "cfvi-id");

  private static final double PLATFORM_DEPENDENT_TOLERANCE = 0.01;

  @ParameterizedTest
  @ValueSource(strings = {"README.md", "docs/tutorial.md"})
  void reproducesDocumentedCostsAndCounts(String pagePath, @TempDir Path directory)
      throws IOException {
    String page = Files.readString(ShellRunner.SOURCE_ROOT.resolve(pagePath));
    for (MatchResult block : FILE_BLOCK.matcher(page).results().toList()) {
      Files.writeString(directory.resolve(block.group(2)), block.group(1));
    }
    List<MatchResult> commands = COMMAND.matcher(page).results().toList();
    assertFalse(commands.isEmpty());
    assertFalse(parseRows(page.substring(commands.getFirst().end())).isEmpty());
    ShellRunner shell = Installation.createShell(directory);
    for (int k = 0; k < commands.size(); k++) {
      MatchResult command = commands.get(k);
      String output = shell.readOutput(command.group(1).replace("./ctrl ", "ctrl "));
      int sectionEnd = k + 1 < commands.size() ? commands.get(k + 1).start() : page.length();
      for (List<String> row : parseRows(page.substring(command.end(), sectionEnd)).values()) {
        assertRowPrinted(row, output);
      }
    }
  }

  /// Returns the cells of the first table row of each method, by method name.
  private static Map<String, List<String>> parseRows(String text) {
    return TABLE_ROW
        .matcher(text)
        .results()
        .map(match -> List.of(match.group(1).replace(" %", "%").split(" +", -1)))
        .collect(Collectors.toMap(List::getFirst, row -> row, (first, _) -> first));
  }

  private static void assertRowPrinted(List<String> expectedRow, String output) {
    String method = expectedRow.getFirst();
    List<String> actualRow = parseRows(output).get(method);
    assertNotNull(actualRow, "No row for %s in\n%s".formatted(method, output));
    for (int column = 0; column < expectedRow.size(); column++) {
      String expected = expectedRow.get(column);
      String actual = actualRow.get(column);
      String message = "Column %d of %s in\n%s".formatted(column + 1, method, output);
      if (PLATFORM_DEPENDENT_METHODS.contains(method) && expected.matches("\\d+\\.\\d+")) {
        double ratio = Double.parseDouble(actual) / Double.parseDouble(expected);
        assertEquals(1, ratio, PLATFORM_DEPENDENT_TOLERANCE, message);
      } else {
        assertEquals(expected, actual, message);
      }
    }
  }
}
