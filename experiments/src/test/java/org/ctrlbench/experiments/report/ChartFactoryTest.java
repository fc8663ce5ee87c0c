package org.ctrlbench.experiments.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.awt.Color;
import java.util.ArrayList;
import org.ctrlbench.experiments.table.Figure;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberAxis;
import org.jfree.chart.axis.ValueAxis;
import org.jfree.data.xy.XYDataset;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChartFactoryTest {
  private static final Figure.Axis COST_AXIS = new Figure.Axis("mean cost", false);

  @ParameterizedTest
  @CsvSource({"29, false", "31, true"})
  void usesLogAxisForWideCostRange(double maxCost, boolean expectsLogAxis) {
    ValueAxis axis =
        AxisFactory.createDataAxis(COST_AXIS, new double[] {1, Double.NaN, maxCost}, true);
    assertEquals(expectsLogAxis, axis instanceof LogAxis);
    assertTrue(axis.getLowerBound() < 1 && axis.getUpperBound() > maxCost);
  }

  @ParameterizedTest
  @CsvSource({"0, 1, 0.2", "0, 7, 1", "-10, 10, 5", "1000, 1000.04, 0.01"})
  void selectsRoundTickSpacing(double min, double max, double expectedSpacing) {
    NumberAxis axis = AxisFactory.createLinearAxis("x", min, max);
    assertEquals(expectedSpacing, axis.getTickUnit().getSize(), 1e-12);
  }

  @Test
  void keepsReferenceLineWhenSeriesAreOmitted() {
    var series = new ArrayList<Figure.Series>();
    for (int k = 0; k < 30; k++) {
      series.add(
          Figure.Series.of("s" + k, "lqr", Figure.Style.LINE, new double[] {0}, new double[] {1}));
    }
    series.add(Figure.Series.ofLevel("optimum", "", 0.5));
    XYDataset dataset =
        ChartFactory.createChart(Figure.of("", Figure.Axis.of("x", ""), COST_AXIS, series))
            .getXYPlot()
            .getDataset();
    assertEquals(25, dataset.getSeriesCount());
    assertEquals(0.5, dataset.getYValue(24, 0));
  }

  @Test
  void clampsColorScaleAndMarksMissingValues() {
    var scale = new ColorPalette.ColorScale(-1, 1, true);
    assertEquals(new Color(0xF7F7F7), scale.getPaint(0));
    assertEquals(new Color(0xB2182B), scale.getPaint(5));
    assertEquals(ColorPalette.NEUTRAL_COLOR, scale.getPaint(Double.NaN));
  }
}
