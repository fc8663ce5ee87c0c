package org.ctrlbench.models.identification;

import org.ctrlbench.envs.design.DesignModel;

/// A model that the data do not rule out.
///
/// @param model in the frame of the identified model, whose trim need not be its equilibrium
/// @param delaySeconds its dead time, as in [IdentificationSummary#inputDelay]
/// @param changedName the parameter, term or delay that differs most from its estimate
/// @param spread for a random draw, its standard deviation in standard errors; otherwise 0
public record PlausibleModel(
    DesignModel model, double delaySeconds, String changedName, double spread) {}
