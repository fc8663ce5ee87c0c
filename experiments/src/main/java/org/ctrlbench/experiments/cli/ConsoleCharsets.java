package org.ctrlbench.experiments.cli;

import java.io.Console;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Optional;

/// Selects the charset of standard output and standard error: the code page for a Windows console,
/// and UTF-8 for redirected streams and on all other systems.
final class ConsoleCharsets {
  private ConsoleCharsets() {}

  /// Returns the charset for a standard stream whose JDK default is `streamCharset`.
  static Charset selectCharset(Charset streamCharset) {
    if (!System.getProperty("os.name").startsWith("Windows")) {
      return StandardCharsets.UTF_8;
    }
    return selectWindowsCharset(
        streamCharset,
        Charset.forName(System.getProperty("native.encoding"), StandardCharsets.UTF_8),
        Optional.ofNullable(System.console()).filter(Console::isTerminal).map(Console::charset));
  }

  /// The JDK gives a stream the console code page if it is attached to a console, and otherwise
  /// `nativeCharset`. Where the two are equal, only `consoleCharset` distinguishes the cases.
  ///
  /// @param consoleCharset present if standard input and standard output are both a terminal
  static Charset selectWindowsCharset(
      Charset streamCharset, Charset nativeCharset, Optional<Charset> consoleCharset) {
    boolean isConsole =
        !streamCharset.equals(nativeCharset) || consoleCharset.equals(Optional.of(streamCharset));
    return isConsole ? streamCharset : StandardCharsets.UTF_8;
  }
}
