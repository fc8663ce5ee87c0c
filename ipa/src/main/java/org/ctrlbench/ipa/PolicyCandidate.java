package org.ctrlbench.ipa;

import org.ctrlbench.models.policy.Policy;

/// A policy that was learned from one stage of the episode.
record PolicyCandidate(Policy policy, IpaDiagnostics diagnostics) {}
