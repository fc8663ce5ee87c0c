package org.ctrlbench.models.store;

import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.UUID;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.numerics.Internal;

/// Writes a file under a temporary name and renames it, so that a reader sees either the previous
/// content or all of the new content.
///
/// If the path is a symbolic link, the link stays and its target is written, even if that target
/// does not exist yet.
@Internal
public final class AtomicFile {
  /// Writes content to a destination.
  @FunctionalInterface
  public interface IoConsumer<T> {
    void accept(T destination) throws IOException;
  }

  private static final String TEMPORARY_NAME_PATTERN =
      "\\.\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}\\.tmp";

  /// The limit that Linux puts on a chain of symbolic links.
  private static final int MAX_LINK_DEPTH = 40;

  private AtomicFile() {}

  /// Writes `text` in UTF-8.
  public static void writeFile(Path file, String text) {
    writeFile(file, text.getBytes(StandardCharsets.UTF_8));
  }

  /// Writes `content`.
  public static void writeFile(Path file, byte[] content) {
    replaceFile(file, temporary -> Files.write(temporary, content));
  }

  /// Streams text in UTF-8, for content that does not fit in memory.
  public static void writeFile(Path file, IoConsumer<Writer> content) {
    replaceFile(
        file,
        temporary -> {
          try (Writer writer = Files.newBufferedWriter(temporary)) {
            content.accept(writer);
          }
        });
  }

  /// Deletes the temporary files of killed writers. No writer may be active in `directory`.
  public static void deleteTemporaryFiles(Path directory) {
    File[] temporaryFiles =
        directory
            .toAbsolutePath()
            .toFile()
            .listFiles((_, name) -> name.matches(TEMPORARY_NAME_PATTERN));
    for (File temporary : temporaryFiles == null ? new File[0] : temporaryFiles) {
      // A file that cannot be deleted is never read, so the result is ignored.
      temporary.delete();
    }
  }

  /// Creates the parent directory of `file` and checks that it is writable. Call this before a long
  /// computation, to report an invalid output path early.
  ///
  /// @throws BadInputException if `file` cannot be written
  public static void requireWritable(Path file) {
    Path target = resolveLinks(file);
    ErrorLocation location = ErrorLocation.ofFile(file);
    Path directory = target.toAbsolutePath().getParent();
    if (directory == null || (Files.exists(file) && !Files.isRegularFile(file))) {
      throw new BadInputException(StoreError.NOT_A_REGULAR_FILE).withLocation(location);
    }
    try {
      createDirectories(directory);
      if (!Files.isWritable(directory)) {
        throw new AccessDeniedException(directory.toString());
      }
    } catch (AccessDeniedException e) {
      throw new BadInputException(StoreError.PERMISSION_DENIED, e.getFile())
          .withLocation(location)
          .withCause(e);
    } catch (FileAlreadyExistsException e) {
      throw new BadInputException(StoreError.NOT_A_DIRECTORY, e.getFile())
          .withLocation(location)
          .withCause(e);
    } catch (IOException e) {
      throw new BadInputException(StoreError.DIRECTORY_NOT_CREATED, e).withLocation(location);
    }
  }

  /// Returns the path that a write to `path` replaces: the end of its chain of symbolic links,
  /// which need not exist, or `path` itself if it is not a link.
  ///
  /// @throws BadInputException if the links form a cycle or cannot be read
  public static Path resolveLinks(Path path) {
    Path target = path;
    try {
      for (int depth = 0; Files.isSymbolicLink(target); depth++) {
        if (depth == MAX_LINK_DEPTH) {
          throw new FileSystemException(path.toString(), null, "Too many levels of symbolic links");
        }
        target = target.resolveSibling(Files.readSymbolicLink(target));
      }
    } catch (IOException e) {
      throw createWriteError(path, e);
    }
    return target;
  }

  private static void replaceFile(Path file, IoConsumer<Path> content) {
    requireWritable(file);
    // A rename is atomic only within one file system, so the temporary file is beside the target.
    Path target = resolveLinks(file);
    Path temporary = target.resolveSibling("." + UUID.randomUUID() + ".tmp");
    try {
      try {
        content.accept(temporary);
        // Without this, a power failure could leave an empty file under the final name.
        try (var channel = FileChannel.open(temporary, StandardOpenOption.WRITE)) {
          channel.force(false);
        }
      } catch (IOException | RuntimeException | Error e) {
        Files.deleteIfExists(temporary);
        throw e;
      }
    } catch (IOException e) {
      throw createWriteError(file, e);
    }
    try {
      Files.move(temporary, target, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      throw new BadInputException(
              StoreError.RENAME_FAILED, describeCause(e), preserveContent(temporary, target))
          .withLocation(ErrorLocation.ofFile(file))
          .withCause(e);
    }
  }

  /// Gives a complete temporary file a visible name beside `target`, and returns its path.
  private static Path preserveContent(Path temporary, Path target) {
    for (int suffix = 1; ; suffix++) {
      try {
        return Files.move(
            temporary, target.resolveSibling("unsaved-" + suffix + "-" + target.getFileName()));
      } catch (FileAlreadyExistsException _) {
        // An earlier failure used this suffix.
      } catch (IOException _) {
        return temporary;
      }
    }
  }

  /// Unlike [Files#createDirectories], this also creates the target of a dangling link.
  private static void createDirectories(Path directory) throws IOException {
    if (Files.isDirectory(directory)) {
      return;
    }
    Path target = resolveLinks(directory);
    Path parent = target.getParent();
    if (parent != null) {
      createDirectories(parent);
    }
    Files.createDirectories(target);
  }

  private static BadInputException createWriteError(Path file, IOException cause) {
    return new BadInputException(StoreError.WRITE_FAILED, describeCause(cause))
        .withLocation(ErrorLocation.ofFile(file))
        .withCause(cause);
  }

  /// Returns the operating system's description of the error, without the temporary file's name.
  private static String describeCause(IOException error) {
    if (error instanceof FileSystemException systemError && systemError.getReason() != null) {
      return systemError.getReason().strip().replaceFirst("\\.$", "");
    }
    return error instanceof AccessDeniedException
        ? "Access is denied"
        : String.valueOf(error.getMessage());
  }
}
