package org.ctrlbench.experiments.cli.options;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.run.Trainer;

/// Routes each `--set` assignment to the methods that have its key, or to the method that it names.

final class SettingOverrideRouter {
  private final List<String> assignments;
  private final LinkedHashSet<String> unmatchedAssignments;
  private final Set<String> knownKeys = new LinkedHashSet<>();

  SettingOverrideRouter(List<String> assignments) {
    this.assignments = assignments;
    this.unmatchedAssignments = new LinkedHashSet<>(assignments);
  }

  /// Returns the assignments that apply to the request's method, without any `METHOD.` prefix.
  List<String> selectOverrides(Trainer trainer, Request request) {
    String methodPrefix = request.method() + ".";
    List<String> methodKeys = SettingsBinder.listKeys(trainer.trial(request).settings());
    knownKeys.addAll(methodKeys);
    var overrides = new ArrayList<String>();
    for (String assignment : assignments) {
      boolean isQualified = SettingsBinder.parseKey(assignment).startsWith(methodPrefix);
      if (isQualified || methodKeys.contains(parseFirstSegment(assignment))) {
        overrides.add(assignment.strip().substring(isQualified ? methodPrefix.length() : 0));
        unmatchedAssignments.remove(assignment);
      }
    }
    return overrides;
  }

  /// @throws BadInputException if [#selectOverrides] never returned one of the assignments
  void checkAllMatched() {
    if (unmatchedAssignments.isEmpty()) {
      return;
    }
    String segment = parseFirstSegment(unmatchedAssignments.getFirst());
    if (Methods.listNames().contains(segment)) {
      throw new BadInputException(OptionError.METHOD_NOT_SELECTED, segment);
    }
    throw NameSuggester.createUnknownNameError("setting", segment, knownKeys)
        .withLocation(ErrorLocation.ofKey("--set"));
  }

  private static String parseFirstSegment(String assignment) {
    return SettingsBinder.parseKey(assignment).split("\\.", -1)[0];
  }
}
