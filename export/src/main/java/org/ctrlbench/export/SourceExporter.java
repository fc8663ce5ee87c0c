package org.ctrlbench.export;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.zip.CRC32;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.export.emit.CEmitter;
import org.ctrlbench.export.emit.CodeEmitter;
import org.ctrlbench.export.emit.MatlabEmitter;
import org.ctrlbench.export.emit.PythonEmitter;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.run.Model;

/// Exports a controller or a task as one source file that does not depend on CtrlBench.
public final class SourceExporter {
  /// The name of a controller's function, and in C the start of every other name.
  public static final String DEFAULT_PREFIX = CodeEmitter.DEFAULT_PREFIX;

  private static final int MAX_FILE_BYTES = 64 << 20;

  /// Files of earlier releases are recognized by this text, so it must not change.
  private static final String CHECKSUM_LABEL = "Checksum of the lines above, as exported: ";

  /// The supported languages. A new one needs a constant here, and a [CodeEmitter].
  public enum TargetLanguage {
    C(".c"),
    PYTHON(".py"),
    MATLAB(".m");

    private final String fileExtension;

    TargetLanguage(String fileExtension) {
      this.fileExtension = fileExtension;
    }

    public String getFileExtension() {
      return fileExtension;
    }

    private CodeEmitter createEmitter(String fileStem, String namePrefix) {
      return switch (this) {
        case C -> new CEmitter(namePrefix);
        case PYTHON -> new PythonEmitter(namePrefix);
        case MATLAB -> new MatlabEmitter(fileStem, namePrefix);
      };
    }
  }

  private SourceExporter() {}

  /// Returns the source of a model's controller.
  ///
  /// @param fileStem the file name without its extension, which names a MATLAB function
  public static String exportController(Model model, TargetLanguage language, String fileStem) {
    return exportController(model, language, fileStem, DEFAULT_PREFIX);
  }

  /// Returns the same with `namePrefix` in place of [#DEFAULT_PREFIX].
  ///
  /// @throws BadInputException if `namePrefix` is not an identifier, or is reserved in `language`
  public static String exportController(
      Model model, TargetLanguage language, String fileStem, String namePrefix) {
    return emitWithChecksum(
        language.createEmitter(fileStem, namePrefix), buildControllerProgram(model));
  }

  /// Returns a model's controller as C in single precision.
  ///
  /// @throws BadInputException if `namePrefix` is invalid, or a constant overflows a `float`
  public static String exportSinglePrecisionController(Model model, String namePrefix) {
    return emitWithChecksum(new CEmitter(namePrefix, true), buildControllerProgram(model));
  }

  /// Returns a task's f, g and cost as C in single precision.
  public static String exportSinglePrecisionTask(
      Task task, Map<String, Double> parameters, String namePrefix) {
    return emitWithChecksum(
        new CEmitter(namePrefix, true), new TaskProgramBuilder(task, parameters).buildProgram());
  }

  /// Returns the source of a task's f, g and cost.
  ///
  /// @param parameters the values that differ from the nominal ones
  /// @param fileStem the file name without its extension, which names a MATLAB function
  public static String exportTask(
      Task task, Map<String, Double> parameters, TargetLanguage language, String fileStem) {
    return exportTask(task, parameters, language, fileStem, DEFAULT_PREFIX);
  }

  /// Returns the same with `namePrefix` in place of [#DEFAULT_PREFIX].
  ///
  /// @throws BadInputException if `namePrefix` is not an identifier, or is reserved in `language`
  public static String exportTask(
      Task task,
      Map<String, Double> parameters,
      TargetLanguage language,
      String fileStem,
      String namePrefix) {
    return emitWithChecksum(
        language.createEmitter(fileStem, namePrefix),
        new TaskProgramBuilder(task, parameters).buildProgram());
  }

  /// Returns whether the last line of `file` has the checksum of the lines before it. Such a file
  /// can be replaced without losing an edit.
  public static boolean isUnmodifiedExport(Path file) {
    try (InputStream input = Files.newInputStream(file)) {
      String text = new String(input.readNBytes(MAX_FILE_BYTES), StandardCharsets.UTF_8);
      int lastLineIndex = text.lastIndexOf('\n', text.length() - 2) + 1;
      return text.endsWith(formatChecksum(text.substring(0, lastLineIndex)) + "\n");
    } catch (IOException e) {
      throw new BadInputException(CommonError.FILE_UNREADABLE, e)
          .withLocation(ErrorLocation.ofFile(file));
    }
  }

  private static Program buildControllerProgram(Model model) {
    return model.policy().law() instanceof OutputFeedbackLaw law
        ? new OutputFeedbackProgramBuilder(model, law).buildProgram()
        : new ControllerProgramBuilder(model).buildProgram();
  }

  private static String emitWithChecksum(CodeEmitter emitter, Program program) {
    String source = emitter.emitFile(program) + "\n";
    return source + emitter.emitComment(formatChecksum(source));
  }

  private static String formatChecksum(String text) {
    var crc = new CRC32();
    crc.update(text.getBytes(StandardCharsets.UTF_8));
    return CHECKSUM_LABEL + Long.toHexString(crc.getValue());
  }
}
