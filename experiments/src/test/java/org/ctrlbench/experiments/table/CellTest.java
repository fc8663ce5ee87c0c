package org.ctrlbench.experiments.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellTest {
  @ParameterizedTest
  @CsvSource({
    "2.5, 5, 2.5000",
    "-0.00123456, 3, -0.00123",
    "9.9996, 4, 10.00",
    "123456, 3, 123000",
    "1234567, 3, 1.23e6",
    "0.000012345, 2, 1.2e-5",
    "1.5e-120, 2, 1.5e-120",
    "0, 4, 0",
    "Infinity, 4, Infinity",
    "NaN, 4, -"
  })
  void formatsSignificantDigits(double value, int digits, String expected) {
    assertEquals(expected, Cell.ofNumber(value, digits).text());
  }

  @ParameterizedTest
  @CsvSource({
    "0.00081, 0.81 ms",
    "0.0162, 16.2 ms",
    "0.9994, 999 ms",
    "0.9996, 1.00 s",
    "75, 75.0 s"
  })
  void selectsUnitOfDuration(double seconds, String expected) {
    Cell cell = Cell.ofSeconds(seconds);
    assertEquals(expected, cell.text());
    assertEquals(seconds, Double.parseDouble(cell.exact()));
  }

  @Test
  void keepsFullPrecisionForCsv() {
    assertEquals(new Cell("3.14", "3.141592653589793", true), Cell.ofNumber(Math.PI, 3));
    assertEquals(new Cell("1,234,567", "1234567", true), Cell.ofCount(1_234_567));
    assertEquals(new Cell("12.5 %", "0.125", true), Cell.ofPercent(0.125));
    assertEquals(new Cell("0.500*", "0.5", true), Cell.ofRatio(0.5).withSuffix("*"));
  }

  @Test
  void formatsLargeAndUndefinedRatios() {
    assertEquals("1230", Cell.ofRatio(1234.5).text());
    assertEquals(Cell.NONE, Cell.ofRatio(Double.NaN));
  }
}
