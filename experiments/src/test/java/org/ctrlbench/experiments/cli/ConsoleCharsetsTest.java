package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.charset.Charset;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ConsoleCharsetsTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "interactive console, IBM850, windows-1252, IBM850, IBM850",
    "console with redirected stdin, IBM850, windows-1252, , IBM850",
    "redirected stdout, windows-1252, windows-1252, , UTF-8",
    "redirected stderr of an interactive console, windows-1252, windows-1252, IBM850, UTF-8",
    "console with the ANSI code page, windows-31j, windows-31j, windows-31j, windows-31j"
  })
  void selectsCodePageOnlyForWindowsConsole(
      String description,
      Charset streamCharset,
      Charset nativeCharset,
      @Nullable Charset consoleCharset,
      Charset expected) {
    assertEquals(
        expected,
        ConsoleCharsets.selectWindowsCharset(
            streamCharset, nativeCharset, Optional.ofNullable(consoleCharset)),
        description);
  }
}
