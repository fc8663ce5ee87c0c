package org.ctrlbench.experiments.cli.format;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;

/// A title followed by indented name-value lines, with the values aligned.
public final class FieldList {
  private final String title;
  private final List<List<Cell>> rows = new ArrayList<>();

  public FieldList(String title) {
    this.title = title;
  }

  public void addField(String name, String value) {
    rows.add(List.of(Cell.of("  " + name), Cell.of(value)));
  }

  public String toText() {
    return new Table(title, List.of("", ""), rows, List.of()).toText();
  }
}
