package org.ctrlbench.models.store;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.List;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.RunRecord;
import tools.jackson.databind.JsonNode;

/// Reads and writes a model as one self-contained zip file: a JSON manifest, the task file, and any
/// network members. Loading executes no code from the file and uses no Java deserialization.
public final class ModelFile {
  public static final String EXTENSION = ".ctrl";

  /// Version 2 adds scenarios to the record, and output-feedback laws. Version 1 is a subset.
  public static final int FORMAT_VERSION = 2;

  private static final String MANIFEST_ENTRY = "manifest.json";
  private static final String TASK_ENTRY = "task.toml";
  private static final int MAX_UNPACKED_BYTES = 256 << 20;

  private record Manifest(int formatVersion, RunRecord record, JsonNode policy) {}

  private ModelFile() {}

  /// Writes `model` atomically, and replaces any existing `file`.
  public static void save(Model model, Path file) {
    AtomicFile.writeFile(file, toBytes(model));
  }

  /// Returns the content of the file of `model`.
  ///
  /// @throws BadInputException if the policy has a law or a critic that cannot be stored
  public static byte[] toBytes(Model model) {
    var entries = new ArchiveEntries();
    JsonNode policy = PolicyFormat.writePolicy(model.policy(), entries);
    String manifest = Json.formatIndented(new Manifest(FORMAT_VERSION, model.record(), policy));
    entries.put(MANIFEST_ENTRY, manifest.getBytes(StandardCharsets.UTF_8));
    entries.put(TASK_ENTRY, model.task().source().text().getBytes(StandardCharsets.UTF_8));
    var bytes = new ByteArrayOutputStream();
    try (var zip = new ZipOutputStream(bytes)) {
      for (String name : entries.listNames()) {
        var entry = new ZipEntry(name);
        // A fixed timestamp gives equal models equal bytes.
        entry.setTimeLocal(LocalDateTime.of(2000, 1, 1, 0, 0));
        zip.putNextEntry(entry);
        zip.write(entries.get(name));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  /// Reads a model file, or a pretrained model by its name.
  ///
  /// @throws BadInputException if the file is missing, corrupt, or of a later format version
  public static Model load(Path nameOrFile) {
    Path file = PretrainedModels.resolveModel(nameOrFile);
    ErrorLocation location = ErrorLocation.ofFile(file);
    if (!Files.isRegularFile(file)) {
      List<String> names = PretrainedModels.listNames();
      String hint =
          names.isEmpty()
              ? ""
              : " The pretrained models are %s.".formatted(String.join(", ", names));
      throw new BadInputException(StoreError.MODEL_NOT_FOUND, hint).withLocation(location);
    }
    try {
      return readModel(readEntries(file));
    } catch (ZipException e) {
      throw new BadInputException(StoreError.NOT_A_MODEL_ARCHIVE, e).withLocation(location);
    } catch (BadInputException e) {
      throw e.withLocations(
          List.of(location, ErrorLocation.ofContext("cannot be used as a model")));
    } catch (IOException | RuntimeException e) {
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new BadInputException(StoreError.CORRUPT_MODEL, reason)
          .withLocation(location)
          .withCause(e);
    }
  }

  /// Returns whether `file` is a zip with the entries of a model, of any format version.
  public static boolean isModelFile(Path file) {
    try (var zip = new ZipFile(file.toFile())) {
      return zip.getEntry(MANIFEST_ENTRY) != null && zip.getEntry(TASK_ENTRY) != null;
    } catch (IOException _) {
      return false;
    }
  }

  private static Model readModel(ArchiveEntries entries) {
    JsonNode tree = Json.MAPPER.readTree(entries.get(MANIFEST_ENTRY));
    int version = tree.required("format_version").asInt();
    if (version > FORMAT_VERSION) {
      throw new BadInputException(CommonError.UNSUPPORTED_FORMAT_VERSION, version, FORMAT_VERSION);
    }
    Manifest manifest = Json.MAPPER.readerFor(Manifest.class).readValue(tree);
    String text = new String(entries.get(TASK_ENTRY), StandardCharsets.UTF_8);
    Task task = Tasks.parseTask(manifest.record().task(), text);
    return new Model(
        task, PolicyFormat.readPolicy(manifest.policy(), entries, task), manifest.record());
  }

  private static ArchiveEntries readEntries(Path file) throws IOException {
    var entries = new ArchiveEntries();
    int remainingBytes = MAX_UNPACKED_BYTES;
    try (var zip = new ZipFile(file.toFile())) {
      for (ZipEntry entry : Collections.list(zip.entries())) {
        if (entry.getSize() > remainingBytes) {
          throw new BadInputException(StoreError.MODEL_TOO_LARGE, MAX_UNPACKED_BYTES >> 20);
        }
        try (InputStream stream = zip.getInputStream(entry)) {
          byte[] content = stream.readNBytes((int) entry.getSize());
          var checksum = new CRC32();
          checksum.update(content);
          if (checksum.getValue() != entry.getCrc()) {
            throw new ZipException("wrong checksum in " + entry.getName());
          }
          remainingBytes -= content.length;
          entries.put(entry.getName(), content);
        }
      }
    }
    return entries;
  }
}
