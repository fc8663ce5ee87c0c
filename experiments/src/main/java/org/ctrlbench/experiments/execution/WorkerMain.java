package org.ctrlbench.experiments.execution;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.execution.WorkerProtocol.Completed;
import org.ctrlbench.experiments.execution.WorkerProtocol.Progress;
import org.ctrlbench.experiments.execution.WorkerProtocol.Ready;
import org.ctrlbench.experiments.execution.WorkerProtocol.Rejected;
import org.ctrlbench.experiments.execution.WorkerProtocol.TrialRequest;
import org.ctrlbench.experiments.execution.WorkerProtocol.WorkerMessage;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.TrialRunner;
import org.ctrlbench.models.method.ProgressListener;

/// The entry point of a [WorkerProcess]. Trials run on a second thread while the main thread reads
/// standard input and halts at its end, so a worker exits with its parent even during a trial.
final class WorkerMain {
  private final PrintStream protocolOutput;

  private WorkerMain(PrintStream protocolOutput) {
    this.protocolOutput = protocolOutput;
  }

  public static void main(String[] arguments) {
    var worker = new WorkerMain(System.out);
    System.setOut(System.err);
    Thread.setDefaultUncaughtExceptionHandler((_, error) -> {
      System.err.println("ctrl: uncaught error in a worker process: " + error);
      Runtime.getRuntime().halt(1);
    });
    try {
      worker.serveRequests(
          new BufferedReader(new InputStreamReader(System.in, StandardCharsets.US_ASCII)));
    } catch (BadInputException e) {
      worker.sendMessage(new Rejected(String.valueOf(e.getMessage())));
    } catch (IOException _) {
      // The parent has exited, so there is no receiver for an error.
    }
    Runtime.getRuntime().halt(0);
  }

  private void serveRequests(BufferedReader input) throws IOException {
    String configJson = input.readLine();
    if (configJson == null) {
      return;
    }
    WorkerConfig config = WorkerProtocol.decodeValue(configJson, WorkerConfig.class);
    StudyContext context = config.createContext();
    sendMessage(new Ready());
    ProgressListener progressListener =
        (completedCount, totalCount) -> sendMessage(new Progress(completedCount, totalCount));
    Executor trialExecutor = Executors.newSingleThreadExecutor();
    for (String line = input.readLine(); line != null; line = input.readLine()) {
      TrialRequest request = WorkerProtocol.decodeValue(line, TrialRequest.class);
      var runner =
          new TrialRunner(
              context,
              request.threadCount(),
              config.warmTiming(),
              config.getTimeLimit(),
              progressListener);
      trialExecutor.execute(() -> sendMessage(new Completed(runner.runNextTrial(request.job()))));
    }
  }

  private void sendMessage(WorkerMessage message) {
    protocolOutput.print(WorkerProtocol.encodeMessage(message));
    protocolOutput.flush();
  }
}
