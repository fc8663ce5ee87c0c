package org.ctrlbench.export;

import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;

/// Creates models with every kind of control law.
final class ExportTestModels {
  private ExportTestModels() {}

  /// Loads a built-in task, or a task file of the test resources.
  static Task loadTask(String name) {
    return !Tasks.BUILT_IN.contains(name)
        ? Tasks.parseTask(
            name, TomlSource.readResource(ExportTestModels.class, name + ".toml").text())
        : Tasks.load(name);
  }

  static Model trainModel(String taskName, Request request) {
    return new Trainer(loadTask(taskName)).train(request).model().orElseThrow();
  }

  static Model trainLqr(String taskName) {
    return trainModel(taskName, Request.of("lqr"));
  }

  static Model replaceLaw(Model model, Law law) {
    return new Model(model.task(), new Policy(model.policy().frame(), law), model.record());
  }

  static Law createGreedyLaw(Task task) {
    Problem problem = Problem.of(task);
    return new GreedyLaw(
        new QuadraticCritic(problem.lqr().P()), problem.model().getInputGain(), task.cost());
  }

  /// Returns an actor with random weights for the task `edge-cases`.
  static Law createActorLaw(Task task) {
    List<String> names = task.getCoordinates().getFeedbackStateNames();
    List<Basis> bases =
        List.of(
            Basis.parse(List.of("M(1, 2, 3)"), names),
            Basis.parse(List.of("sin(lambda) * M(1)"), names));
    var random = new SplittableRandom(3);
    double[][] weights =
        bases.stream()
            .map(basis -> random.doubles(basis.size(), -1, 1).toArray())
            .toArray(double[][]::new);
    double[][] mixingMatrix = {{1, 0.5}, {-0.3, 2}};
    var critic = new QuadraticCritic(Problem.of(task).lqr().P());
    return new ActorLaw(bases, weights, mixingMatrix, task.cost().input(), critic);
  }

  /// Returns two members with random weights, which exercise more of the code than trained ones.
  static Model createNetworkModel(String taskName, boolean hasLinearLastDiagonal) {
    return createNetworkModel(trainLqr(taskName), 2, hasLinearLastDiagonal);
  }

  static Model createNetworkModel(Model lqr, int hiddenLayerCount, boolean hasLinearLastDiagonal) {
    Task task = lqr.task();
    FeatureMap features = FeatureMap.createIdentity(task.getCoordinates());
    var architecture =
        new NetworkArchitecture(
            features.getFeatureCount(), hiddenLayerCount, 16, 2.5, hasLinearLastDiagonal);
    var random = new SplittableRandom(4);
    int parameterCount = architecture.getParameterCount();
    var members = List.of(new float[parameterCount], new float[parameterCount]);
    for (float[] member : members) {
      for (int k = 0; k < member.length; k++) {
        member[k] = (float) (0.15 * random.nextGaussian());
      }
    }
    var critic = new NetworkCritic(features, new EnsembleWeights(architecture, members));
    InputGain gain = Problem.of(task).model().getInputGain();
    return replaceLaw(lqr, new GreedyLaw(critic, gain, task.cost()));
  }
}
