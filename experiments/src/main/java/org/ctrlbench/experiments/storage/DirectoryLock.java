package org.ctrlbench.experiments.storage;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.trial.Shard;

/// Excludes every other run from an output directory, except the other shards of the same shard
/// count. The operating system releases the lock when the process ends for any reason.
///
/// The lock file is empty and is locked by byte range. Shard K/N takes an exclusive lock on byte K
/// of block N, and a shared lock on all bytes outside block N. It therefore conflicts with another
/// shard K/N, and with every shard of another N.
public final class DirectoryLock implements AutoCloseable {
  private static final String FILE_NAME = ".lock";
  private static final long BLOCK_SIZE = Shard.MAX_COUNT + 1L;

  /// POSIX releases all of a process's locks on a file when any of its descriptors is closed, so
  /// this process opens each lock file at most once.
  private static final Set<Path> OPEN_FILES = ConcurrentHashMap.newKeySet();

  private final Path file;
  private final FileChannel channel;
  private boolean enforced = true;

  private DirectoryLock(Path file, FileChannel channel) {
    this.file = file;
    this.channel = channel;
  }

  /// Locks `directory` for `shard` without waiting.
  ///
  /// @throws BadInputException if a conflicting run has the lock
  static DirectoryLock acquireLock(Path directory, Shard shard) {
    DirectoryLock lock = openLockFile(directory);
    long blockOffset = shard.count() * BLOCK_SIZE;
    try {
      if (lock.channel.tryLock(blockOffset + shard.number(), 1, false) == null
          || lock.channel.tryLock(0, blockOffset, true) == null
          || lock.channel.tryLock(blockOffset + BLOCK_SIZE, BLOCK_SIZE * BLOCK_SIZE, true)
              == null) {
        lock.close();
        throw createLockedError(directory);
      }
    } catch (IOException _) {
      lock.enforced = false;
    }
    return lock;
  }

  /// Returns false if the file system does not support locks.
  public boolean isEnforced() {
    return enforced;
  }

  @Override
  public void close() {
    try {
      channel.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } finally {
      OPEN_FILES.remove(file);
    }
  }

  private static DirectoryLock openLockFile(Path directory) {
    try {
      Path file = directory.toRealPath().resolve(FILE_NAME);
      if (!OPEN_FILES.add(file)) {
        throw createLockedError(directory);
      }
      try {
        var options =
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE);
        return new DirectoryLock(file, FileChannel.open(file, options));
      } catch (IOException e) {
        OPEN_FILES.remove(file);
        throw e;
      }
    } catch (IOException e) {
      throw new BadInputException(StorageError.LOCK_FILE_UNWRITABLE)
          .withLocation(ErrorLocation.ofFile(directory.resolve(FILE_NAME)))
          .withCause(e);
    }
  }

  private static BadInputException createLockedError(Path directory) {
    return new BadInputException(StorageError.DIRECTORY_LOCKED)
        .withLocation(ErrorLocation.ofFile(directory));
  }
}
