package org.ctrlbench.experiments.execution;

import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URI;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.execution.WorkerProtocol.Completed;
import org.ctrlbench.experiments.execution.WorkerProtocol.Progress;
import org.ctrlbench.experiments.execution.WorkerProtocol.Ready;
import org.ctrlbench.experiments.execution.WorkerProtocol.Rejected;
import org.ctrlbench.experiments.execution.WorkerProtocol.TrialRequest;
import org.ctrlbench.experiments.execution.WorkerProtocol.WorkerMessage;
import org.ctrlbench.experiments.remote.ChildProcess;
import org.ctrlbench.experiments.remote.ChildProcessException;
import org.ctrlbench.experiments.trial.TrialResult;
import org.ctrlbench.models.method.ProgressListener;

/// A JVM that runs [WorkerMain] with the options and the class path of this one.
final class WorkerProcess {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(5);

  /// Debuggers and monitors, whose ports this JVM has already bound.
  private static final Pattern EXCLUDED_OPTION =
      Pattern.compile("-(agentlib|javaagent|Xrunjdwp|Dcom\\.sun\\.manage).*");

  private final ChildProcess process;

  private WorkerProcess(ChildProcess process) {
    this.process = process;
  }

  /// Starts a worker and waits until it is ready, so that start-up counts against no time limit.
  ///
  /// @throws BadInputException if the worker does not start or rejects `config`
  static WorkerProcess startWorker(WorkerConfig config) {
    try {
      var worker =
          new WorkerProcess(
              ChildProcess.startProcess(
                  createCommand(), Map.of(), ChildProcess.StderrMode.INHERIT));
      WorkerMessage response = worker.sendRequest(config, START_TIMEOUT, ProgressListener.SILENT);
      if (response instanceof Rejected(String reason)) {
        worker.killProcess();
        throw new BadInputException(ExecutionError.WORKER_REJECTED_STUDY, reason);
      }
      return worker;
    } catch (ChildProcessException e) {
      throw new BadInputException(ExecutionError.WORKER_START_FAILED, e);
    }
  }

  /// Runs one trial.
  ///
  /// @throws ChildProcessException if the worker exits or exceeds `timeLimit`; it is then dead
  TrialResult runTrial(TrialRequest request, Duration timeLimit, ProgressListener progressListener)
      throws ChildProcessException {
    WorkerMessage response = sendRequest(request, timeLimit, progressListener);
    if (response instanceof Completed(TrialResult result)) {
      return result;
    }
    killProcess();
    throw new IllegalStateException("Expected a trial result, but received " + response);
  }

  void killProcess() {
    process.killProcess();
  }

  /// Sends `request`, forwards progress messages, and returns the first other message.
  private WorkerMessage sendRequest(
      Record request, Duration timeout, ProgressListener progressListener)
      throws ChildProcessException {
    return process.exchangeMessages(
        WorkerProtocol.encodeValue(request) + "\n",
        timeout,
        lines -> {
          while (true) {
            WorkerMessage message =
                WorkerProtocol.decodeMessage(lines.readLine(Integer.MAX_VALUE)).orElse(null);
            switch (message) {
              case null -> {}
              case Progress(int completedCount, int totalCount) ->
                  progressListener.reportProgress(completedCount, totalCount);
              case Ready _, Rejected _, Completed _ -> {
                return message;
              }
            }
          }
        });
  }

  private static List<String> createCommand() {
    var command = new ArrayList<String>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
        .filter(option -> !EXCLUDED_OPTION.matcher(option).matches())
        .forEach(command::add);
    command.addAll(List.of("-cp", getClassPath(), WorkerMain.class.getName()));
    return command;
  }

  /// On Spark, the submitted jars have their own class loader and are not on `java.class.path`.
  private static String getClassPath() {
    return WorkerProcess.class.getClassLoader() instanceof URLClassLoader loader
        ? Arrays.stream(loader.getURLs())
            .map(url -> Path.of(URI.create(url.toString())).toString())
            .collect(Collectors.joining(File.pathSeparator))
        : System.getProperty("java.class.path");
  }
}
