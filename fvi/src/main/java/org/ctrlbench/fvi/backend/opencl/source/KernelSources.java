package org.ctrlbench.fvi.backend.opencl.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.opencl.driver.KernelSource;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FastSubsystem;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.problem.SymbolicFunction;

/// Assembles each program from constants, generated functions and the `.cl` resources. The
/// network's programs depend only on its architecture, and the rollout's only on the closed loop.
public final class KernelSources {
  public static final int ROLLOUT_GROUP_SIZE = 64;

  private final StringBuilder program = new StringBuilder();

  private KernelSources() {
    appendResource("common.cl");
  }

  /// Creates `backpropagate_minibatch` if `training` is set, and otherwise `evaluate_members`.
  public static KernelSource createNetworkKernel(
      ParameterLayout layout, NetworkTiling tiling, boolean training) {
    NetworkArchitecture architecture = layout.architecture();
    return new KernelSources()
        .appendLayout(layout)
        .defineMacro("TRAINING", training ? 1 : 0)
        .defineMacro("FEATURE_COUNT", architecture.featureCount())
        .defineMacro("SOFTPLUS_COUNT", architecture.getSoftplusCount())
        .defineFloat("BETA", architecture.beta())
        .defineFloat("MIN_DIAGONAL", NetworkArchitecture.MIN_DIAGONAL)
        .defineMacro("BLOCK_ROWS", layout.getMaxUnitCount())
        .defineMacro("BLOCK_STATES", tiling.blockStates())
        .defineMacro("ITEM_STATES", tiling.itemStates())
        .defineMacro("UNIT_ITEMS", tiling.unitItems())
        .defineMacro("STAGED_WEIGHTS", tiling.stagedWeights())
        .appendResource("network.cl")
        .buildKernel(
            training ? "backpropagate_minibatch" : "evaluate_members", tiling.getGroupSize());
  }

  public static KernelSource createUpdateKernel(ParameterLayout layout, UpdateTiling tiling) {
    return new KernelSources()
        .appendLayout(layout)
        .defineFloat("WEIGHT_DECAY", OptimizerSpec.WEIGHT_DECAY)
        .defineFloat("FIRST_MOMENT_RATE", 1 - OptimizerSpec.FIRST_MOMENT_DECAY)
        .defineFloat("SECOND_MOMENT_RATE", 1 - OptimizerSpec.SECOND_MOMENT_DECAY)
        .defineMacro("TILE_INPUTS", tiling.tileInputs())
        .defineMacro("TILE_UNITS", tiling.tileUnits())
        .defineMacro("ITEM_INPUTS", tiling.itemInputs())
        .defineMacro("STAGED_STATES", tiling.stagedStates())
        .appendResource("update.cl")
        .buildKernel("update_parameters", tiling.getGroupSize());
  }

  public static KernelSource createRolloutKernel(
      SymbolicClosedLoop loop, RolloutPerturbation perturbation) {
    FeatureMap featureMap = loop.getFeatureMap();
    SymbolicFunction noise = perturbation.createNoiseUpdate(loop);
    return new KernelSources()
        .defineMacro("ROLLOUT_GROUP_SIZE", ROLLOUT_GROUP_SIZE)
        .defineMacro("STATE_COUNT", loop.getStateCount())
        .defineMacro("FEEDBACK_COUNT", featureMap.periods().length)
        .defineMacro("FEATURE_COUNT", featureMap.getFeatureCount())
        .defineMacro("SLOW_FEATURE_COUNT", featureMap.getSlowFeatureCount())
        .defineMacro("SAMPLE_SIZE", "(2 * FEATURE_COUNT + 2)")
        .defineMacro("SIGNAL_COUNT", perturbation.getSignalCount())
        .defineMacro("NOISE_COUNT", noise.outputs().size())
        .defineMacro("GAUSSIAN_COUNT", noise.arguments().get(1).size())
        .defineDouble("SCALE", featureMap.scale())
        .defineDouble("VALUE_OFFSET", TargetSpec.VALUE_OFFSET)
        .defineDouble("TARGET_DERIVATIVE_CHANGE", RolloutSpec.TARGET_DERIVATIVE_CHANGE)
        .defineDouble("MAX_DERIVATIVE_CHANGE", RolloutSpec.MAX_DERIVATIVE_CHANGE)
        .defineDouble("MAX_STEP_REDUCTION", RolloutSpec.MAX_STEP_REDUCTION)
        .defineDouble("MAX_STEP_GROWTH", RolloutSpec.MAX_STEP_GROWTH)
        .defineArray(
            "double PERIODS",
            Arrays.stream(Arrays.copyOf(featureMap.periods(), loop.getStateCount())))
        .defineFunction("encode_state", featureMap.createEncoder())
        .defineFunction("advance_noise", noise)
        .defineFunction("evaluate_dynamics", loop.createDynamics(perturbation))
        .appendFastSubsystem(loop.getFastSubsystem())
        .appendResource("rollout.cl")
        .buildKernel("advance_rollouts", ROLLOUT_GROUP_SIZE);
  }

  private KernelSources appendLayout(ParameterLayout layout) {
    int depth = layout.architecture().depth();
    return defineMacro("DEPTH", depth)
        .defineMacro("INPUT_COUNT", layout.getInputCount(0))
        .defineMacro("WIDTH", layout.getWidth())
        .defineMacro("OUTPUT_COUNT", layout.getOutputCount(depth))
        .defineMacro("MEMBER_SIZE", layout.getMemberSize())
        .defineMacro("TRACE_SIZE", layout.getTraceSize())
        .defineMacro("SAMPLE_SIZE", layout.getSampleSize())
        .appendResource("layout.cl");
  }

  private KernelSources appendFastSubsystem(FastSubsystem subsystem) {
    defineMacro("FAST_COUNT", subsystem.stateIndices().size());
    if (subsystem.stateIndices().isEmpty()) {
      return this;
    }
    return defineDouble("NEWTON_TOLERANCE", FastSubsystem.NEWTON_TOLERANCE)
        .defineMacro("MAX_EVALUATION_COUNT", FastSubsystem.MAX_EVALUATION_COUNT)
        .defineArray("int FAST_INDICES", subsystem.stateIndices().stream().mapToDouble(i -> i))
        .defineArray("double FAST_HALF_RANGES", subsystem.halfRanges().stream().mapToDouble(x -> x))
        .defineArray(
            "double FAST_DIRECTIONS",
            Arrays.stream(subsystem.directions()).flatMapToDouble(Arrays::stream))
        .defineFunction("evaluate_fast_jacobian", subsystem.jacobian())
        .appendResource("fast_states.cl");
  }

  private KernelSources defineMacro(String name, Object value) {
    program.append("#define " + name + " " + value + "\n");
    return this;
  }

  private KernelSources defineDouble(String name, double value) {
    return defineMacro(name, "(" + TapePrinter.printDouble(value) + ")");
  }

  private KernelSources defineFloat(String name, double value) {
    return defineMacro(name, Float.toHexString((float) value) + "f");
  }

  private KernelSources defineArray(String declaration, DoubleStream values) {
    String entries = values.mapToObj(TapePrinter::printDouble).collect(Collectors.joining(", "));
    program.append("__constant " + declaration + "[] = {" + entries + "};\n");
    return this;
  }

  private KernelSources defineFunction(String name, SymbolicFunction function) {
    program.append(TapePrinter.printFunction(name, function));
    return this;
  }

  /// Appends a resource without its comments, whose characters some compilers reject.
  private KernelSources appendResource(String name) {
    try (InputStream stream =
        Objects.requireNonNull(KernelSources.class.getResourceAsStream(name), name)) {
      program.append(
          new String(stream.readAllBytes(), StandardCharsets.UTF_8).replaceAll("//.*", ""));
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private KernelSource buildKernel(String name, int groupSize) {
    return new KernelSource(program.toString(), name, groupSize);
  }
}
