package org.ctrlbench.experiments.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class FigureTest {
  private static final Figure.Axis TIME_AXIS = Figure.Axis.of("t", "s");
  private static final Figure.Axis COST_AXIS = Figure.Axis.of("J", "");

  @Test
  void tabulatesGridWithSecondAxisFastest() {
    var grid =
        new Figure.Grid(
            "V",
            new double[] {0, 1},
            new double[] {5, 6},
            new float[] {0.1f, 0.2f, Float.NaN, 0.4f},
            false);
    assertEquals(
        "t (s),J,V\n0.0,5.0,0.1\n0.0,6.0,0.2\n1.0,5.0,\n1.0,6.0,0.4\n",
        TableFormat.CSV.formatTable(
            new Figure("", TIME_AXIS, COST_AXIS, List.of(), grid).toTable()));
  }

  @Test
  void tabulatesSeriesAndIgnoresLaterChangesToArrays() {
    double[] y = {2};
    var line = Figure.Series.of("a", "", Figure.Style.LINE, new double[] {1}, y);
    y[0] = 7;
    line.y()[0] = 8;
    Figure figure =
        Figure.of("", TIME_AXIS, COST_AXIS, List.of(line, Figure.Series.ofLevel("b", "", 3)));
    assertEquals(
        "series,t (s),J,low,high\na,1.0,2.0,,\nb,,3.0,,\n",
        TableFormat.CSV.formatTable(figure.toTable()));
  }
}
