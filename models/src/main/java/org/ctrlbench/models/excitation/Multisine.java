package org.ctrlbench.models.excitation;

import java.util.List;

/// A sum of sinusoids on each design input. No two tones have the same frequency, so a regression
/// can separate the effects of the inputs.
///
/// @param tones in order of increasing frequency
public record Multisine(int inputCount, List<Tone> tones) {
  /// One sinusoid.
  ///
  /// @param frequency in rad/s
  /// @param amplitude in the units of the design input
  public record Tone(int inputIndex, double frequency, double amplitude) {}

  /// Copies `tones`.
  public Multisine {
    tones = List.copyOf(tones);
  }

  /// Returns the tones of one input, in order of increasing frequency.
  public List<Tone> getInputTones(int inputIndex) {
    return tones.stream().filter(tone -> tone.inputIndex() == inputIndex).toList();
  }

  /// Returns the design input at `timeSeconds`. Tone k of N has Schroeder's phase π k² / N, which
  /// keeps the crest factor low.
  public double[] computeInput(double timeSeconds) {
    double[] v = new double[inputCount];
    for (int k = 0; k < tones.size(); k++) {
      Tone tone = tones.get(k);
      double phase = Math.PI * k * k / tones.size();
      v[tone.inputIndex()] += tone.amplitude() * Math.sin(tone.frequency() * timeSeconds + phase);
    }
    return v;
  }
}
