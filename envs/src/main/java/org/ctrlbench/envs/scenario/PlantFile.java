package org.ctrlbench.envs.scenario;

/// The task file whose equations are the actual plant. A scenario holds its text, so a stored
/// result does not depend on the file.
///
/// @param name the file name without its directory and `.toml`
public record PlantFile(String name, String text) {}
