package org.ctrlbench.models.method;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.models.problem.Problem;

/// A learning algorithm, found through [java.util.ServiceLoader].
///
/// Its settings `S` are a record of numbers, booleans, strings, enums, lists and nested records.
/// They start as [#defaults]; the task file and then the request override components by their
/// snake_case names. The record's constructor rejects invalid values, usually with [Require].
public interface Method<S extends Record> {
  /// Returns the unique name, in lower case.
  String name();

  /// Returns a one-line description.
  String summary();

  /// Returns the sort key of this method in tables. Built-in methods are below 100.
  default int rank() {
    return 100;
  }

  /// Returns when a comparison that lists no methods includes this one.
  default DefaultSelection getDefaultSelection() {
    return DefaultSelection.ALWAYS;
  }

  /// Returns the method whose settings this one has. A task's table for that method applies to this
  /// one too, before its own.
  default Optional<String> getBaseMethodName() {
    return Optional.empty();
  }

  /// Returns the class of the settings record.
  Class<S> settingsType();

  /// Returns settings that are derived from the task alone. For [Preset#PAPER] they select the
  /// published algorithm, and the task's `[paper.NAME]` table supplies the published values.
  S defaults(Problem problem, Preset preset);

  /// Returns whether the paper preset applies only to tasks that have a `[paper.NAME]` table.
  default boolean paperNeedsTaskSettings() {
    return true;
  }

  /// Returns the parts of the model that learning may read. Reading any other part fails the run.
  Knowledge knowledge(S settings);

  /// Returns the differences between `settings` and the published algorithm, one sentence each.
  default List<String> departures(S settings) {
    return List.of();
  }

  /// Returns the name of the numerical back end that training on `device` uses on this machine;
  /// empty if the method has only one. It is part of a trial's key and of its record, so it must
  /// not depend on whether learning has run.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if `device` is not available
  default Optional<String> getBackendName(Problem problem, S settings, Device device) {
    return Optional.empty();
  }

  /// Returns the reason that `settings` cannot learn from [LearningContext#loggedDataset]; empty if
  /// they can.
  default Optional<String> whyNotFromLog(S settings) {
    return Optional.of("it has no form that works from recorded data.");
  }

  /// Selects initial policies, bases and excitation signals, and loads any library. This step may
  /// read the whole nominal model, has no access to the plant, and does not count as training time.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if the settings do not fit the task
  /// @throws LearningFailure if the method cannot run on this task or this machine
  Learner prepare(Problem problem, S settings);

  /// Like [#prepare(Problem, Record)], for a method that can train on several devices.
  default Learner prepare(Problem problem, S settings, Device device) {
    return prepare(problem, settings);
  }
}
