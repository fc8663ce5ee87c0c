package org.ctrlbench.envs.sampling;

/// The commands of one trajectory that are on their way to the actuator. Not thread-safe.
public final class CommandQueue {
  private final int inputCount;
  private final double[] commands;
  private int writeOffset;
  private int readOffset;

  /// Creates a queue that returns `trimInput` for the first `delaySampleCount` reads.
  public CommandQueue(int delaySampleCount, double[] trimInput) {
    this.inputCount = trimInput.length;
    this.commands = new double[(delaySampleCount + 2) * inputCount];
    for (int k = 0; k < delaySampleCount; k++) {
      addCommand(trimInput);
    }
  }

  public void addCommand(double[] command) {
    for (int j = 0; j < inputCount; j++) {
      commands[writeOffset + j] = command[j];
    }
    writeOffset = advanceOffset(writeOffset);
  }

  /// Writes the oldest command to `result`, and removes it.
  public void removeCommand(double[] result) {
    for (int j = 0; j < inputCount; j++) {
      result[j] = commands[readOffset + j];
    }
    readOffset = advanceOffset(readOffset);
  }

  private int advanceOffset(int offset) {
    return offset + inputCount == commands.length ? 0 : offset + inputCount;
  }
}
