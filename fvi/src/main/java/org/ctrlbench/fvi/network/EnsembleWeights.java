package org.ctrlbench.fvi.network;

import java.util.List;

/// The immutable weights of a value network. Each member's value is |L(z)ᵀe|², and the network's
/// value is their mean. The arrays are copied on construction and on access.
///
/// @param members each member's parameters, in the order of [NetworkArchitecture#getWeightOffset]

public record EnsembleWeights(NetworkArchitecture architecture, List<float[]> members) {
  public EnsembleWeights {
    members = copyMembers(members);
    for (float[] member : members) {
      if (member.length != architecture.getParameterCount()) {
        throw new IllegalArgumentException(
            "%s requires %s parameters per member, but a member has %s."
                .formatted(architecture, architecture.getParameterCount(), member.length));
      }
    }
  }

  @Override
  public List<float[]> members() {
    return copyMembers(members);
  }

  public int getMemberCount() {
    return members.size();
  }

  /// Returns whether every weight is finite.
  public boolean isFinite() {
    for (float[] member : members) {
      for (float weight : member) {
        if (!Float.isFinite(weight)) {
          return false;
        }
      }
    }
    return true;
  }

  private static List<float[]> copyMembers(List<float[]> members) {
    return members.stream().map(float[]::clone).toList();
  }
}
