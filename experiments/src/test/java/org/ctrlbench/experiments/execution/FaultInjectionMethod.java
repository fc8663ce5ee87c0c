package org.ctrlbench.experiments.execution;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// A plug-in method that fails in the way that its settings select.
public final class FaultInjectionMethod implements Method<FaultInjectionMethod.Settings> {
  public enum Fault {
    THROW,
    INVALID_POLICY,
    UNSAVABLE_POLICY,
    HALT,
    INFINITE_LOOP
  }

  /// Selects the fault.
  ///
  /// @param pidDirectory where [Fault#INFINITE_LOOP] first creates a file named by its process ID
  public record Settings(Fault fault, String pidDirectory) {}

  @Override
  public String name() {
    return "faulty";
  }

  @Override
  public String summary() {
    return "Injects a fault";
  }

  @Override
  public Class<Settings> settingsType() {
    return Settings.class;
  }

  @Override
  public Settings defaults(Problem problem, Preset preset) {
    return new Settings(Fault.THROW, "");
  }

  @Override
  public Knowledge knowledge(Settings settings) {
    return Knowledge.NOTHING;
  }

  @Override
  public Learner prepare(Problem problem, Settings settings) {
    return _ -> {
      Law law =
          switch (settings.fault()) {
            case THROW -> throw new AssertionError("injected");
            // A gain with too many columns fails only when it is scored.
            case INVALID_POLICY -> new LinearLaw(new double[1][9]);
            // A model file has no format for a lambda.
            case UNSAVABLE_POLICY -> (_, _, v) -> v[0] = 0;
            case HALT -> haltProcess();
            case INFINITE_LOOP -> loopForever(Path.of(settings.pidDirectory()));
          };
      return new Learned(new Policy(problem.frame(), law), 1, null, "");
    };
  }

  private static Law haltProcess() {
    Runtime.getRuntime().halt(7);
    throw new AssertionError("halt returned");
  }

  private static Law loopForever(Path pidDirectory) {
    try {
      Files.createFile(pidDirectory.resolve(String.valueOf(ProcessHandle.current().pid())));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    while (true) {
      Thread.onSpinWait();
    }
  }
}
