package org.ctrlbench.dist;

import static org.ctrlbench.dist.ShellRunner.SOURCE_ROOT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.models.Json;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;

/// The example projects, which Maven has built against the installed modules.
class ExamplesTest {
  private ShellRunner shell;

  @BeforeEach
  void createShell(@TempDir Path directory) {
    shell = Installation.createShell(directory);
  }

  @Test
  void trainsThroughLibraryWithoutNd4j() {
    String buildDirectory = "\"$EXAMPLES/library/target\"";
    String jars = shell.readOutput("ls " + buildDirectory + "/dependency");
    assertEquals(
        List.of("envs", "ipa", "models", "numerics"),
        jars.lines()
            .filter(jar -> jar.startsWith("ctrlbench-"))
            .map(jar -> jar.split("-", -1)[1])
            .toList());
    assertFalse(jars.contains("nd4j") || jars.contains("deeplearning4j"), jars);

    String[] outputFields =
        shell
            .readOutput(
                "\"$JAVA_HOME/bin/java\" -cp %1$s/classes:%1$s'/dependency/*' example.Learn"
                    .formatted(buildDirectory))
            .split("\\s", -1);
    assertEquals("ok", outputFields[0]);
    JsonNode evaluation = Json.parse(shell.readOutput("ctrl eval ipa.ctrl --json"));
    double cost = evaluation.required("mean_cost").asDouble();
    assertEquals(cost, Double.parseDouble(outputFields[1]), 1e-9);
    assertTrue(cost < 0.8 * evaluation.required("lqr_mean_cost").asDouble());
  }

  @Test
  void quotesLibraryExampleInManual() throws IOException {
    String source =
        Files.readString(SOURCE_ROOT.resolve("examples/library/src/main/java/example/Learn.java"));
    String page = Files.readString(SOURCE_ROOT.resolve("docs/java.md"));
    String snippet = page.split("```java\n", -1)[1].split("```", -1)[0];
    assertTrue(source.replaceAll("(?m)^ +", "").contains(snippet), snippet);
  }

  @Test
  void comparesPluginMethodAndEvaluatesItsModelWithoutPlugin() {
    String command =
        "CTRL_PLUGINS=\"$EXAMPLES/plugin/target/hill-climb-1.jar\" ctrl compare pendulum"
            + " --methods climb --actual nu=1.2 --set iterations=30 --out out --json";
    JsonNode pluginRow =
        Json.parse(shell.readOutput(command))
            .required("rows")
            .valueStream()
            .filter(row -> row.path("method").asString().equals("climb"))
            .findFirst()
            .orElseThrow();
    assertEquals("ok", pluginRow.path("status").asString());
    // The initial gain and 30 perturbations, each from 8 initial states.
    assertEquals(31 * 8, pluginRow.at("/counts/episodes").asInt());
    assertTrue(pluginRow.path("mean_cost").asDouble() < pluginRow.path("lqr_mean_cost").asDouble());
    String evaluation =
        shell.readOutput("ctrl eval --json out/" + pluginRow.path("model").asString());
    assertEquals(pluginRow.required("mean_cost"), Json.parse(evaluation).required("mean_cost"));

    String listing = shell.readOutput("CTRL_PLUGINS=\"$EXAMPLES/plugin/target\" ctrl list");
    assertTrue(listing.contains("Random search over a linear gain"), listing);
  }
}
