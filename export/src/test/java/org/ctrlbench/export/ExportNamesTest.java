package org.ctrlbench.export;

import static org.ctrlbench.export.ExportTestModels.createNetworkModel;
import static org.ctrlbench.export.ExportTestModels.trainLqr;
import static org.ctrlbench.export.SourceExporter.exportController;
import static org.ctrlbench.export.SourceExporter.exportTask;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.export.SourceExporter.TargetLanguage;
import org.ctrlbench.export.emit.EmitError;
import org.ctrlbench.models.run.Model;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The name prefix of exported code.
class ExportNamesTest {
  private static final Model STATELESS = trainLqr("edge-cases");

  @TempDir Path directory;

  @Test
  void linksControllersNetworksAndTasks() throws Exception {
    Model stepping = trainLqr("limited-integrators");
    TargetLanguage language = TargetLanguage.C;
    List<String> sources =
        List.of(
            exportController(STATELESS, language, "unit"),
            exportController(createNetworkModel(STATELESS, 1, true), language, "unit", "pitch"),
            exportController(createNetworkModel(stepping, 3, false), language, "unit", "roll"),
            exportTask(STATELESS.task(), Map.of(), language, "unit", "arm"),
            exportTask(stepping.task(), Map.of(), language, "unit", "tanks"));
    String mainSource =
        """
        #include <stdio.h>
        int control_self_check(void), pitch_self_check(void), roll_self_check(void);
        int arm_self_check(void), tanks_self_check(void);
        extern const double arm_u_limit[2][2];
        int main(void) {
          printf("%d %d %d %d %d %g", control_self_check(), pitch_self_check(), roll_self_check(),
                 arm_self_check(), tanks_self_check(), arm_u_limit[0][1]);
          return 0;
        }
        """;
    assertEquals(
        List.of("0 0 0 0 0 4", "0 0 0 0 0 4"),
        new Toolchain(language, directory).runLinkedC(sources, mainSource));
  }

  @Test
  void renamesPythonFunction() throws Exception {
    Files.writeString(
        directory.resolve("module.py"),
        exportController(STATELESS, TargetLanguage.PYTHON, "module", "pitch"));
    String script =
        "import module as m; print(m.self_check(), len(m.pitch([0, 0, 0])), hasattr(m, 'control'))";
    assertEquals(
        "0 2 False",
        new Toolchain(TargetLanguage.PYTHON, directory).runPythonScript(script).strip());
  }

  @ParameterizedTest
  @CsvSource({
    "C, my-control, INVALID_PREFIX",
    "C, '', INVALID_PREFIX",
    "PYTHON, 2nd, INVALID_PREFIX",
    "MATLAB, _hidden, INVALID_PREFIX",
    "C, a_prefix_of_more_than_thirty_six_characters, INVALID_PREFIX",
    "C, double, RESERVED_PREFIX",
    "C, tanhf, RESERVED_PREFIX",
    "C, main, RESERVED_PREFIX",
    "C, u, RESERVED_PREFIX",
    "PYTHON, lambda, RESERVED_PREFIX",
    "PYTHON, np, RESERVED_PREFIX",
    "MATLAB, self_check, RESERVED_PREFIX"
  })
  void rejectsUnusablePrefix(TargetLanguage language, String prefix, EmitError expectedCode) {
    BadInputException error =
        assertThrows(
            BadInputException.class, () -> exportController(STATELESS, language, "unit", prefix));
    assertEquals(expectedCode, error.getCode());
  }
}
