package org.ctrlbench.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.export.SourceExporter.TargetLanguage;

/// Runs exported code with the C compiler, Python or GNU Octave. A test skips if that is missing.
record Toolchain(TargetLanguage language, Path directory) {
  static final String FILE_STEM = "exported";

  private static final String COMPILE_COMMAND = "cc -std=c99 -pedantic -Wall -Wextra -Werror ";

  /// Asserts that the self-check passes, runs `statements` once for each row, and returns the
  /// numbers that they print.
  ///
  /// @param statements they read the row from `a`, call the file's functions through `m`, and print
  ///   with `print_values`
  double[] runStatements(String source, String statements, List<double[]> rows) throws Exception {
    Files.writeString(directory.resolve(FILE_STEM + language.getFileExtension()), source);
    Files.write(directory.resolve("rows.txt"), rows.stream().map(Toolchain::formatRow).toList());
    String output =
        switch (language) {
          case C -> runC(statements, rows.getFirst().length);
          case PYTHON -> runPython(statements);
          case MATLAB -> runOctave(statements);
        };
    double[] numbers =
        output
            .lines()
            .map(line -> line.replace("nan", "NaN").replaceAll("[iI]nf", "Infinity"))
            .mapToDouble(Double::parseDouble)
            .toArray();
    assertEquals(0, numbers[0], "failures in the self-check");
    return Arrays.copyOfRange(numbers, 1, numbers.length);
  }

  /// Compiles each of `sources` separately and links them with `mainSource`, then does the same in
  /// one translation unit. Returns the output of both programs.
  List<String> runLinkedC(List<String> sources, String mainSource) throws Exception {
    assumeTrue(canRun("cc", "--version"), "no C compiler");
    var fileNames = new StringJoiner(" ");
    for (int k = 0; k < sources.size(); k++) {
      fileNames.add("unit" + k + ".c");
      Files.writeString(directory.resolve("unit" + k + ".c"), sources.get(k));
    }
    Files.writeString(directory.resolve("main.c"), mainSource);
    Files.writeString(directory.resolve("all.c"), String.join("", sources) + mainSource);
    runCommand((COMPILE_COMMAND + fileNames + " main.c -o linked -lm").split(" ", -1));
    runCommand((COMPILE_COMMAND + "all.c -o joined -lm").split(" ", -1));
    return List.of(
        runCommand(directory.resolve("linked").toString()),
        runCommand(directory.resolve("joined").toString()));
  }

  /// Builds a program from the compiler `arguments`, which name files in the directory, and returns
  /// its output.
  String compileAndRunC(String arguments) throws Exception {
    assumeTrue(canRun("cc", "--version"), "no C compiler");
    runCommand((COMPILE_COMMAND + arguments + " -o program -lm").split(" ", -1));
    return runCommand(directory.resolve("program").toString());
  }

  /// Asserts that C `source` declares no `double` and promotes no value to one.
  void compileWithoutDoubles(String source) throws Exception {
    assumeTrue(canRun("cc", "--version"), "no C compiler");
    assertFalse(source.replaceAll("//.*", "").contains("double"));
    Files.writeString(directory.resolve("single.c"), source);
    runCommand(
        (COMPILE_COMMAND + "-Wdouble-promotion -Wfloat-conversion -fsyntax-only single.c")
            .split(" ", -1));
  }

  String runPythonScript(String script) throws Exception {
    Optional<String> python =
        Stream.of("python3", "/usr/bin/python3")
            .filter(executable -> canRun(executable, "-c", "import numpy"))
            .findFirst();
    assumeTrue(python.isPresent(), "no Python with NumPy");
    return runCommand(python.orElseThrow(), "-c", script);
  }

  private String runC(String statements, int columnCount) throws Exception {
    assumeTrue(canRun("cc", "--version"), "no C compiler");
    Files.writeString(
        directory.resolve("main.c"),
        """
        #include <stdio.h>
        #include "exported.c"
        static void print_values(const double *v, int n) {
          while (n--) { if (isnan(*v)) puts("nan"); else printf("%%.17g\\n", *v); v++; }
        }
        int main(void) {
          double a[%1$d], u[64];
          FILE *in = fopen("rows.txt", "r");
          printf("%%d\\n", control_self_check());
          for (;;) {
            for (int i = 0; i < %1$d; i++) if (fscanf(in, "%%lf", a + i) != 1) return 0;
            %2$s
          }
        }
        """
            .formatted(columnCount, statements));
    runCommand((COMPILE_COMMAND + "-c exported.c").split(" ", -1));
    runCommand((COMPILE_COMMAND + "-O1 main.c -o main -lm").split(" ", -1));
    return runCommand(directory.resolve("main").toString());
  }

  private String runPython(String statements) throws Exception {
    String script =
        """
        import numpy as np, exported as m
        np.seterr(all="raise")
        def print_values(*values):
            for value in values: print(*map(float, np.ravel(value)), sep="\\n")
        print(m.self_check())
        for a in np.loadtxt("rows.txt", ndmin=2): %s
        """
            .formatted(statements);
    return runPythonScript(script);
  }

  private String runOctave(String statements) throws Exception {
    assumeTrue(canRun("octave-cli", "--version"), "no GNU Octave");
    String script =
        """
        print_values = @(v) printf('%%.17g\\n', v.');
        m = exported();
        if isstruct(m), print_values(m.self_check()); else, print_values(m); end
        for a = load('rows.txt').', %s end
        """
            .formatted(statements);
    return runCommand("octave-cli", "--norc", "--no-history", "--eval", script);
  }

  private String runCommand(String... command) throws Exception {
    Path stderrFile = directory.resolve("errors.txt");
    Process process =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectError(stderrFile.toFile())
            .start();
    String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertEquals(0, process.waitFor(), Files.readString(stderrFile));
    return output;
  }

  private static boolean canRun(String... command) {
    try {
      var builder = new ProcessBuilder(command).redirectErrorStream(true);
      return builder.redirectOutput(ProcessBuilder.Redirect.DISCARD).start().waitFor() == 0;
    } catch (IOException | InterruptedException _) {
      return false;
    }
  }

  private static String formatRow(double[] row) {
    return Arrays.stream(row)
        .mapToObj(value -> Double.toString(value).replace("Infinity", "Inf"))
        .collect(Collectors.joining(" "));
  }
}
