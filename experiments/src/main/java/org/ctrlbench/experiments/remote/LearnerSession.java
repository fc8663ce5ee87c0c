package org.ctrlbench.experiments.remote;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.experiments.protocol.EnvironmentService;
import org.ctrlbench.experiments.protocol.FrameChannel;
import org.ctrlbench.experiments.protocol.NominalModelService;
import org.ctrlbench.experiments.protocol.Payloads;
import org.ctrlbench.experiments.protocol.ProtocolError;
import org.ctrlbench.experiments.protocol.RequestCode;
import org.ctrlbench.experiments.protocol.RequestHandler;
import org.ctrlbench.experiments.protocol.ResponseCode;
import org.ctrlbench.experiments.protocol.ServedPlant;
import org.ctrlbench.experiments.protocol.ServedPlant.TaskDescription;
import org.ctrlbench.experiments.remote.LearnerResult.Submission;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.jspecify.annotations.Nullable;

/// One run of an [ExternalLearner]: serves its requests, and scores the policies that it submits.
final class LearnerSession<T> implements RequestHandler {
  private record TrialDescription(
      long seed, TaskDescription description, Map<String, Number> budget) {}

  /// @param error the exception that ended the learner's trial
  private record TrialEnd(@Nullable String error, boolean isExhausted) {}

  private final ExternalLearner learner;
  private final Trainer trainer;
  private final Request request;
  private final Function<Policy, T> scorer;
  private final ServedPlant plant;
  private final EnvironmentService environments;
  private final NominalModelService model;
  private final List<Submission<T>> submissions = new ArrayList<>();
  private boolean isConnected;
  private @Nullable TrialEnd trialEnd;

  /// The start of the current period of training; scoring interrupts it.
  private long startNanos;

  private long trainNanos;

  LearnerSession(
      ExternalLearner learner, Trainer trainer, Request request, Function<Policy, T> scorer) {
    this.learner = learner;
    this.trainer = trainer;
    this.request = request;
    this.scorer = scorer;
    plant = new ServedPlant(trainer, request.getPlant(), request.budget(), request.seed());
    environments = new EnvironmentService(_ -> plant);
    model = new NominalModelService(trainer.getTask());
  }

  LearnerResult<T> runProcess(Optional<Duration> timeLimit) {
    Optional<LearningFailure> failure;
    try (var process = new LearnerProcess(learner, request.threadCount(), timeLimit)) {
      serveRequests(process);
      failure = findFailure();
    } catch (LearningFailure e) {
      failure = Optional.of(e);
    }
    PlantUsage usage = plant.getMeter().getUsage();
    return new LearnerResult<>(
        List.copyOf(submissions),
        Counts.of(submissions.size(), usage, model.getUsage()),
        trainNanos / 1e9,
        model.getKnowledge(),
        plant.getDescription().sampleTime(),
        failure);
  }

  @Override
  public byte[] handleRequest(FrameChannel.Request frame) {
    return switch (frame.code()) {
      case START_TRIAL -> {
        if (!isConnected) {
          isConnected = true;
          startNanos = System.nanoTime();
        }
        yield Payloads.writeJson(
            new TrialDescription(request.seed(), plant.getDescription(), request.budget().toMap()));
      }
      case END_TRIAL -> {
        trialEnd = Payloads.readJson(frame.payload(), TrialEnd.class);
        yield Payloads.writeEmptyObject();
      }
      case GET_MODEL, EVALUATE_MODEL -> model.handleRequest(frame);
      default -> environments.handleRequest(frame);
    };
  }

  /// Returns when the learner has exited. It may save its own results after its trial has ended.
  private void serveRequests(LearnerProcess process) {
    while (trialEnd == null) {
      FrameChannel.Request frame = process.readRequest().orElse(null);
      if (frame == null) {
        process.requireSuccessfulExit();
        return;
      }
      if (isConnected) {
        long nanos = System.nanoTime();
        trainNanos += nanos - startNanos;
        startNanos = nanos;
      }
      if (frame.code() == RequestCode.SUBMIT_POLICY) {
        scorePolicy(process);
        startNanos = System.nanoTime();
        process.writeResponse(ResponseCode.OK, new byte[0]);
      } else {
        process.respondToRequest(frame, this);
      }
    }
    process.awaitExit();
  }

  private Optional<LearningFailure> findFailure() {
    if (trialEnd != null && trialEnd.error() != null) {
      return Optional.of(
          new LearningFailure(Status.FAILED, RemoteError.LEARNER_RAISED, trialEnd.error()));
    }
    if (!submissions.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        trialEnd != null && trialEnd.isExhausted()
            ? new LearningFailure(
                Status.INSUFFICIENT_DATA,
                RemoteError.BUDGET_SPENT_BEFORE_SUBMISSION,
                request.budget())
            : new LearningFailure(
                Status.FAILED,
                isConnected ? RemoteError.NOTHING_SUBMITTED : RemoteError.NEVER_CONNECTED));
  }

  private void scorePolicy(LearnerProcess process) {
    var law =
        new ObservationLaw(
            trainer.getTask(),
            ServedPlant.resolveSampledScenario(trainer, request.getPlant()),
            (trajectoryIds, observations) -> requestActions(process, trajectoryIds, observations));
    T value = scorer.apply(new Policy(trainer.getTask().frame(), law));
    submissions.add(new Submission<>(value, plant.getMeter().getUsage()));
  }

  private double[][] requestActions(
      LearnerProcess process, long[] trajectoryIds, double[][] observations) {
    int count = trajectoryIds.length;
    byte[] payloadBytes =
        new byte[Integer.BYTES + count * Long.BYTES + Payloads.countBytes(observations)];
    ByteBuffer payload = Payloads.wrapBytes(payloadBytes);
    payload.putInt(count);
    for (long id : trajectoryIds) {
      payload.putLong(id);
    }
    Payloads.putRows(payload, observations);
    process.writeResponse(ResponseCode.COMPUTE_ACTIONS, payloadBytes);
    FrameChannel.Request frame = process.readRequest().orElseThrow(process::createExitFailure);
    if (frame.code() == RequestCode.END_TRIAL) {
      process.respondToRequest(frame, this);
      process.awaitExit();
      String error = trialEnd == null ? null : trialEnd.error();
      throw new LearningFailure(Status.FAILED, RemoteError.POLICY_RAISED, error);
    }
    try {
      if (frame.code() != RequestCode.RETURN_ACTIONS) {
        throw new BadInputException(ProtocolError.UNEXPECTED_REQUEST, frame.code());
      }
      return Payloads.readRows(
          "The policy's action", frame.payload(), count, plant.getDescription().actions().size());
    } catch (BadInputException e) {
      throw new LearningFailure(Status.FAILED, e.getDetail());
    }
  }
}
