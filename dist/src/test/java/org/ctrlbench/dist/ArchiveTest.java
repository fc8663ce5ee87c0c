package org.ctrlbench.dist;

import static org.ctrlbench.dist.Installation.VERSION;
import static org.ctrlbench.dist.Installation.readFile;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The content of the release archive, and its launcher on a real JVM.
class ArchiveTest {
  private ShellRunner shell;

  @BeforeEach
  void createShell(@TempDir Path directory) {
    shell = Installation.createShell(directory);
  }

  @Test
  void statesSameVersionInEveryFile() throws IOException {
    assertEquals("CtrlBench " + VERSION + "\n", shell.readOutput("ctrl --version"));
    assertTrue(readFile("CITATION.cff").contains("\nversion: " + VERSION + "\n"));
    assertTrue(readFile("CHANGELOG.md").contains("\n## " + VERSION + "\n"));
    assertTrue(readFile("README.md").contains("ctrlbench-" + VERSION + ".tar.gz"));
    assertTrue(readFile("docs/java.md").contains(":" + VERSION + "`"));
  }

  @Test
  void evaluatesPretrainedModelWithoutWritingToInstallation() throws IOException {
    ShellRunner.Result result = shell.runCommand("ctrl eval sos-cfvi --json");
    assertEquals("", result.stderr());
    assertEquals(
        Json.parse(readFile("models/pretrained/sos-cfvi.json")).required("mean_cost").asDouble(),
        Json.parse(result.stdout()).required("mean_cost").asDouble(),
        1e-4);
    // The link in bin was created after extraction, and before any command ran.
    assertEquals("", shell.readOutput("find \"$INSTALLED\" -cnewer \"$INSTALLED/../bin\""));
  }

  @Test
  void savesNetworkWithoutJvmWarning() {
    ShellRunner.Result result =
        shell.runCommand("ctrl train sos --method cfvi --set iterations=1 --out cfvi.ctrl");
    assertEquals("cfvi.ctrl\n", shell.readOutput("ls"), result.stderr());
    assertFalse((result.stdout() + result.stderr()).contains("WARNING"), result.stderr());
  }

  @Test
  void containsTasksAndPretrainedModels() {
    assertEquals(
        "", shell.readOutput("diff -r {\"$SOURCE_ROOT\",\"$INSTALLED\"}/models/pretrained"));
    for (String name : Tasks.BUILT_IN) {
      assertEquals(
          Tasks.load(name).source().text(),
          Tasks.readTask(Installation.ROOT.resolve("tasks/" + name + ".toml")).source().text());
    }
  }

  @Test
  void listsEveryThirdPartyJarInNotices() throws IOException {
    List<String> prefixes =
        Pattern.compile("`([\\w-]+-)\\*`")
            .matcher(readFile("THIRD-PARTY.md"))
            .results()
            .map(match -> match.group(1))
            .toList();
    List<String> jars =
        shell.readOutput("ls \"$INSTALLED/lib\" | grep -v ^ctrlbench-").lines().toList();
    assertEquals(
        List.of(),
        jars.stream().filter(jar -> prefixes.stream().noneMatch(jar::startsWith)).toList(),
        "jars without a notice");
    assertEquals(
        List.of(),
        prefixes.stream()
            .filter(prefix -> jars.stream().noneMatch(jar -> jar.startsWith(prefix)))
            .toList(),
        "notices without a jar");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "CTRL_PLUGINS=\"$EXAMPLES/plugin/target\"",
        // The JVM rejects a cache that was created without this option.
        "JDK_JAVA_OPTIONS='--add-opens java.base/java.lang=ALL-UNNAMED'"
      })
  void loadsClassesFromAotCache(String variables) {
    // With AOTMode=on the JVM exits with an error if it cannot use the cache.
    String log =
        shell.readOutput(
            variables
                + " CTRL_JAVA_OPTS='-XX:AOTMode=on -Xlog:class+load,aot'"
                + " ctrl train hsv --method ipa --out ipa.ctrl");
    assertTrue(log.contains("Using AOT-linked classes: true"));
    assertTrue(log.contains("org.ctrlbench.ipa.IpaLearner source: shared objects file"));
    assertFalse(log.contains("jdk.incubator.vector."));
  }

  @Test
  void runsWhenCacheDirectoryIsNotWritable() {
    assertEquals(
        new ShellRunner.Result(0, "CtrlBench " + VERSION + "\n", ""),
        shell.runCommand("touch file && CTRL_CACHE=file/cache ctrl --version"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"JAVA_HOME", "CTRL_PLUGINS"})
  void reportsVariableThatNamesMissingPath(String variable) {
    ShellRunner.Result result = shell.runCommand(variable + "=absent ctrl list");
    assertEquals(2, result.exitStatus());
    assertTrue(
        result.stderr().contains("absent") && result.stderr().contains(variable), result.stderr());
  }

  @Test
  void completesCommandsOptionsAndNamesInBash() {
    shell.readOutput("ctrl completion > completion.bash");
    assertEquals(List.of("compare", "completion"), listCompletions("comp"));
    assertEquals(List.of("--method"), listCompletions("train hsv --me"));
    assertEquals(List.of("cart-pendulum", "cartpole"), listCompletions("train car"));
    assertEquals(List.of("ipa", "irl"), listCompletions("train hsv --method i"));
    assertEquals(List.of("sos-cfvi", "sos-rfvi"), listCompletions("eval sos-"));
    assertEquals(List.of("python"), listCompletions("export hsv --to p"));
    assertFalse(listCompletions("train hsv --out s").contains("sos-cfvi"));
  }

  private List<String> listCompletions(String arguments) {
    String script =
        """
        source completion.bash
        COMP_LINE='ctrl %s'
        COMP_WORDS=($COMP_LINE)
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _complete_ctrl
        printf '%%s\\n' "${COMPREPLY[@]}"
        """
            .formatted(arguments);
    return shell.readOutput(script).lines().map(String::strip).sorted().toList();
  }
}
