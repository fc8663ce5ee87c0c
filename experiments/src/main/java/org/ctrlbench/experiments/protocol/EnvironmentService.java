package org.ctrlbench.experiments.protocol;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.experiments.protocol.FrameChannel.Request;
import org.ctrlbench.experiments.protocol.ServedPlant.TaskDescription;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;

/// The environments and saved policies of one client. Not thread-safe.
public final class EnvironmentService implements RequestHandler {
  /// A task and its options, as on the command line.
  public record PlantArguments(String task, List<String> options) {}

  /// @param plant null in a learner's trial, which has one plant
  private record CreationRequest(long count, @Nullable PlantArguments plant) {}

  private record CreationResponse(int id, TaskDescription description) {}

  private record ObjectReference(int id) {}

  private record ModelReference(@Nullable String model) {}

  private record PolicyResponse(
      int id,
      List<String> observationNames,
      List<String> actionNames,
      @Nullable Double sampleTime) {}

  private record UsageResponse(long episodes, double seconds, long measurements) {}

  private record CountsResponse(UsageResponse usage, Map<String, Number> remaining) {}

  private final Function<@Nullable PlantArguments, ServedPlant> plantFactory;
  private final Map<Integer, VectorEnvironment> environments = new HashMap<>();
  private final Map<Integer, ServedPolicy> policies = new HashMap<>();
  private int lastId;

  public EnvironmentService(Function<@Nullable PlantArguments, ServedPlant> plantFactory) {
    this.plantFactory = plantFactory;
  }

  @Override
  public byte[] handleRequest(Request request) {
    var payload = request.payload();
    return switch (request.code()) {
      case STEP -> getObject(environments, payload.getInt()).applyActions(payload);
      case RESET -> getObject(environments, payload.getInt()).resetEpisodes(payload);
      case APPLY_POLICY -> getObject(policies, payload.getInt()).computeActions(payload);
      case CREATE_ENVIRONMENT ->
          createEnvironment(Payloads.readJson(payload, CreationRequest.class));
      case LOAD_POLICY -> loadPolicy(Payloads.readJson(payload, ModelReference.class).model());
      case GET_COUNTS -> getCounts(Payloads.readJson(payload, ObjectReference.class).id());
      case RELEASE -> {
        int id = Payloads.readJson(payload, ObjectReference.class).id();
        environments.remove(id);
        policies.remove(id);
        yield Payloads.writeEmptyObject();
      }
      default -> throw new BadInputException(ProtocolError.UNEXPECTED_REQUEST, request.code());
    };
  }

  private byte[] createEnvironment(CreationRequest request) {
    ServedPlant plant = plantFactory.apply(request.plant());
    environments.put(++lastId, new VectorEnvironment(plant, request.count()));
    return Payloads.writeJson(new CreationResponse(lastId, plant.getDescription()));
  }

  private byte[] loadPolicy(@Nullable String name) {
    if (name == null) {
      throw new BadInputException(ProtocolError.MISSING_VALUE, "the key 'model'");
    }
    var policy = new ServedPolicy(ModelFile.load(Path.of(name)));
    policies.put(++lastId, policy);
    return Payloads.writeJson(
        new PolicyResponse(
            lastId, policy.getObservationNames(), policy.getActionNames(), policy.getSampleTime()));
  }

  private byte[] getCounts(int id) {
    BudgetMeter meter = getObject(environments, id).getPlant().getMeter();
    PlantUsage usage = meter.getUsage();
    return Payloads.writeJson(
        new CountsResponse(
            new UsageResponse(usage.episodes(), usage.seconds(), usage.measurements()),
            meter.getRemainingBudget().toMap()));
  }

  private static <T> T getObject(Map<Integer, T> objects, int id) {
    T object = objects.get(id);
    if (object == null) {
      throw new BadInputException(ProtocolError.UNKNOWN_OBJECT, id);
    }
    return object;
  }
}
