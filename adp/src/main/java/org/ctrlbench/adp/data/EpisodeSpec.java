package org.ctrlbench.adp.data;

/// One planned training episode.
///
/// @param initialState in design coordinates
/// @param weight the factor on the episode's rows in a regression
public record EpisodeSpec(double[] initialState, double weight, ExcitationSignal excitation) {
  /// Returns the signal that an episode for `content` adds to the input.
  ExcitationSignal selectExcitation(DataRequest.Content content) {
    return content == DataRequest.Content.EXCITED_INTERVALS ? excitation : ExcitationSignal.NONE;
  }
}
