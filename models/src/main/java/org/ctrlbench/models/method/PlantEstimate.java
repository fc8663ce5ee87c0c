package org.ctrlbench.models.method;

import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;

/// What a method has identified of the actual plant. The state estimator of its controller is
/// designed for this instead of the nominal model.
///
/// @param model the identified model, in coordinates about its own trim
/// @param scenario the identified delay and measurement noise; empty if there are none
public record PlantEstimate(DesignModel model, ScenarioSpec scenario) {}
