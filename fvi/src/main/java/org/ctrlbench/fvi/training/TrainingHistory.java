package org.ctrlbench.fvi.training;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/// The diagnostics of a run, for its record and its checkpoint.
///
/// @param training the work of the main iterations, which the record's counts repeat
/// @param evaluation the work of validation episodes and RTDP rollouts
/// @param losses the final loss of each fit, beginning with those of the warm start
/// @param selectedIteration the iteration whose network is the result

record TrainingHistory(
    WorkCounts training,
    WorkCounts warmStart,
    WorkCounts evaluation,
    List<Double> losses,
    @JsonProperty("surveys") List<ValidationResult> validations,
    @JsonProperty("kept_iteration") int selectedIteration) {
  static final TrainingHistory EMPTY =
      new TrainingHistory(
          WorkCounts.ZERO, WorkCounts.ZERO, WorkCounts.ZERO, List.of(), List.of(), 0);

  /// The validation of the network after an iteration; iteration 0 is the initial network.
  ///
  /// @param failureCount the number of episodes that did not reach the goal
  /// @param meanCost the mean cost of the successful episodes; 0 if there are none
  /// @param maxCost their maximum cost; 0 if there are none
  record ValidationResult(
      int iteration,
      @JsonProperty("failures") int failureCount,
      double meanCost,
      @JsonProperty("worst_cost") double maxCost) {}

  /// Returns whether the network of `iteration` should replace the selected one. Fewer failures
  /// take priority. On a tie, cFVI prefers the lower cost, and rFVI the later network because it
  /// trades nominal cost for robustness. The initial network is always replaced.
  boolean isImprovement(int iteration, boolean robust) {
    ValidationResult selected = findValidation(selectedIteration).orElse(null);
    ValidationResult candidate = findValidation(iteration).orElse(null);
    if (selectedIteration == 0 || selected == null) {
      return true;
    }
    if (candidate == null) {
      return false;
    }
    return candidate.failureCount != selected.failureCount
        ? candidate.failureCount < selected.failureCount
        : robust || candidate.meanCost <= selected.meanCost;
  }

  /// Returns a warning if the last network has more validation failures than the selected one.
  Optional<String> formatRegressionWarning(int lastIteration) {
    int lastFailureCount =
        findValidation(lastIteration).map(ValidationResult::failureCount).orElse(0);
    return findValidation(selectedIteration)
        .filter(selected -> selected.failureCount < lastFailureCount)
        .map(selected ->
            "The result is the network of iteration %s, which failed in %s of the validation episodes. The last network failed in %s."
                .formatted(selected.iteration, selected.failureCount, lastFailureCount));
  }

  Optional<ValidationResult> findValidation(int iteration) {
    return validations.stream().filter(result -> result.iteration == iteration).findFirst();
  }

  TrainingHistory withFit(boolean isWarmStart, WorkCounts work, double loss) {
    return new TrainingHistory(
        isWarmStart ? training : training.addCounts(work),
        isWarmStart ? warmStart.addCounts(work) : warmStart,
        evaluation,
        appendElement(losses, loss),
        validations,
        selectedIteration);
  }

  TrainingHistory withEvaluation(WorkCounts work) {
    return new TrainingHistory(
        training, warmStart, evaluation.addCounts(work), losses, validations, selectedIteration);
  }

  TrainingHistory withValidation(ValidationResult result) {
    return new TrainingHistory(
        training,
        warmStart,
        evaluation,
        losses,
        appendElement(validations, result),
        selectedIteration);
  }

  TrainingHistory withSelectedIteration(int iteration) {
    return new TrainingHistory(training, warmStart, evaluation, losses, validations, iteration);
  }

  private static <T> List<T> appendElement(List<T> list, T element) {
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }
}
