package org.ctrlbench.cluster;

import java.io.IOException;
import java.nio.file.Files;
import org.ctrlbench.experiments.cli.Ctrl;

/// Creates the shell commands that run `study.toml` into a given output directory.
final class SparkCliRunner {
  private SparkCliRunner() {}

  /// Returns the `spark-submit` command of `docs/cluster.md`.
  static String createDocumentedCommand(String outputDirectory) throws IOException {
    String page = Files.readString(LoopbackSpark.ROOT.resolve("docs/cluster.md"));
    int startIndex = page.indexOf("\nspark-submit ");
    return page.substring(startIndex, page.indexOf("```", startIndex))
        .strip()
        .replace("results/study", outputDirectory);
  }

  /// Returns a command without Spark, whose class path is only the submitted jars.
  static String createLocalCommand(String outputDirectory) {
    return "'%s' --add-modules jdk.incubator.vector -cp 'cluster/target/lib/*' %s run study.toml --out %s"
        .formatted(LoopbackSpark.JAVA, Ctrl.class.getName(), outputDirectory);
  }
}
