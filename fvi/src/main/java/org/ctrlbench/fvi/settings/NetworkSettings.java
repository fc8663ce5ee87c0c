package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// The architecture and initialization of the value network.
///
/// @param memberCount the number of perceptrons whose values are averaged
/// @param depth the number of hidden layers in each member
/// @param width the number of units in each hidden layer
/// @param beta the sharpness of the softplus on the diagonal of L

public record NetworkSettings(
    @JsonProperty("start") Initialization initialization,
    @JsonProperty("members") int memberCount,
    int depth,
    int width,
    double beta) {
  private static final int MAX_HIDDEN_WEIGHT_COUNT = 20_000_000;

  /// The choice of features and initial weights.
  public enum Initialization {
    /// Dimensionless features, and weights for which the value equals the LQR cost-to-go.
    LQR,
    /// Features in design units, and small random weights.
    PUBLISHED
  }

  public NetworkSettings {
    checkSize(memberCount, depth, width, beta);
  }

  /// Checks the size limits, which apply to settings and to model files.
  public static void checkSize(int memberCount, int depth, int width, double beta) {
    Require.between("network.members", memberCount, 1, 64);
    Require.between("network.depth", depth, 1, 16);
    Require.between("network.width", width, 1, 2048);
    Require.between("network.beta", beta, 0.01, 100);
    Require.between(
        "network.members × depth × width²",
        (double) memberCount * depth * width * width,
        1,
        MAX_HIDDEN_WEIGHT_COUNT);
  }
}
