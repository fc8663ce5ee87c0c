package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.experiments.cli.Ctrl;
import org.ctrlbench.experiments.table.TextEscaper;
import org.ctrlbench.models.Json;
import tools.jackson.databind.JsonNode;

/// Runs `ctrl` in this JVM, and holds the result.
///
/// Every method takes a command line, which is split at spaces, and further arguments, which are
/// not split and are converted with `toString`.
///
/// @param error the input error; present if `exitCode` is 2, unless there were no arguments
public record CliRunner(
    int exitCode, String stdout, String stderr, Optional<BadInputException> error) {

  public static CliRunner runCommand(String commandLine, Object... arguments) {
    var stdout = new StringWriter();
    var stderr = new StringWriter();
    var error = new AtomicReference<BadInputException>();
    int exitCode =
        Ctrl.runCommand(
            new PrintWriter(stdout),
            new PrintWriter(stderr),
            error::set,
            splitArguments(commandLine, arguments).toArray(String[]::new));
    return new CliRunner(
        exitCode, stdout.toString(), stderr.toString(), Optional.ofNullable(error.get()));
  }

  /// Adds `--json`, asserts the exit status 0, and returns the parsed output.
  public static JsonNode runForJson(String commandLine, Object... arguments) {
    return runForJson(0, commandLine, arguments);
  }

  /// Adds `--json`, asserts the exit status, and returns the parsed output.
  public static JsonNode runForJson(int expectedExitCode, String commandLine, Object... arguments) {
    CliRunner result = runCommand(commandLine.replaceFirst("^\\S+", "$0 --json"), arguments);
    assertEquals(expectedExitCode, result.exitCode, result.stderr);
    return Json.parse(result.stdout);
  }

  /// Asserts that the command is rejected with `expectedCode`, and returns the error.
  public static BadInputException runForError(
      ErrorCode expectedCode, String commandLine, Object... arguments) {
    return runCommand(commandLine, arguments).assertError(expectedCode);
  }

  /// Returns a builder that runs the command in a new JVM. Its locale has a decimal comma, which
  /// exposes locale-dependent formatting.
  public static ProcessBuilder createProcessBuilder(String commandLine, Object... arguments) {
    var command =
        new ArrayList<>(
            List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED",
                "-Djava.awt.headless=true",
                "-Duser.language=de",
                "-cp",
                System.getProperty("java.class.path"),
                Ctrl.class.getName()));
    command.addAll(splitArguments(commandLine, arguments));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
  }

  /// Asserts the exit status 2, the error code, and that standard error has the error's message.
  public BadInputException assertError(ErrorCode expectedCode) {
    assertEquals(2, exitCode, stderr);
    BadInputException actual = error.orElseThrow();
    assertEquals(expectedCode, actual.getCode(), stderr);
    assertTrue(stderr.contains(TextEscaper.escapeTerminal(actual.getDetail().message())), stderr);
    return actual;
  }

  private static List<String> splitArguments(String commandLine, Object... arguments) {
    return Stream.concat(
            Stream.of(commandLine.split(" ")), Stream.of(arguments).map(Object::toString))
        .toList();
  }
}
