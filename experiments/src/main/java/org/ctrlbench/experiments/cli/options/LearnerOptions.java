package org.ctrlbench.experiments.cli.options;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.experiments.remote.ExternalLearner;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Require;
import picocli.CommandLine.Option;

/// The options that add learning methods which run in another process.
public final class LearnerOptions {
  private static final String TIMEOUT_OPTION = "--learner-timeout";
  private static final Pattern ASSIGNMENT =
      Pattern.compile("(?s)\\s*([\\p{L}\\p{N}][\\p{L}\\p{N}_.+-]{0,59}?)\\s*=\\s*(\\S.*)");

  @Option(
      names = "--learner",
      order = 25,
      paramLabel = "NAME=COMMAND",
      description = "A method of your own, which uses the Python client. Repeatable.")
  List<String> assignments = new ArrayList<>();

  @Option(
      names = TIMEOUT_OPTION,
      order = 26,
      paramLabel = "SECONDS",
      description = "A learner fails if it sends no request for this long. Default: 600.")
  double timeoutSeconds = 600;

  public boolean isEmpty() {
    return assignments.isEmpty();
  }

  /// Parses the learners, and starts none.
  public List<ExternalLearner> loadLearners() {
    Require.between(TIMEOUT_OPTION, timeoutSeconds, 0.001, 1e7);
    Duration timeout = Duration.ofMillis(Math.round(1000 * timeoutSeconds));
    var usedNames = new HashSet<>(isEmpty() ? List.of() : Methods.listNames());
    usedNames.add(ExternalController.METHOD);
    var learners = new ArrayList<ExternalLearner>();
    for (String assignment : assignments) {
      Matcher matcher = ASSIGNMENT.matcher(assignment);
      if (!matcher.matches()) {
        throw new BadInputException(OptionError.INVALID_LEARNER, assignment);
      }
      String name = matcher.group(1);
      if (!usedNames.add(name.toLowerCase(Locale.ROOT))) {
        throw new BadInputException(OptionError.LEARNER_NAME_IN_USE, name);
      }
      learners.add(new ExternalLearner(name, matcher.group(2), timeout, TIMEOUT_OPTION));
    }
    return learners;
  }
}
