package org.ctrlbench.experiments.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SourceDigestTest {
  @ParameterizedTest
  @CsvSource({
    "my learner.py, true",
    "settings.yaml, true",
    "agent.py, true",
    "networks/critic.py, true",
    "losses.py, true",
    "unrelated.py, false",
    "progress.txt, false"
  })
  void changesOnlyWithSourcesOfCommand(
      String editedName, boolean expectsChange, @TempDir Path directory) throws IOException {
    Files.createDirectory(directory.resolve("networks"));
    Files.writeString(directory.resolve("my learner.py"), "import os, agent as a\n");
    Files.writeString(
        directory.resolve("agent.py"), "def f():\n    from networks.critic import V\n");
    Files.writeString(directory.resolve("networks/critic.py"), "import losses\nimport agent\n");
    for (String name :
        new String[] {"settings.yaml", "losses.py", "unrelated.py", "progress.txt"}) {
      Files.writeString(directory.resolve(name), "");
    }
    String command =
        "python3 '%1$s/my learner.py' --config=%1$s/settings.yaml %1$s/progress.txt"
            .formatted(directory);
    String digest = SourceDigest.digestCommand(command);
    Files.writeString(directory.resolve(editedName), "# edited", StandardOpenOption.APPEND);
    assertEquals(expectsChange, !digest.equals(SourceDigest.digestCommand(command)));
  }
}
