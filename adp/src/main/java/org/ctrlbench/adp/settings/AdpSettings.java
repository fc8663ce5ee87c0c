package org.ctrlbench.adp.settings;

import java.util.List;

/// The settings that the four methods share.
public interface AdpSettings {
  int MAX_ITERATION_COUNT = 100_000;

  /// The number of iterations; with sampled states, the maximum for one pass.
  int iterationCount();

  /// The critic's basis Φ.
  List<String> criticBasis();

  InitialPolicySettings initial();

  DataSettings data();

  SearchSettings search();

  /// The actor's basis Ψ; empty for a method that knows g.
  default List<String> actorBasis() {
    return List.of();
  }

  /// The basis Θ of the input-free part of the Hamiltonian; if it is empty, Φ is used.
  default List<String> driftBasis() {
    return List.of();
  }

  /// Whether the nominal model is fitted to plant data before it is used.
  default boolean calibrate() {
    return false;
  }
}
