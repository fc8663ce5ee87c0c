package org.ctrlbench.adp.learn;

import org.ctrlbench.adp.algorithm.AdpAlgorithm;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.TrainingDataSource;
import org.ctrlbench.adp.settings.AdpSettings;

/// The collaborators of one call of a learner, which both iteration loops use.
record LearningRun(
    PlantContext plant,
    AdpSettings settings,
    AdpAlgorithm algorithm,
    TrainingDataSource dataSource,
    DiagnosticsRecorder recorder) {}
