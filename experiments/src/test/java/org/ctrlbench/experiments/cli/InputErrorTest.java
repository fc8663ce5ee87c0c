package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.lqr.LqrError;
import org.ctrlbench.models.store.StoreError;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Invalid input gives the exit status 2, one line on standard error, and an error code.
class InputErrorTest {
  @TempDir Path directory;

  /// The last column is text that the user needs on standard error: the option, or a suggestion.
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "comapre sos; UNKNOWN_NAME; 'compare'",
        "train sos; INVALID_USAGE; --method",
        "train sos --metod ipa --method ipa; UNKNOWN_NAME; '--method'",
        "show pendlum; UNKNOWN_TASK; 'pendulum'",
        "show absent.toml; FILE_NOT_FOUND; absent.toml",
        "show sos --set iterations=3; OPTION_REQUIRES_METHOD; --set",
        "show sos --preset papr; UNKNOWN_NAME; --preset",
        "train sos --method ipaa; UNKNOWN_NAME; 'ipa'",
        "train sos --method ipa --actual mu=1; UNKNOWN_NAME; 'nu'",
        "train sos --method ipa --actual nu; INVALID_ASSIGNMENT; --actual",
        "train sos --method ipa --actual nu=1,nu=2; DUPLICATE_PARAMETER; 'nu'",
        "train sos --method ipa --actual nu=0,75; INVALID_NUMBER; '0,75'",
        "train sos --method ipa --set iteratons=3; UNKNOWN_NAME; 'iterations'",
        "train sos --method ipa --set iterations=-1; OUT_OF_RANGE; iterations",
        "train sos --method ipa --set log.points=9000; LOG_SETTING_WITHOUT_DATA; --data",
        "train sos --method ipa --preset papr; UNKNOWN_NAME; 'paper'",
        "train sos --method ipa --from 1,2,3; WRONG_STATE_LENGTH; --from",
        "train sos --method ipa --data a.csv --from 1,2; SIMULATION_OPTION_WITH_LOG; --from",
        "compare sos --methods lqr --set ipa.iterations=3; METHOD_NOT_SELECTED; ipa",
        "compare sos --threads 0; OUT_OF_RANGE; --threads",
        "compare sos --methods lqr --shard 3/2; INVALID_SHARD; --shard",
        "compare sos --methods lqr --program a --shard 1/2; SHARD_WITH_EXTERNAL_CONTROLLER; --shard",
        "eval absent.ctrl; MODEL_NOT_FOUND; absent.ctrl",
        "eval sos --program a --program b; MULTIPLE_CONTROLLERS; compare",
        "eval sos --program a --program a; INVALID_CONTROLLER_NAME; 'a'",
        "eval sos-cfvi --sample-time 0; INVALID_SAMPLE_TIME; --sample-time",
        "export sos-cfvi --to c --actual nu=2; ACTUAL_WITH_MODEL_EXPORT; --actual",
        "simulate sos --rate 0; INVALID_SAMPLE_RATE; --rate",
        "simulate sos --noise -1; INVALID_NOISE; --noise",
        "simulate sos --seconds 0; INVALID_LOG_DURATION; --seconds",
        "simulate sos --probe -1; INVALID_PROBE_FACTOR; --probe",
        "simulate sos --method ipa --hold; METHOD_WITH_EPISODE_OPTIONS; --hold",
        "simulate sos --method lqr; EMPTY_LOG; lqr",
        "reproduce reveiw; UNKNOWN_NAME; 'review'",
        "report absent; MANIFEST_UNREADABLE; absent"
      })
  void reportsCodeAndOffendingArgument(
      String commandLine, String expectedCode, String expectedText) {
    CliRunner result = CliRunner.runCommand(commandLine);
    assertEquals(2, result.exitCode(), result.stderr());
    assertEquals(expectedCode, result.error().orElseThrow().getCode().name(), result.stderr());
    assertEquals("", result.stdout());
    assertEquals(1, result.stderr().lines().count(), result.stderr());
    assertTrue(result.stderr().contains(expectedText), result.stderr());
  }

  @Test
  void printsErrorAsJsonAndStackTraceOnRequest() {
    CliRunner result = CliRunner.runCommand("show absent.toml --json --verbose");
    BadInputException error = result.assertError(CommonError.FILE_NOT_FOUND);
    assertEquals(
        Json.toTree(Map.of("error", String.valueOf(error.getMessage()))),
        Json.parse(result.stdout()));
    assertTrue(result.stderr().contains("\tat " + ShowCommand.class.getName()), result.stderr());
  }

  @Test
  void rejectsTruncatedModel() throws IOException {
    Path modelFile = directory.resolve("m.ctrl");
    CliRunner.runForJson("train sos --method lqr --out", modelFile);
    Files.write(modelFile, Arrays.copyOf(Files.readAllBytes(modelFile), 900));
    CliRunner.runForError(StoreError.NOT_A_MODEL_ARCHIVE, "eval", modelFile);
  }

  @Test
  void reportsUncontrollableModeWithFilePosition() throws IOException {
    Path taskFile =
        Files.writeString(
            directory.resolve("t.toml"),
            """
            states = { x.range = 1, y.range = 1 }
            inputs.u = {}
            dynamics = { x = "u", y = "2 * y" }
            cost = { Q = [1, 1], R = 1 }
            """);
    BadInputException error = CliRunner.runForError(LqrError.NOT_STABILIZABLE, "show", taskFile);
    assertEquals("2", error.getField("pole"));
    assertEquals(List.of("y"), error.getField("states"));
    assertEquals(
        Optional.of(ErrorLocation.ofPosition(taskFile.toString(), 3, 1)), error.findFileLocation());
    assertEquals(Optional.of("dynamics"), error.findKey());
  }
}
