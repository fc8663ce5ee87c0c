package example;

import java.util.List;
import java.util.random.RandomGenerator;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;

/// Random search: starts from nominal LQR, and accepts each perturbation of the gain that lowers
/// the cost.
public final class HillClimb implements Method<HillClimb.Settings> {
  private static final Recording RECORDING = Recording.integrals(Accuracy.of(1e-6, 1e-8));

  /// The settings that `--set` can override.
  ///
  /// @param iterations the number of perturbations to evaluate
  /// @param starts the number of initial states from which each gain is evaluated
  /// @param spread the standard deviation of the logarithm of the factor on each entry
  public record Settings(int iterations, int starts, double spread) {
    public Settings {
      Require.between("iterations", iterations, 1, 100_000);
      Require.between("starts", starts, 1, 10_000);
      Require.positive("spread", spread);
    }
  }

  @Override
  public String name() {
    return "climb";
  }

  @Override
  public String summary() {
    return "Random search over a linear gain";
  }

  @Override
  public Class<Settings> settingsType() {
    return Settings.class;
  }

  @Override
  public Settings defaults(Problem problem, Preset preset) {
    return new Settings(40, 8, 0.2);
  }

  @Override
  public Knowledge knowledge(Settings settings) {
    return Knowledge.NOTHING;
  }

  @Override
  public Learner prepare(Problem problem, Settings settings) {
    List<double[]> initialStates =
        Points.latin(problem.coordinates().size(), settings.starts(), 0).stream()
            .map(problem.scales().region()::at)
            .toList();
    return context -> {
      RandomGenerator random = context.random("changes");
      double[][] bestGain = problem.lqr().K();
      double bestCost = computeCost(problem, bestGain, initialStates, context.environment());
      for (int k = 0; k < settings.iterations(); k++) {
        double[][] K = perturbGain(bestGain, settings.spread(), random);
        double cost = computeCost(problem, K, initialStates, context.environment());
        if (cost < bestCost) {
          bestGain = K;
          bestCost = cost;
        }
      }
      return new Learned(createPolicy(problem, bestGain), settings.iterations(), null, "");
    };
  }

  private static double[][] perturbGain(double[][] K, double spread, RandomGenerator random) {
    double[][] perturbed = new double[K.length][K[0].length];
    for (int j = 0; j < K.length; j++) {
      for (int i = 0; i < K[j].length; i++) {
        perturbed[j][i] = K[j][i] * Math.exp(spread * random.nextGaussian());
      }
    }
    return perturbed;
  }

  /// Returns the total cost of one episode from each initial state. The environment counts the
  /// episodes.
  private static double computeCost(
      Problem problem, double[][] K, List<double[]> initialStates, Environment plant) {
    Policy policy = createPolicy(problem, K);
    Controller controller = (_, y, _, v, _) -> policy.act(y, v);
    double totalCost = 0;
    for (double[] initialState : initialStates) {
      Interval interval =
          plant.start(initialState).advance(controller, problem.scales().horizon(), RECORDING);
      if (!interval.completed()) {
        return Double.POSITIVE_INFINITY;
      }
      totalCost += interval.integral(sample -> problem.cost().rate(sample.state(), sample.input()));
    }
    return totalCost;
  }

  private static Policy createPolicy(Problem problem, double[][] K) {
    return new Policy(problem.frame(), new LinearLaw(K));
  }
}
