package org.ctrlbench.experiments.report;

import java.awt.BasicStroke;
import java.awt.Color;
import java.awt.Font;
import java.awt.Shape;
import java.awt.Stroke;
import java.awt.geom.Ellipse2D;
import java.awt.geom.Line2D;
import java.awt.geom.Rectangle2D;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Figure.Series;
import org.ctrlbench.experiments.table.Figure.Style;
import org.ctrlbench.experiments.table.TextEscaper;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.annotations.XYDataImageAnnotation;
import org.jfree.chart.annotations.XYLineAnnotation;
import org.jfree.chart.axis.AxisLocation;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.chart.plot.XYPlot;
import org.jfree.chart.renderer.xy.DeviationRenderer;
import org.jfree.chart.renderer.xy.XYLineAndShapeRenderer;
import org.jfree.chart.title.PaintScaleLegend;
import org.jfree.chart.title.TextTitle;
import org.jfree.chart.ui.RectangleEdge;
import org.jfree.chart.ui.RectangleInsets;
import org.jfree.chart.util.ShapeUtils;
import org.jfree.data.xy.YIntervalSeries;
import org.jfree.data.xy.YIntervalSeriesCollection;

/// Creates the JFreeChart chart of a [Figure].
final class ChartFactory {
  static final Font TEXT_FONT = new Font(Font.SANS_SERIF, Font.PLAIN, 12);

  private static final Font TITLE_FONT = new Font(Font.SANS_SERIF, Font.BOLD, 13);
  private static final Color GRIDLINE_COLOR = new Color(0xE4E4E4);
  private static final int MAX_METHOD_SERIES_COUNT = 24;
  private static final int MAX_MARKED_POINT_COUNT = 40;

  /// Series of one method have the same color, and differ in dash pattern and marker.
  private static final List<float[]> DASH_PATTERNS =
      List.of(new float[] {1, 0}, new float[] {7, 4}, new float[] {2, 3}, new float[] {9, 3, 2, 3});

  private static final List<Shape> MARKERS =
      List.of(
          new Ellipse2D.Double(-4, -4, 8, 8),
          new Rectangle2D.Double(-3.5, -3.5, 7, 7),
          ShapeUtils.createUpTriangle(4.5f),
          ShapeUtils.createDiamond(5),
          ShapeUtils.createDownTriangle(4.5f));

  private ChartFactory() {}

  static JFreeChart createChart(Figure figure) {
    var plot = new XYPlot();
    plot.setBackgroundPaint(Color.WHITE);
    plot.setDomainGridlinePaint(GRIDLINE_COLOR);
    plot.setRangeGridlinePaint(GRIDLINE_COLOR);
    plot.setDomainGridlineStroke(new BasicStroke(0.7f));
    plot.setRangeGridlineStroke(new BasicStroke(0.7f));
    plot.setOutlineVisible(false);
    plot.setInsets(new RectangleInsets(4, 6, 4, 18));
    Figure.Grid grid = figure.grid();
    var chart =
        new JFreeChart(TextEscaper.escapeTerminal(figure.title()), TITLE_FONT, plot, grid == null);
    chart.setBackgroundPaint(Color.WHITE);
    if (grid != null) {
      chart.addSubtitle(plotHeatMap(figure, grid, plot));
      return chart;
    }
    List<Series> visibleSeries = selectVisibleSeries(figure.series());
    plotSeries(figure, visibleSeries, plot);
    chart.getLegend().setItemFont(TEXT_FONT);
    int omittedCount = figure.series().size() - visibleSeries.size();
    if (omittedCount > 0) {
      chart.addSubtitle(
          new TextTitle(omittedCount + " more series are in the figure's CSV", TEXT_FONT));
    }
    return chart;
  }

  /// Keeps the first [#MAX_METHOD_SERIES_COUNT] series of methods, and every reference series.
  private static List<Series> selectVisibleSeries(List<Series> allSeries) {
    List<Series> methodSeries =
        allSeries.stream().filter(series -> !series.method().isEmpty()).toList();
    return methodSeries.size() <= MAX_METHOD_SERIES_COUNT
        ? allSeries
        : Stream.concat(
                methodSeries.stream().limit(MAX_METHOD_SERIES_COUNT),
                allSeries.stream().filter(series -> series.method().isEmpty()))
            .toList();
  }

  private static void plotSeries(Figure figure, List<Series> visibleSeries, XYPlot plot) {
    double[] xValues =
        visibleSeries.stream().map(Series::x).flatMapToDouble(Arrays::stream).toArray();
    double[] yValues =
        visibleSeries.stream()
            .flatMap(series -> Stream.of(series.y(), series.low(), series.high()))
            .flatMapToDouble(Arrays::stream)
            .toArray();
    ValueAxis xAxis = AxisFactory.createDataAxis(figure.x(), xValues, false);
    ValueAxis yAxis = AxisFactory.createDataAxis(figure.y(), yValues, true);
    var dataset = new YIntervalSeriesCollection();
    var renderer = new DeviationRenderer();
    renderer.setAlpha(0.2f);
    renderer.setLegendLine(new Line2D.Double(-12, 0, 12, 0));
    List<String> methods = visibleSeries.stream().map(Series::method).toList();
    Function<String, Color> colors = ColorPalette.selectColors(methods);
    var seriesCountsByMethod = new HashMap<String, Integer>();
    for (Series series : visibleSeries) {
      int index = dataset.getSeriesCount();
      dataset.addSeries(createIntervalSeries(series, index, xAxis, yAxis));
      int variant = seriesCountsByMethod.merge(series.method(), 1, Integer::sum) - 1;
      applyStyle(renderer, index, series, variant, colors.apply(series.method()));
      addErrorBars(plot, series, colors.apply(series.method()));
      renderer.setSeriesShape(
          index, MARKERS.get((methods.indexOf(series.method()) + variant) % MARKERS.size()));
    }
    renderer.setLegendItemLabelGenerator(
        (_, index) -> TextEscaper.escapeTerminal(visibleSeries.get(index).name()) + "  ");
    plot.setDomainAxis(xAxis);
    plot.setRangeAxis(yAxis);
    plot.setDataset(dataset);
    plot.setRenderer(renderer);
  }

  /// A band has no width where all points have one abscissa, so each marked point also gets a bar.
  private static void addErrorBars(XYPlot plot, Series series, Color color) {
    double[] x = series.x();
    double[] low = series.low();
    double[] high = series.high();
    boolean isMarked = series.style() == Style.MARKED_LINE && x.length <= MAX_MARKED_POINT_COUNT;
    for (int k = 0; isMarked && k < low.length; k++) {
      if (low[k] < high[k] && Double.isFinite(high[k] - low[k])) {
        plot.addAnnotation(
            new XYLineAnnotation(x[k], low[k], x[k], high[k], new BasicStroke(1), color));
      }
    }
  }

  private static YIntervalSeries createIntervalSeries(
      Series series, int key, ValueAxis xAxis, ValueAxis yAxis) {
    var points = new YIntervalSeries(key, false, true);
    double[] x = series.x();
    double[] y = series.y();
    double[] low = series.low();
    double[] high = series.high();
    if (series.style() == Style.LEVEL) {
      points.add(xAxis.getLowerBound(), y[0], y[0], y[0]);
      points.add(xAxis.getUpperBound(), y[0], y[0], y[0]);
      return points;
    }
    // The band is a single polygon, so across a gap it collapses to the last visible value.
    double lastVisibleY = yAxis.getLowerBound();
    for (int k = 0; k < y.length; k++) {
      boolean isVisible = y[k] >= yAxis.getLowerBound() && Double.isFinite(y[k]);
      boolean hasBand = isVisible && k < low.length;
      lastVisibleY = isVisible ? y[k] : lastVisibleY;
      points.add(
          x[k],
          isVisible ? y[k] : Double.NaN,
          hasBand ? low[k] : lastVisibleY,
          hasBand ? high[k] : lastVisibleY);
    }
    return points;
  }

  /// @param variant the index of `series` among the series of its method
  private static void applyStyle(
      XYLineAndShapeRenderer renderer, int index, Series series, int variant, Color color) {
    Style style = series.style();
    boolean isScatter = style == Style.POINTS || style == Style.HOLLOW_POINTS;

    renderer.setSeriesPaint(index, color);
    renderer.setSeriesFillPaint(index, series.low().length > 0 ? color : new Color(0, true));
    renderer.setSeriesStroke(
        index,
        style == Style.LEVEL
            ? createStroke(1.2f, series.method().isEmpty() ? 2 : 1)
            : createStroke(1.8f, variant));
    renderer.setSeriesOutlineStroke(index, new BasicStroke(1.6f));
    renderer.setSeriesLinesVisible(index, !isScatter);
    renderer.setSeriesShapesVisible(
        index,
        isScatter || (style == Style.MARKED_LINE && series.y().length <= MAX_MARKED_POINT_COUNT));
    renderer.setSeriesShapesFilled(index, style != Style.HOLLOW_POINTS);
  }

  private static Stroke createStroke(float width, int variant) {
    float[] dashes = DASH_PATTERNS.get(variant % DASH_PATTERNS.size());
    return dashes[1] == 0
        ? new BasicStroke(width)
        : new BasicStroke(width, BasicStroke.CAP_BUTT, BasicStroke.JOIN_ROUND, 1, dashes, 0);
  }

  /// Plots the grid as a raster image, which keeps the SVG small, and returns its color bar.
  private static PaintScaleLegend plotHeatMap(Figure figure, Figure.Grid grid, XYPlot plot) {
    float[] values = grid.values();
    ColorPalette.ColorScale scale = createColorScale(values, grid.signed());
    int height = grid.y().length;
    var image = new BufferedImage(grid.x().length, height, BufferedImage.TYPE_INT_RGB);
    for (int k = 0; k < values.length; k++) {
      image.setRGB(k / height, height - 1 - k % height, scale.getPaint(values[k]).getRGB());
    }
    ValueAxis xAxis = AxisFactory.createGridAxis(figure.x().name(), grid.x());
    ValueAxis yAxis = AxisFactory.createGridAxis(figure.y().name(), grid.y());
    plot.setDomainAxis(xAxis);
    plot.setRangeAxis(yAxis);
    plot.setRenderer(new XYLineAndShapeRenderer());
    plot.addAnnotation(
        new XYDataImageAnnotation(
            image,
            xAxis.getLowerBound(),
            yAxis.getLowerBound(),
            xAxis.getRange().getLength(),
            yAxis.getRange().getLength()));
    var colorBar =
        new PaintScaleLegend(
            scale, AxisFactory.createLinearAxis(grid.name(), scale.min(), scale.max()));
    colorBar.setPosition(RectangleEdge.RIGHT);
    colorBar.setSubdivisionCount(40);
    colorBar.setStripWidth(12);
    colorBar.setMargin(8, 0, 44, 6);
    colorBar.setAxisLocation(AxisLocation.BOTTOM_OR_RIGHT);
    return colorBar;
  }

  /// The scale always has a positive width, also for constant or all-NaN values.
  private static ColorPalette.ColorScale createColorScale(float[] values, boolean isSigned) {
    DoubleSummaryStatistics bounds =
        IntStream.range(0, values.length)
            .mapToDouble(k -> values[k])
            .filter(Double::isFinite)
            .summaryStatistics();
    double min = bounds.getCount() == 0 ? 0 : bounds.getMin();
    double max = bounds.getCount() == 0 ? 0 : bounds.getMax();
    if (!isSigned) {
      return new ColorPalette.ColorScale(min, max > min ? max : min + 1, false);
    }
    double maxMagnitude = Math.max(Math.abs(min), Math.abs(max));
    double limit = maxMagnitude > 0 ? maxMagnitude : 1;
    return new ColorPalette.ColorScale(-limit, limit, true);
  }
}
