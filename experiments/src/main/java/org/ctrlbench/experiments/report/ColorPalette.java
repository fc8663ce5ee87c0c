package org.ctrlbench.experiments.report;

import java.awt.Color;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.jfree.chart.renderer.PaintScale;

/// Colors that remain distinguishable with a color-vision deficiency.
final class ColorPalette {
  /// The color of reference series and of missing values in a heat map.
  static final Color NEUTRAL_COLOR = new Color(0x888888);

  /// The Okabe-Ito palette with a darker yellow, assigned in the order of [Methods#loadAll].
  private static final int[] METHOD_COLORS = {
    0x000000, 0x56B4E9, 0xCC79A7, 0x009E73, 0xB8A900, 0x0072B2, 0xE69F00, 0xD55E00
  };

  /// Indigo, wine, dark green and brown, which are all darker than [#METHOD_COLORS].
  private static final int[] EXTERNAL_COLORS = {0x5B2DB8, 0x882255, 0x0B5D2A, 0x7A4A12};

  /// Five stops of viridis (van der Walt and Smith).
  private static final int[] SEQUENTIAL_STOPS = {0x440154, 0x3B528B, 0x21918C, 0x5EC962, 0xFDE725};

  /// Five stops of ColorBrewer's blue-to-red scale.
  private static final int[] DIVERGING_STOPS = {0x2166AC, 0x92C5DE, 0xF7F7F7, 0xF4A582, 0xB2182B};

  private static final Map<String, Color> COLORS_BY_METHOD = assignColors();

  private ColorPalette() {}

  /// Returns the colors of the `methods` of one figure. The empty name is a reference, and any
  /// other that is not a method's is an external controller or learner. Those get the further
  /// colors in alphabetical order.
  static Function<String, Color> selectColors(List<String> methods) {
    List<String> externalNames =
        methods.stream()
            .filter(name -> !name.isEmpty() && !COLORS_BY_METHOD.containsKey(name))
            .distinct()
            .sorted()
            .toList();
    return name ->
        externalNames.contains(name)
            ? new Color(EXTERNAL_COLORS[externalNames.indexOf(name) % EXTERNAL_COLORS.length])
            : COLORS_BY_METHOD.getOrDefault(name, NEUTRAL_COLOR);
  }

  /// A method that has a base method shares its color, and differs from it in its marker.
  private static Map<String, Color> assignColors() {
    var colors = new HashMap<String, Color>();
    List<Method<?>> methods = Methods.loadAll();
    for (Method<?> method : methods) {
      if (method.getBaseMethodName().isEmpty()) {
        colors.put(method.name(), new Color(METHOD_COLORS[colors.size() % METHOD_COLORS.length]));
      }
    }
    methods.forEach(method ->
        method
            .getBaseMethodName()
            .map(colors::get)
            .ifPresent(color -> colors.put(method.name(), color)));
    return colors;
  }

  /// The color scale of a heat map, interpolated linearly in RGB between the stops.
  record ColorScale(double min, double max, boolean isDiverging) implements PaintScale {
    @Override
    public double getLowerBound() {
      return min;
    }

    @Override
    public double getUpperBound() {
      return max;
    }

    @Override
    public Color getPaint(double value) {
      if (!Double.isFinite(value)) {
        return NEUTRAL_COLOR;
      }
      int[] stops = isDiverging ? DIVERGING_STOPS : SEQUENTIAL_STOPS;
      double position = Math.clamp((value - min) / (max - min), 0, 1) * (stops.length - 1);
      int lowerIndex = Math.min(stops.length - 2, (int) position);
      float[] rgb = new Color(stops[lowerIndex]).getRGBColorComponents(null);
      float[] upperRgb = new Color(stops[lowerIndex + 1]).getRGBColorComponents(null);
      for (int k = 0; k < rgb.length; k++) {
        rgb[k] = Math.min(1, rgb[k] + (float) (position - lowerIndex) * (upperRgb[k] - rgb[k]));
      }
      return new Color(rgb[0], rgb[1], rgb[2]);
    }
  }
}
