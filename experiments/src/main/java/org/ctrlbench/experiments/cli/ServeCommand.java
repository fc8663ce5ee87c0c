package org.ctrlbench.experiments.cli;

import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.cli.options.TrainingOptions;
import org.ctrlbench.experiments.protocol.EnvironmentService;
import org.ctrlbench.experiments.protocol.EnvironmentService.PlantArguments;
import org.ctrlbench.experiments.protocol.FrameChannel;
import org.ctrlbench.experiments.protocol.ProtocolError;
import org.ctrlbench.experiments.protocol.RequestCode;
import org.ctrlbench.experiments.protocol.ServedPlant;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/// `ctrl serve`: the Java side of `ctrlbench.make` and `ctrlbench.load_policy`.
@Command(
    name = "serve",
    description = "Serve environments to the Python client, on standard input and output.")
final class ServeCommand extends AbstractCommand {
  /// The options of one environment.
  private static final class EnvironmentOptions {
    @Mixin PlantOptions plantOptions = new PlantOptions();
    @Mixin TrainingOptions trainingOptions = new TrainingOptions();
  }

  @Override
  public Integer call() throws IOException {
    // A plug-in or a library must not print into the frames.
    System.setOut(System.err);
    serveRequests(new FileInputStream(FileDescriptor.in), new FileOutputStream(FileDescriptor.out));
    return ExitCode.SUCCESS;
  }

  /// Returns when `input` ends.
  static void serveRequests(InputStream input, OutputStream output) throws IOException {
    var channel = new FrameChannel(input, output, OutputStream.nullOutputStream());
    var service = new EnvironmentService(ServeCommand::createPlant);
    try {
      while (true) {
        service.respondToRequest(channel.readRequest(), channel);
      }
    } catch (EOFException _) {
      // The client has exited.
    }
  }

  private static ServedPlant createPlant(@Nullable PlantArguments arguments) {
    if (arguments == null) {
      throw new BadInputException(ProtocolError.UNEXPECTED_REQUEST, RequestCode.CREATE_ENVIRONMENT);
    }
    var options = new EnvironmentOptions();
    new CommandLine(options)
        .setExpandAtFiles(false)
        .parseArgs(arguments.options().toArray(String[]::new));
    var trainer = new Trainer(Tasks.load(arguments.task()));
    return new ServedPlant(
        trainer,
        options.plantOptions.parsePlant(trainer),
        options.trainingOptions.applyToRequest(Request.of("")).budget(),
        0);
  }
}
