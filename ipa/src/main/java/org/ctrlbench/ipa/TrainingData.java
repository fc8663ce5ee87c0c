package org.ctrlbench.ipa;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.ipa.ExcitationStage.Termination;
import org.ctrlbench.models.method.PlantEstimate;

/// The input of IPA's regression.
///
/// @param frame the frame of the stages' coordinates
/// @param estimate the model for the actual plant
/// @param noiseLevel the noise of the windows relative to their increments; 0 for exact integrals
/// @param termination why the episode ended early, if it did
/// @param plantEstimate the identified plant, for the state estimator; empty for exact integrals
record TrainingData(
    List<ExcitationStage> stages,
    Frame frame,
    ModelEstimate estimate,
    double noiseLevel,
    Optional<Termination> termination,
    Optional<PlantEstimate> plantEstimate) {}
