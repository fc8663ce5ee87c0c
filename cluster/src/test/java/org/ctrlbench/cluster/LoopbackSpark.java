package org.ctrlbench.cluster;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.launcher.JavaModuleOptions;

/// A standalone Spark master and two workers of one core, each a process that listens on 127.0.0.1
/// only. Its `SPARK_HOME` is assembled from the jars of the test class path.
final class LoopbackSpark implements AutoCloseable {
  static final Path ROOT = Path.of(System.getProperty("ctrlbench.root"));
  static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  private static final Duration WAIT_TIMEOUT = Duration.ofMinutes(4);
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);

  /// The libraries that both Spark and CtrlBench need.
  private static final Pattern SHARED_LIBRARY =
      Pattern.compile(".*/(fasterxml|slf4j|commons[^/]*)/.*");

  private static final String SPARK_DEFAULTS =
      """
      spark.ui.enabled false
      spark.master.rest.enabled false
      spark.driver.host 127.0.0.1
      spark.driver.bindAddress 127.0.0.1
      spark.cores.max 2
      spark.scheduler.minRegisteredResourcesRatio 1
      spark.scheduler.maxRegisteredResourcesWaitingTime 180s
      """;

  private final Path workingDirectory;
  private final Path sparkHome;
  private final String javaOptions;
  private final List<Process> processes = new ArrayList<>();
  private final List<Process> workers = new ArrayList<>();
  private String masterUrl = "";

  /// Installs Spark under `workingDirectory`, and links the checkout's `cluster` directory there.
  LoopbackSpark(Path workingDirectory, String javaOptions) throws IOException {
    this.javaOptions = javaOptions;
    this.workingDirectory = workingDirectory;
    this.sparkHome = workingDirectory.resolve("spark");
    Path submittedJarDirectory =
        Files.createSymbolicLink(workingDirectory.resolve("cluster"), ROOT.resolve("cluster"))
            .resolve("target/lib");
    Path sparkJarDirectory = Files.createDirectories(sparkHome.resolve("jars"));
    for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
      Path jar = Path.of(entry);
      if (Files.isRegularFile(jar)
          && (SHARED_LIBRARY.matcher(entry).matches() || !containsCopy(submittedJarDirectory, jar))
          && !entry.contains("slf4j-nop")) {
        Files.createSymbolicLink(sparkJarDirectory.resolve(jar.getFileName()), jar);
      }
    }
    Files.writeString(
        Files.createDirectory(sparkHome.resolve("conf")).resolve("spark-defaults.conf"),
        SPARK_DEFAULTS);
    Path submitScript = Files.createDirectory(sparkHome.resolve("bin")).resolve("spark-submit");
    Files.writeString(
        submitScript,
        "#!/bin/sh\nexec '%s' %s -cp \"$SPARK_HOME/jars/*\" org.apache.spark.deploy.SparkSubmit \"$@\"\n"
            .formatted(JAVA, JavaModuleOptions.defaultModuleOptions()));
    assertTrue(submitScript.toFile().setExecutable(true));
  }

  /// Starts the master and the workers, and waits until both workers have registered.
  void startCluster() throws IOException, InterruptedException {
    startDaemon("master", "master.Master", "--port", "0");
    Matcher url = Pattern.compile("spark://127\\.0\\.0\\.1:\\d+\\s").matcher("");
    waitUntil(() -> url.reset(readLog("master")).find());
    masterUrl = url.group().strip();
    for (String name : List.of("worker0", "worker1")) {
      String directory = sparkHome.resolve(name).toString();
      workers.add(
          startDaemon(name, "worker.Worker", "-c", "1", "-m", "1g", "-d", directory, masterUrl));
    }
    waitUntil(() -> readLog("master").split("Registering worker", -1).length == 3);
  }

  /// Starts a shell command with this Spark on `PATH`, and the master's URL in `MASTER`.
  Process startCommand(String processName, String command) throws IOException {
    return startProcess(
        processName,
        new ProcessBuilder("sh", "-c", "exec " + command).directory(workingDirectory.toFile()));
  }

  /// Reads the standard output and standard error of a process.
  String readLog(String processName) {
    return readText(sparkHome.resolve(processName + ".log"));
  }

  /// Reads the standard error of all executors of a worker.
  String readExecutorLog(int workerIndex) {
    return listFiles(sparkHome.resolve("worker" + workerIndex)).stream()
        .flatMap(application -> listFiles(application).stream())
        .map(executor -> readText(executor.resolve("stderr")))
        .collect(Collectors.joining());
  }

  /// Kills a worker and its executors with SIGKILL, which simulates the loss of a node.
  void killWorker(int workerIndex) {
    killProcessTree(workers.get(workerIndex));
  }

  @Override
  public void close() throws IOException {
    processes.forEach(LoopbackSpark::killProcessTree);
    // JUnit logs a warning for each link that it deletes itself.
    Files.delete(workingDirectory.resolve("cluster"));
    for (Path link : listFiles(sparkHome.resolve("jars"))) {
      Files.delete(link);
    }
  }

  /// Polls a `condition` on another process. The timeout only keeps a broken test from hanging.
  static void waitUntil(BooleanSupplier condition) throws InterruptedException {
    long deadlineNanos = System.nanoTime() + WAIT_TIMEOUT.toNanos();
    while (!condition.getAsBoolean()) {
      assertTrue(System.nanoTime() < deadlineNanos, "The condition is false after " + WAIT_TIMEOUT);
      Thread.sleep(POLL_INTERVAL);
    }
  }

  /// Lists the files of `directory` that are not hidden, sorted by name.
  static List<Path> listFiles(Path directory) {
    File[] files = directory.toFile().listFiles(file -> !file.getName().startsWith("."));
    return files == null ? List.of() : Arrays.stream(files).map(File::toPath).sorted().toList();
  }

  /// A master and a worker always serve a web UI, which here gets a free loopback port.
  private Process startDaemon(String processName, String mainClass, String... arguments)
      throws IOException {
    var command = new ArrayList<>(List.of(JAVA.toString(), "-Xmx512m", "-XX:TieredStopAtLevel=1"));
    command.addAll(List.of(JavaModuleOptions.defaultModuleOptionArray()));
    command.addAll(
        List.of("-cp", sparkHome.resolve("jars") + "/*", "org.apache.spark.deploy." + mainClass));
    command.addAll(List.of("--host", "127.0.0.1", "--webui-port", "0"));
    command.addAll(List.of(arguments));
    return startProcess(processName, new ProcessBuilder(command));
  }

  private Process startProcess(String processName, ProcessBuilder builder) throws IOException {
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(variable -> variable.startsWith("SPARK_"));
    environment.put("JAVA_HOME", System.getProperty("java.home"));
    environment.put("PATH", sparkHome.resolve("bin") + File.pathSeparator + System.getenv("PATH"));
    environment.put("JAVA_TOOL_OPTIONS", javaOptions);
    environment.put("MASTER", masterUrl);
    environment.put("SPARK_HOME", sparkHome.toString());
    environment.put("SPARK_SCALA_VERSION", "2.13");
    environment.put("SPARK_LOCAL_IP", "127.0.0.1");
    environment.put("SPARK_LOCAL_HOSTNAME", "127.0.0.1");
    environment.put("SPARK_LOCAL_DIRS", sparkHome.resolve("scratch-" + processName).toString());
    builder
        .redirectErrorStream(true)
        .redirectOutput(sparkHome.resolve(processName + ".log").toFile());
    processes.add(builder.start());
    return processes.getLast();
  }

  private static void killProcessTree(Process process) {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
    process.onExit().join();
  }

  private static boolean containsCopy(Path directory, Path file) throws IOException {
    for (Path candidate : listFiles(directory)) {
      if (Files.mismatch(file, candidate) < 0) {
        return true;
      }
    }
    return false;
  }

  /// Tolerates a missing file and a partially written character.
  private static String readText(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), StandardCharsets.UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
