package org.ctrlbench.models.store;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.zip.CRC32;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Checkpoint;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.Request;
import tools.jackson.databind.JsonNode;

/// A checkpoint in a file beside the model that a run will write.
///
/// The file name holds a digest of the task, the request and the content of any model that the
/// settings name, so a run never resumes or overwrites the checkpoint of a different run. The file
/// holds a digest of the code, so a different build rejects it.
///
/// | bytes | content |
/// |---|---|
/// | 8 | CRC-32 of the remaining bytes |
/// | 8 | `CODE_DIGEST_MARKER` |
/// | 20 | the code digest, in ASCII |
/// | 8 | the training time so far, in seconds |
/// | remainder | the method's state |
///
/// Release 0.1.0 wrote no marker and no code digest. Its files are still resumed.
public final class CheckpointFile implements Checkpoint {
  /// These bits are a NaN, so they differ from the training time that release 0.1.0 wrote here.
  private static final long CODE_DIGEST_MARKER = -1L;

  private static final int CODE_DIGEST_BYTES = 20;
  private static final int HEADER_BYTES = 2 * Long.BYTES + CODE_DIGEST_BYTES + Double.BYTES;
  private static final long MAX_FILE_BYTES = 1L << 30;

  private final Path path;
  private final Supplier<String> codeDigestSupplier;
  private double previousSeconds;
  private long startNanos;

  /// Locates the checkpoint of `request`, without reading or writing it.
  ///
  /// @param settings the resolved settings, from [org.ctrlbench.models.run.Trial#settings]
  public CheckpointFile(Path modelFile, Task task, Request request, JsonNode settings) {
    this(getCheckpointPath(modelFile, task, request, settings), () -> digestCode(request.method()));
  }

  /// The code digest reads the class path, so it is computed only if the method uses checkpoints.
  CheckpointFile(Path path, Supplier<String> codeDigestSupplier) {
    this.path = path;
    this.codeDigestSupplier = codeDigestSupplier;
  }

  /// Returns the path of the file, which need not exist.
  public Path getPath() {
    return path;
  }

  @Override
  public <T> Optional<T> loadState(Function<byte[], T> reader) {
    startNanos = System.nanoTime();
    if (!Files.exists(path)) {
      return Optional.empty();
    }
    try {
      ByteBuffer buffer = readVerifiedBytes();
      boolean isFromOtherBuild =
          readCodeDigest(buffer)
              .filter(digest -> !digest.equals(codeDigestSupplier.get()))
              .isPresent();
      if (!isFromOtherBuild) {
        previousSeconds = buffer.getDouble();
        byte[] state = new byte[buffer.remaining()];
        buffer.get(state);
        return Optional.of(reader.apply(state));
      }
    } catch (IOException | RuntimeException e) {
      throw createError(StoreError.CORRUPT_CHECKPOINT).withCause(e);
    }
    throw createError(StoreError.CHECKPOINT_FROM_OTHER_BUILD);
  }

  @Override
  public void saveState(Supplier<byte[]> state) {
    byte[] content = state.get();
    ByteBuffer buffer =
        ByteBuffer.allocate(HEADER_BYTES + content.length)
            .putLong(0)
            .putLong(CODE_DIGEST_MARKER)
            .put(codeDigestSupplier.get().getBytes(StandardCharsets.US_ASCII), 0, CODE_DIGEST_BYTES)
            .putDouble(previousSeconds + (System.nanoTime() - startNanos) / 1e9)
            .put(content);
    AtomicFile.writeFile(path, buffer.putLong(0, computeChecksum(buffer.array())).array());
  }

  @Override
  public double getPreviousSeconds() {
    return previousSeconds;
  }

  /// Deletes the file. Call this after the run has ended and its model has been saved.
  public void discard() {
    try {
      Files.deleteIfExists(path);
    } catch (IOException e) {
      throw createError(StoreError.DELETE_FAILED, e);
    }
  }

  private static Path getCheckpointPath(
      Path modelFile, Task task, Request request, JsonNode settings) {
    var identity =
        new ArrayList<Object>(
            List.of(
                task.source().text(),
                request.method(),
                settings,
                request.actual(),
                request.seed()));
    request.initialState().ifPresent(identity::add);
    if (!request.scenario().isEmpty() || !request.budget().isUnlimited()) {
      identity.addAll(List.of(request.scenario(), request.budget()));
    }
    Digests.findReferencedModels(settings).map(Digests::digestModel).forEach(identity::add);
    UUID digest =
        UUID.nameUUIDFromBytes(Json.formatIndented(identity).getBytes(StandardCharsets.UTF_8));
    return modelFile.resolveSibling(
        "%s.%s.checkpoint".formatted(modelFile.getFileName(), digest.toString().substring(0, 8)));
  }

  /// The jar of a method that is not a registered service cannot be found from its name.
  private static String digestCode(String methodName) {
    boolean isRegistered =
        Methods.listNames().stream().anyMatch(methodName.strip()::equalsIgnoreCase);
    return CodeFingerprint.digestMethodCode(isRegistered ? List.of(methodName) : List.of());
  }

  /// Returns the file's bytes, positioned after the checksum.
  private ByteBuffer readVerifiedBytes() throws IOException {
    if (Files.size(path) > MAX_FILE_BYTES) {
      throw new IOException("the file exceeds %d bytes".formatted(MAX_FILE_BYTES));
    }
    ByteBuffer buffer = ByteBuffer.wrap(Files.readAllBytes(path));
    if (buffer.getLong() != computeChecksum(buffer.array())) {
      throw new IOException("wrong checksum");
    }
    return buffer;
  }

  /// Consumes the marker and the code digest, if the file has them.
  private static Optional<String> readCodeDigest(ByteBuffer buffer) {
    if (buffer.getLong(buffer.position()) != CODE_DIGEST_MARKER) {
      return Optional.empty();
    }
    byte[] digest = new byte[CODE_DIGEST_BYTES];
    buffer.position(buffer.position() + Long.BYTES).get(digest);
    return Optional.of(new String(digest, StandardCharsets.US_ASCII));
  }

  private BadInputException createError(StoreError code, Object... values) {
    return new BadInputException(code, values).withLocation(ErrorLocation.ofFile(path));
  }

  private static long computeChecksum(byte[] bytes) {
    var checksum = new CRC32();
    checksum.update(bytes, Long.BYTES, bytes.length - Long.BYTES);
    return checksum.getValue();
  }
}
