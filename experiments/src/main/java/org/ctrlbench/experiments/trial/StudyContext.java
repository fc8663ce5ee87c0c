package org.ctrlbench.experiments.trial;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.experiments.remote.ExternalLearner;
import org.ctrlbench.experiments.study.LogSource;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyError;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.PlatformInfo;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.Digests;
import org.ctrlbench.models.store.ModelFile;

/// A study with one cached [Trainer] for each task, and its external controllers and learners. It
/// is thread-safe.
public final class StudyContext {
  private final Study study;
  private final List<ExternalController> externalControllers;
  private final List<ExternalLearner> learners;
  private final Map<String, Trainer> trainersByTask = new ConcurrentHashMap<>();
  private final Map<String, AnalyzedLogs> logsByTask = new ConcurrentHashMap<>();
  private final Map<String, TrialSpec> firstTrialsByTask = new HashMap<>();

  public StudyContext(Study study) {
    this(study, List.of(), List.of());
  }

  /// External controllers and learners are passed here and are not part of [Study], so that no
  /// stored file can start a program.
  public StudyContext(
      Study study, List<ExternalController> externalControllers, List<ExternalLearner> learners) {
    this.learners = List.copyOf(learners);
    this.study = study;
    this.externalControllers = List.copyOf(externalControllers);
    study.trials().forEach(spec -> firstTrialsByTask.putIfAbsent(spec.task(), spec));
  }

  public Study getStudy() {
    return study;
  }

  /// Returns the context of `newStudy`, which has the same tasks, with this context's trainers.
  public StudyContext withStudy(Study newStudy) {
    var context = new StudyContext(newStudy, externalControllers, learners);
    context.trainersByTask.putAll(trainersByTask);
    context.logsByTask.putAll(logsByTask);
    return context;
  }

  /// Returns this context with the analysis of a task's logs, so that no trial repeats it.
  public StudyContext withAnalyzedLogs(String taskName, AnalyzedLogs logs) {
    StudyContext context = withStudy(study);
    context.logsByTask.put(taskName, logs);
    return context;
  }

  /// Returns the analysis of a task's logs. A worker process reads and analyzes them on first use.
  ///
  /// @throws BadInputException if their content is not that of the trial keys
  AnalyzedLogs getAnalyzedLogs(String taskName, LogSource source) {
    return logsByTask.computeIfAbsent(
        taskName,
        name -> {
          AnalyzedLogs logs =
              new LogTrainer(getTrainer(name), source.settings())
                  .analyzeLogs(
                      new PlantSpec(Map.of(), source.scenario()),
                      source.files().stream().map(Path::of).toList());
          if (!logs.getDigests().equals(source.digests())) {
            throw new BadInputException(TrialError.LOGS_CHANGED, source.files());
          }
          return logs;
        });
  }

  public Trainer getTrainer(String taskName) {
    return trainersByTask.computeIfAbsent(
        taskName, name -> new Trainer(Tasks.parseTask(name, study.getTask(name).text())));
  }

  /// Returns the physical states from which the study scores on a task.
  public List<double[]> getInitialStates(String taskName) {
    List<double[]> studyStates = study.getTask(taskName).initialStates();
    return studyStates.isEmpty()
        ? getTrainer(taskName).getProblem().scales().initialStates()
        : studyStates;
  }

  /// Finds the model files and pretrained models that a trial's settings name, as in `start_from`.
  public List<String> findModelsInSettings(TrialSpec spec) {
    return Digests.findReferencedModels(resolveTrial(spec, 1).settings()).toList();
  }

  /// Starts the record of a trial from its specification alone.
  RunRecordBuilder createRecordBuilder(TrialSpec spec, int threadCount) {
    var builder = new RunRecordBuilder(spec.task(), spec.createRequest(threadCount));
    if (spec.test() != null) {
      builder.setTestPlant(spec.getScoredPlant());
    }
    return builder.setSampleTime(
        getTrainer(spec.task()).resolveScenario(spec.getScoredPlant()).getSampleTime());
  }

  /// Resolves the settings of `spec`.
  Trial resolveTrial(TrialSpec spec, int threadCount) {
    return getTrainer(spec.task()).trial(spec.createRequest(threadCount));
  }

  /// Loads the model that `spec` scores instead of training; empty if it trains.
  ///
  /// @throws BadInputException if the model has another method, other states or other coordinates
  Optional<Model> loadNamedModel(TrialSpec spec) {
    String name = spec.model();
    if (name == null) {
      return Optional.empty();
    }
    Model model = ModelFile.load(Path.of(name));
    Task task = getTrainer(spec.task()).getTask();
    if (!model.record().method().equals(spec.method())
        || !model.task().equations().getStateNames().equals(task.equations().getStateNames())
        || !Digests.digestJson(model.task().getCoordinates())
            .equals(Digests.digestJson(task.getCoordinates()))) {
      throw new BadInputException(
          TrialError.MODEL_MISMATCH,
          name,
          model.record().method(),
          model.task().name(),
          spec.method(),
          task.name());
    }
    return Optional.of(model);
  }

  /// Returns whether `spec` trains a network on a GPU of this machine.
  public boolean usesGpu(TrialSpec spec) {
    return !spec.isExternal()
        && spec.model() == null
        && resolveTrial(spec, 1).findBackendName().filter(PlatformInfo::isGpuBackend).isPresent();
  }

  /// A learning curve is measured on the first actual plant of its task only.
  boolean hasLearningCurve(TrialSpec spec) {
    TrialSpec firstTrial = firstTrialsByTask.getOrDefault(spec.task(), spec);
    return study.getTask(spec.task()).measurements().learningCurve()
        && spec.test() == null
        && firstTrial.getTrainingPlant().equals(spec.getTrainingPlant());
  }

  ExternalLearner getLearner(TrialSpec spec) {
    return learners.stream()
        .filter(learner -> learner.getName().equals(spec.learner()))
        .findFirst()
        .orElseThrow(() -> new BadInputException(StudyError.LEARNER_MISSING, spec.learner()));
  }

  ExternalController getExternalController(TrialSpec spec) {
    return externalControllers.stream()
        .filter(controller -> controller.getName().equals(spec.getLabel()))
        .findFirst()
        .orElseThrow(
            () -> new BadInputException(TrialError.EXTERNAL_CONTROLLER_MISSING, spec.getLabel()));
  }
}
