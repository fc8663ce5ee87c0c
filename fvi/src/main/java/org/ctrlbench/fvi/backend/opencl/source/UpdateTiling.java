package org.ctrlbench.fvi.backend.opencl.source;

/// The division of a layer's weight update among work-items. It affects speed, but no result.
///
/// @param tileInputs the number of inputs in a work-group
/// @param tileUnits the number of units in a work-group; each work-item has four
/// @param itemInputs the number of inputs of a work-item: 1, 2 or 4
/// @param stagedStates the number of states that are copied to local memory at a time
public record UpdateTiling(int tileInputs, int tileUnits, int itemInputs, int stagedStates) {
  public int getGroupSize() {
    return tileUnits / 4 * tileInputs / itemInputs;
  }

  /// Returns the number of work-groups of one member.
  public int countTiles(ParameterLayout layout) {
    int count = 0;
    for (int layer = 0; layer < layout.architecture().getLayerCount(); layer++) {
      count +=
          Math.ceilDiv(layout.getInputCount(layer), tileInputs)
              * Math.ceilDiv(layout.getOutputCount(layer), tileUnits);
    }
    return count;
  }
}
