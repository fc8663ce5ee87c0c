package org.ctrlbench.fvi.dl4j;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for reading and writing Deeplearning4j files.
enum Dl4jError implements ErrorCode {
  CORRUPT_FILE("{file} is not a valid Deeplearning4j network: {reason}."),
  WRONG_PARAMETER_COUNT("{file} has {actual:parameter}, but its architecture requires {expected}."),
  NON_FINITE_PARAMETER("parameter {index} of {file} is {value}."),
  LIBRARY_NOT_LOADED(
      "Saving a network requires ND4J's native library for {platform}, which failed to load ({rootCause}). Check that the DL4J jars and the nd4j-native, openblas and javacpp jars for {platform} are on the class path, and that ~/.javacpp is writable."),
  UNSUPPORTED_PLATFORM(
      "Saving a network requires ND4J's native library for {platform}, which failed to load ({rootCause}). ND4J supports only {supportedPlatforms}.");

  private final String template;

  Dl4jError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
