package org.ctrlbench.experiments.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TableTest {
  private static final Table TABLE =
      new Table(
          "Title",
          List.of("key", "a", "b", "c"),
          List.of(Stream.of("k", "111", "222", "333").map(Cell::of).toList()),
          List.of("Note."));

  @Test
  void keepsTableThatFitsExactly() {
    assertEquals(List.of(TABLE), TABLE.splitColumns(18, "b"));
  }

  @Test
  void repeatsFirstColumnInEachBlock() {
    assertEquals(
        List.of("Title\nkey  a    b\nk    111  222\n", "key  c\nk    333\n\nNote.\n"),
        TABLE.splitColumns(17, "absent").stream().map(Table::toText).toList());
  }

  @Test
  void splitsAtPreferredColumn() {
    assertEquals(
        List.of(List.of("key", "a"), List.of("key", "b", "c")),
        TABLE.splitColumns(17, "b").stream().map(Table::columns).toList());
  }

  @Test
  void givesColumnThatCannotFitItsOwnBlock() {
    assertEquals(3, TABLE.splitColumns(1, "b").size());
  }

  @Test
  void neverRoundsRateToAllOrNone() {
    assertEquals(
        List.of("0 %", "0.1 %", "96.9 %", "99.9 %", "100 %", "-"),
        Stream.of(0.0, 1e-5, 31.0 / 32, 0.99999, 1.0, Double.NaN)
            .map(rate -> Cell.ofRate(rate).text())
            .toList());
  }
}
