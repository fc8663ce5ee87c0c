package org.ctrlbench.experiments.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.ctrlbench.experiments.CliRunner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// The complete report of a study that uses every measurement, and whose labels contain markup.
class ReportPageTest {
  private static final String STUDY =
      """
      title = "<i>t</i>"
      actual = { nu = [1, 0.9, 0.75] }
      methods = [
        { method = "lqr", label = "=1+1" },
        { method = "ipa", label = "<b>x</b>", seeds = 2 },
        { method = "ipa", label = "a_b%", preset = "paper" },
      ]

      [[tasks]]
      task = "pendulum"
      starts = [[1, 0.5], [-1, -0.5]]
      learning_curve = true
      map = { count = 5 }
      steps = { output = "theta", from = [3.14159265, 0], seconds = 10 }
      random_starts = { count = 5, box = { theta = 1 }, success = { time = 5, within = { theta = 0.01 } } }
      """;

  /// Sets the page title to the counts of rendered figures, network requests and injected elements.
  private static final String INSPECTION_SCRIPT =
      """
      <script>
      let errorCount = 0;
      addEventListener("error", () => errorCount++, true);
      addEventListener("load", () => {
        const rendered = [...document.querySelectorAll("figure > svg")].filter(svg =>
          svg.getBoundingClientRect().height > 100 && svg.getBBox().width > 100 && svg.querySelector("text"));
        const externalLinks = [...document.querySelectorAll(":not(a)")].flatMap(node => [...node.attributes])
          .filter(attribute => /(^|:)(src|href)$/.test(attribute.name) && !attribute.value.startsWith("data:"));
        document.title = `rendered ${rendered.length}, requests ${performance.getEntriesByType("resource").length
          + externalLinks.length + errorCount}, markup ${document.querySelectorAll("b, i").length}`;
      });
      </script>
      """;

  @TempDir static Path directory;
  private static Path outputDirectory;

  @BeforeAll
  static void runStudy() throws IOException {
    outputDirectory = directory.resolve("out");
    CliRunner.runForJson(
        "run --out", outputDirectory, Files.writeString(directory.resolve("study.toml"), STUDY));
  }

  private static List<Path> listFiles(String subdirectory, String suffix) throws IOException {
    try (Stream<Path> files = Files.list(outputDirectory.resolve(subdirectory))) {
      return files.filter(file -> file.toString().endsWith(suffix)).sorted().toList();
    }
  }

  @Test
  void escapesLabelsInEveryFormat() throws IOException {
    String page = Files.readString(outputDirectory.resolve("report.html"));
    assertTrue(page.contains("&lt;b&gt;x&lt;/b&gt;"));
    assertFalse(page.contains("<b>") || page.contains("<i>"));
    assertTrue(Files.readString(outputDirectory.resolve("results.csv")).contains(",'=1+1,"));
    String latex = Files.readString(listFiles("tables", ".tex").get(0));
    assertTrue(
        latex.contains("a\\_b\\%") && latex.contains("\\textless{}b\\textgreater{}x"), latex);
    assertTrue(Files.readString(listFiles("tables", ".md").get(0)).contains("\\<b\\>x\\</b\\>"));
  }

  @Test
  void reportsIndependentlyComputedRiseTime() throws IOException {
    // Published IPA on the nominal pendulum from (π, 0) reaches 90 % after 0.646 s.
    String row = Files.readAllLines(listFiles("tables", "step-metrics.csv").get(0)).get(3);
    assertEquals(0.646, Double.parseDouble(row.split(",", -1)[4]), 0.002, row);
  }

  @Test
  void rendersEveryFigureInBrowserWithoutRequests() throws IOException, InterruptedException {
    Optional<Path> chromium =
        Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
            .map(entry -> Path.of(entry, "chromium"))
            .filter(Files::isExecutable)
            .findFirst();
    assumeTrue(chromium.isPresent(), "chromium is not on PATH");
    // Each of 3 plants has 2 scatter plots, 1 step response and 3 maps. The study has 1 sweep and
    // 1 figure of learning curves.
    int figureCount = 3 * (2 + 1 + 3) + 2;
    assertEquals(figureCount, listFiles("figures", ".svg").size());
    assertEquals(figureCount, listFiles("figures", ".csv").size());
    Path page = directory.resolve("inspected.html");
    Files.writeString(
        page,
        Files.readString(outputDirectory.resolve("report.html"))
            .replace("<title>", INSPECTION_SCRIPT + "<title>"));
    var command =
        new ArrayList<>(
            List.of(
                chromium.get().toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--user-data-dir=" + directory.resolve("profile"),
                "--dump-dom",
                page.toUri().toString()));
    if ("root".equals(System.getProperty("user.name"))) {
      command.add(1, "--no-sandbox");
    }
    Path dump = directory.resolve("dump.html");
    Process browser =
        new ProcessBuilder(command)
            .redirectOutput(dump.toFile())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    try {
      assertTrue(browser.waitFor(2, TimeUnit.MINUTES));
    } finally {
      browser.destroyForcibly();
    }
    assertEquals(
        "rendered " + figureCount + ", requests 0, markup 0",
        Files.readString(dump).replaceFirst("(?s).*<title>(.*?)</title>.*", "$1"));
  }
}
