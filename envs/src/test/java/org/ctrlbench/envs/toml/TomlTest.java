package org.ctrlbench.envs.toml;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorLocation.FileLocation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TomlTest {
  @Test
  void rejectsMissingOversizedAndMisencodedFiles(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("task.toml");
    Executable load = () -> TomlSource.readFile(file).parseDocument();
    assertFileError(CommonError.FILE_NOT_FOUND, file, load);
    Files.writeString(file, "#".repeat(1_000_001));
    assertFileError(TomlError.FILE_TOO_LARGE, file, load);
    Files.writeString(file, "a = \"\u00b0\"", StandardCharsets.ISO_8859_1);
    assertFileError(TomlError.NOT_UTF8, file, load);
    Files.writeString(file, "a = 1", StandardCharsets.UTF_16LE);
    assertFileError(TomlError.NOT_UTF8, file, load);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "My spring | starts with #",
        "a = 2,5 | decimal separator",
        "a = .5 | 0.5",
        "a = [1 0; 0 1] | commas",
        "a = \u201cx\u201d | straight quotes",
        "a = x * 2 | in quotes"
      })
  void selectsHintForCommonSyntaxError(String line, String expectedHint) {
    var error = assertThrows(BadInputException.class, () -> parseText("\n" + line + "\n"));
    assertEquals(TomlError.SYNTAX_ERROR, error.getCode());
    assertEquals(line, error.getField("lineText"));
    assertTrue(error.getField("hint").toString().contains(expectedHint), error.getMessage());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "a=   | [    | 35",
        "a=   | {b=  | 99",
        "a=   | [{b= | 67",
        "a=   | [}   | 67",
        "a    | .b   | 64",
        "[a   | .b   | 65",
        "a    | .\"b\" | 126"
      })
  void rejectsDeepNestingAtFirstExcessLevel(String prefix, String level, int expectedColumn) {
    String text = "z = 1\n" + prefix + level.repeat(20_000);
    var error = assertThrows(BadInputException.class, () -> parseText(text));
    assertEquals(TomlError.NESTED_TOO_DEEPLY, error.getCode());
    assertEquals(32, error.getField("maxDepth"));
    assertEquals(
        new FileLocation("test.toml", 2, expectedColumn), error.findFileLocation().orElseThrow());
  }

  @Test
  void ignoresBracketsInStringsAndComments() {
    String text =
        String.join(
                "\n",
                "# @",
                "a = \"\\\"@\"",
                "b = ['\\', '@']",
                "c = [\"\"\"\n\"\"@\"\"\"\", \"@\"]",
                "d = ['''\n@''''', '@']",
                "e = [" + "1.5, ".repeat(100) + "]",
                "f = " + "[".repeat(32) + "]".repeat(32))
            .replace("@", "[{a.".repeat(50));
    assertEquals(6, parseText(text).getEntries().size());
  }

  @ParameterizedTest
  @CsvSource({
    "0.0428571, 5e-8",
    "-2.50, 5e-3",
    "0.0000, 5e-5",
    "1.234e+03, 0.5",
    "123_457, 0.5",
    "1.5, 0",
    "0.25, 0",
    "100, 0",
    "1e-3, 0",
    "0.000e+00, 0",
    "0x10, 0",
    "inf, 0",
    "\"1.2345\", 0"
  })
  void derivesRoundingErrorFromPrintedDigits(String literal, double expected) {
    TomlNode root = parseText("a = @\nb = [1.234567, # 9.99\n  @]".replace("@", literal));
    assertEquals(expected, root.getChild("a", "").getRoundingError());
    assertEquals(expected, root.getChild("b", "").getItems().getLast().getRoundingError());
  }

  @Test
  void rejectsKeyRepeatedInDifferentCase() {
    var error =
        assertThrows(BadInputException.class, () -> parseText("q = 1\nQ = 2").findChild("Q"));
    assertEquals(TomlError.DUPLICATE_KEY, error.getCode());
    assertEquals(2, error.findFileLocation().orElseThrow().line());
  }

  @Test
  void rejectsLaterFormatVersion() {
    TomlNode root = parseText("format_version = 2");
    root.requireFormatVersion(2);
    var error = assertThrows(BadInputException.class, () -> root.requireFormatVersion(1));
    assertEquals(CommonError.UNSUPPORTED_FORMAT_VERSION, error.getCode());
    assertEquals(2L, error.getField("version"));
  }

  @Test
  void locatesExpressionErrorUnderRandomLayout() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 200; trial++) {
      String lineEnding = random.nextBoolean() ? "\n" : "\r\n";
      int commentCount = random.nextInt(5);
      boolean isList = random.nextBoolean();
      String expression = "x + ".repeat(random.nextInt(4)) + "bad";
      String line =
          " ".repeat(random.nextInt(3))
              + "bad ="
              + " ".repeat(random.nextInt(3))
              + (isList ? "[1, \"" + expression + "\"]" : "'" + expression + "'");
      // The comments and the key repeat the expression's text.
      String text = ("# " + expression + lineEnding).repeat(commentCount) + line + lineEnding;
      TomlNode node = parseText(text).getChild("bad", "").getItemsOrSelf().getLast();
      var error = assertThrows(BadInputException.class, () -> node.parseExpression(List.of("x")));
      assertEquals(
          new FileLocation("test.toml", commentCount + 1, line.lastIndexOf("bad") + 1),
          error.findFileLocation().orElseThrow(),
          text);
    }
  }

  @Test
  void traversesOrRejectsRandomTokens() {
    var random = new SplittableRandom(2);
    String[] tokens =
        "a|b|a = |b = |1|1.5|\"|\"s\"|'|[|]|[a]|[[b]]|{|}|,|.|#|\n|\n|\\u|\ud83d\ude00"
            .split("\\|", -1);
    int parsedCount = 0;
    for (int trial = 0; trial < 3000; trial++) {
      var text = new StringBuilder();
      random.ints(random.nextInt(1, 8), 0, tokens.length).forEach(k -> text.append(tokens[k]));
      try {
        assertLocated(parseText(text.toString()));
        parsedCount++;
      } catch (BadInputException error) {
        assertEquals("test.toml", error.findFileLocation().orElseThrow().file(), text.toString());
      }
    }
    assertTrue(parsedCount > 100);
  }

  private static void assertLocated(TomlNode node) {
    assertEquals("test.toml", ((FileLocation) node.getLocations().getFirst()).file());
    if (node.isTable()) {
      node.getEntries().forEach(entry -> assertLocated(entry.node()));
    } else if (node.isList()) {
      node.getItems().forEach(TomlTest::assertLocated);
    }
  }

  private static void assertFileError(ErrorCode expected, Path file, Executable action) {
    var error = assertThrows(BadInputException.class, action);
    assertEquals(expected, error.getCode());
    assertEquals(List.of(new FileLocation(file.toString(), 0, 0)), error.getLocations());
  }

  private static TomlNode parseText(String text) {
    return new TomlSource("test.toml", text).parseDocument();
  }
}
