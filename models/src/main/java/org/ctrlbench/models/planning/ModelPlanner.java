package org.ctrlbench.models.planning;

import java.util.Optional;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;

/// A model-based method with its settings, which can be prepared for any model of the task.
@FunctionalInterface
interface ModelPlanner {
  Learner preparePlanner(Problem problem, Optional<Law> previousLaw);
}
