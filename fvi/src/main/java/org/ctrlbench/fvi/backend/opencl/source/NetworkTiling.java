package org.ctrlbench.fvi.backend.opencl.source;

/// The division of a network pass among work-items. It affects speed, but no result.
///
/// @param blockStates the number of states in a work-group
/// @param itemStates the number of states of a work-item: 1, 2 or a multiple of 4
/// @param unitItems the number of work-items that share the units of one state
/// @param stagedWeights the number of weights that are copied to local memory at a time; 0 to read
///   them from global memory
public record NetworkTiling(int blockStates, int itemStates, int unitItems, int stagedWeights) {
  public int getGroupSize() {
    return blockStates / itemStates * unitItems;
  }

  /// Returns the local memory of a work-group without its staged weights, including any padding.
  static long computeBlockBytes(ParameterLayout layout, int blockStates) {
    int rowCount = layout.getMaxUnitCount() + 3 * layout.architecture().featureCount();
    return (long) Float.BYTES * (rowCount * blockStates + 8);
  }
}
