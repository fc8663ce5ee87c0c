package org.ctrlbench.cluster;

import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.spark.SparkConf;
import org.ctrlbench.experiments.cli.Ctrl;

/// The main class for `spark-submit`: the `ctrl` command line, with a study's trials on Spark.
public final class SparkDriver {
  private static final String ROOT_PROPERTY = "ctrlbench.root";
  private static final int EXIT_BAD_USAGE = 2;

  private SparkDriver() {}

  public static void main(String[] arguments) {
    var conf = new SparkConf();
    if (SparkDriver.class.getResource("/org/ctrlbench/experiments/cli/Ctrl.class") == null) {
      exitWithUsageError(
          "CtrlBench's jars are missing. Pass --jars 'cluster/target/lib/*.jar' to spark-submit.");
    }
    if (!conf.getBoolean("spark.driver.userClassPathFirst", false)) {
      exitWithUsageError(
          "Spark's versions of Jackson, SLF4J and other libraries would replace CtrlBench's."
              + " Pass --conf spark.driver.userClassPathFirst=true to spark-submit.");
    }
    if (conf.get("spark.submit.deployMode", "client").equals("cluster")) {
      exitWithUsageError(
          "the study file and the output directory are on this machine. Use --deploy-mode client.");
    }
    System.setProperty("java.awt.headless", "true");
    // Spark has already bound its own SLF4J. ND4J's copy must not find Spark's provider.
    System.setProperty("slf4j.provider", "org.slf4j.nop.NOPServiceProvider");
    System.setProperty("slf4j.internal.verbosity", "WARN");
    // Pretrained models are found from the checkout, whose cluster/target contains this jar.
    String jar = SparkDriver.class.getProtectionDomain().getCodeSource().getLocation().toString();
    System.getProperties()
        .putIfAbsent(ROOT_PROPERTY, Path.of(URI.create(jar).resolve("../..")).toString());
    SparkLauncher.runCommand(conf, arguments);
  }

  private static void exitWithUsageError(String message) {
    System.err.println("ctrl: " + message);
    System.exit(EXIT_BAD_USAGE);
  }

  /// A separate class, so that [SparkDriver] can be loaded and can report missing jars.
  private static final class SparkLauncher {
    static void runCommand(SparkConf conf, String[] arguments) {
      Ctrl.runAndExit(Optional.of(new SparkJobExecutor(conf)), arguments);
    }
  }
}
