package org.ctrlbench.experiments.report;

import java.text.FieldPosition;
import java.text.NumberFormat;
import java.text.ParsePosition;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.TextEscaper;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.axis.ValueAxis;

/// Creates chart axes whose range fits the data and whose tick labels do not depend on the locale.
final class AxisFactory {
  /// A vertical cost axis is logarithmic if max / min exceeds this ratio.
  private static final double MAX_LINEAR_COST_RATIO = 30;

  private static final double LOG_MARGIN_FACTOR = 1.5;

  private AxisFactory() {}

  static ValueAxis createDataAxis(Figure.Axis axis, double[] values, boolean isVertical) {
    DoubleSummaryStatistics bounds =
        Arrays.stream(values)
            .filter(value -> Double.isFinite(value) && (value > 0 || !axis.logarithmic()))
            .summaryStatistics();
    double min = bounds.getCount() == 0 ? 1 : bounds.getMin();
    double max = bounds.getCount() == 0 ? 1 : bounds.getMax();
    boolean isCostAxis = isVertical && axis.name().contains("cost");
    if (axis.logarithmic() || (isCostAxis && min > 0 && max > MAX_LINEAR_COST_RATIO * min)) {
      return createLogAxis(axis.name(), min, max);
    }
    double margin =
        Math.max(0.04 * (max - min), isVertical || max == min ? 1e-4 * Math.abs(max) : 0);
    double padding = margin > 0 ? margin : 1;
    NumberAxis linearAxis = createLinearAxis(axis.name(), min - padding, max + padding);
    if (!isVertical
        && max - min < 6
        && Arrays.stream(values).allMatch(value -> value == Math.rint(value))) {
      linearAxis.setTickUnit(new NumberTickUnit(1));
    }
    return linearAxis;
  }

  /// Creates an axis that extends half a cell beyond the first and the last cell centre.
  static ValueAxis createGridAxis(String name, double[] cellCenters) {
    double halfWidth = (cellCenters[1] - cellCenters[0]) / 2;
    return createLinearAxis(
        name, cellCenters[0] - halfWidth, cellCenters[cellCenters.length - 1] + halfWidth);
  }

  /// The tick spacing is 1, 2 or 5 times a power of ten and gives at most eight ticks, so that long
  /// labels do not overlap.
  static NumberAxis createLinearAxis(String name, double min, double max) {
    var axis = new NumberAxis(TextEscaper.escapeTerminal(name));
    axis.setRange(min, max);
    axis.setNumberFormatOverride(new TickFormat(1e-9 * (max - min), false));
    double powerOfTen = Math.pow(10, Math.floor(Math.log10((max - min) / 6)));
    double mantissa = (max - min) / 6 / powerOfTen;
    int multiple = mantissa < 1.25 ? 1 : mantissa < 2.5 ? 2 : mantissa < 6.25 ? 5 : 10;
    axis.setTickUnit(new NumberTickUnit(powerOfTen * multiple));
    return applyFonts(axis);
  }

  private static ValueAxis createLogAxis(String name, double min, double max) {
    var axis = new LogAxis(TextEscaper.escapeTerminal(name));
    double minExponent = Math.floor(Math.log10(min / 1.2));
    double maxExponent = Math.ceil(Math.log10(max * 1.2));
    double low = min / LOG_MARGIN_FACTOR;
    double high = max * LOG_MARGIN_FACTOR;
    // Only powers of ten are labeled, so an axis with fewer than two extends to whole decades.
    if (Math.floor(Math.log10(high)) > Math.ceil(Math.log10(low))
        && maxExponent - minExponent <= 8) {
      axis.setRange(low, high);
    } else {
      axis.setRange(0.999 * Math.pow(10, minExponent), 1.001 * Math.pow(10, maxExponent));
    }
    axis.setTickUnit(new NumberTickUnit(Math.ceil((maxExponent - minExponent) / 8)));
    axis.setNumberFormatOverride(new TickFormat(0, maxExponent > 4 || minExponent < -3));
    return applyFonts(axis);
  }

  private static <A extends ValueAxis> A applyFonts(A axis) {
    axis.setLabelFont(ChartFactory.TEXT_FONT);
    axis.setTickLabelFont(ChartFactory.TEXT_FONT.deriveFont(11f));
    return axis;
  }

  private static final class TickFormat extends NumberFormat {
    private static final long serialVersionUID = 1L;

    /// A tick of smaller magnitude is round-off error, and is labelled 0.
    private final double zeroTolerance;

    private final boolean usesExponents;

    TickFormat(double zeroTolerance, boolean usesExponents) {
      this.zeroTolerance = zeroTolerance;
      this.usesExponents = usesExponents;
    }

    @Override
    @SuppressWarnings("JdkObsolete") // NumberFormat's signature has StringBuffer.
    public StringBuffer format(double value, StringBuffer text, FieldPosition position) {
      return text.append(
          usesExponents
              ? "1e" + Math.round(Math.log10(value))
              : Cell.formatCompact(Math.abs(value) < zeroTolerance ? 0 : value, 8));
    }

    @Override
    public StringBuffer format(long value, StringBuffer text, FieldPosition position) {
      return format((double) value, text, position);
    }

    @Override
    public Number parse(String text, ParsePosition position) {
      throw new UnsupportedOperationException("TickFormat does not parse: " + text);
    }
  }
}
