package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import org.ctrlbench.envs.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AtomicFileTest {
  @TempDir Path directory;

  @Test
  void keepsPreviousContentWhenWriteFails() throws IOException {
    Path file = Files.writeString(directory.resolve("a.txt"), "old");
    AtomicFile.IoConsumer<Writer> partialWrite =
        writer -> {
          writer.append("ne").flush();
          assertEquals("old", Files.readString(file));
          throw new IOException("No space left on device");
        };
    var error =
        assertThrows(BadInputException.class, () -> AtomicFile.writeFile(file, partialWrite));
    assertEquals(StoreError.WRITE_FAILED, error.getCode());
    assertEquals("No space left on device", error.getField("reason"));
    assertEquals("old", Files.readString(file));
    assertEquals(Set.of("a.txt"), Set.of(directory.toFile().list()));
  }

  @Test
  void writesThroughChainOfRelativeLinks() throws IOException {
    Path target = Files.createDirectory(directory.resolve("data")).resolve("a.txt");
    Files.writeString(target, "old");
    Path inner = Files.createSymbolicLink(directory.resolve("data/inner"), Path.of("a.txt"));
    Path outer = Files.createSymbolicLink(directory.resolve("outer"), Path.of("data/inner"));
    AtomicFile.writeFile(outer, "new");
    assertEquals("new", Files.readString(target));
    assertTrue(Files.isSymbolicLink(inner) && Files.isSymbolicLink(outer));
  }

  @Test
  void createsTargetOfDanglingLink() throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("link"), Path.of("data/a.txt"));
    AtomicFile.writeFile(link, "new");
    assertEquals("new", Files.readString(directory.resolve("data/a.txt")));
    assertTrue(Files.isSymbolicLink(link));
  }

  @Test
  void createsTargetOfDanglingDirectoryLink() throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("out"), Path.of("scratch/run"));
    AtomicFile.writeFile(link.resolve("records/a.txt"), "new");
    assertEquals("new", Files.readString(directory.resolve("scratch/run/records/a.txt")));
    assertTrue(Files.isSymbolicLink(link));
  }

  @Test
  void rejectsLinkCycle() throws IOException {
    Path link = Files.createSymbolicLink(directory.resolve("a"), Path.of("b"));
    Files.createSymbolicLink(directory.resolve("b"), Path.of("a"));
    assertThrows(BadInputException.class, () -> AtomicFile.writeFile(link, "new"));
    assertTrue(Files.isSymbolicLink(link));
  }

  @Test
  void preservesBothVersionsWhenRenameFails() throws IOException {
    Path file = directory.resolve("results.csv");
    Path earlierFailure = Files.writeString(directory.resolve("unsaved-1-results.csv"), "earlier");
    // POSIX has no mandatory locks. A directory at the target makes the same rename fail.
    AtomicFile.IoConsumer<Writer> blockedWrite =
        writer -> {
          writer.append("new");
          Files.writeString(Files.createDirectory(file).resolve("entry"), "old");
        };
    var error =
        assertThrows(BadInputException.class, () -> AtomicFile.writeFile(file, blockedWrite));
    Path recoveryFile = directory.resolve("unsaved-2-results.csv");
    assertEquals(StoreError.RENAME_FAILED, error.getCode());
    assertEquals(file.toString(), error.findFileLocation().orElseThrow().file());
    assertEquals(recoveryFile.toString(), error.getField("recoveryFile"));
    AtomicFile.deleteTemporaryFiles(directory);
    assertEquals("new", Files.readString(recoveryFile));
    assertEquals("old", Files.readString(file.resolve("entry")));
    assertEquals("earlier", Files.readString(earlierFailure));
  }
}
