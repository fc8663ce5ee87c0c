package org.ctrlbench.ipa;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprParser;

/// The references and the probes of IPA's episode, in design coordinates. Immutable.
final class EpisodeSignals {
  private final CompiledFunction function;
  private final double[] heldProbe;

  /// @throws BadInputException if an expression is invalid
  EpisodeSignals(IpaSettings settings, Coordinates coordinates) {
    var expressions = new ArrayList<Expr>();
    expressions.addAll(
        parseSignals("reference", settings.reference(), coordinates.feedbackStateCount()));
    expressions.addAll(parseSignals("probe", settings.probe(), coordinates.getInputCount()));
    this.function = CompiledFunction.compile(expressions, List.of(List.of("t")));
    this.heldProbe = settings.heldProbe();
  }

  /// Writes the reference of each feedback state, then the probe of each input.
  void evaluateSignals(double timeSeconds, double[] values) {
    function.evaluate(
        new double[] {timeSeconds}, CompiledFunction.UNUSED, CompiledFunction.UNUSED, values);
  }

  /// Draws a random sign, and a magnitude from 30 % to 100 % of the amplitude, for each input.
  double[] drawHeldOffsets(double stageAmplitude, SplittableRandom random) {
    return Arrays.stream(heldProbe)
        .map(amplitude ->
            stageAmplitude
                * amplitude
                * (random.nextBoolean() ? 1 : -1)
                * random.nextDouble(0.3, 1))
        .toArray();
  }

  /// Parses the setting `key` as expressions in t. An empty list gives `count` zeros.
  private static List<Expr> parseSignals(String key, List<String> texts, int count) {
    List<String> expressions = texts.isEmpty() ? Collections.nCopies(count, "0") : texts;
    return BadInputException.at(
        key,
        () ->
            expressions.stream()
                .map(text -> ExprParser.parseExpression(text, List.of("t")))
                .toList());
  }
}
