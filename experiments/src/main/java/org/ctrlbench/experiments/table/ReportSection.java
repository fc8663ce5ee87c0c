package org.ctrlbench.experiments.table;

import java.util.List;

/// A section of a report. One without tables and figures is omitted.
///
/// @param introduction how the section's values were measured; may be empty
public record ReportSection(
    String title, String introduction, List<Table> tables, List<Figure> figures) {
  /// A section with one table, which is dropped if it has no rows.
  public static ReportSection of(
      String title, String introduction, Table table, List<Figure> figures) {
    return new ReportSection(
        title, introduction, table.rows().isEmpty() ? List.of() : List.of(table), figures);
  }

  public boolean hasContent() {
    return !tables.isEmpty() || !figures.isEmpty();
  }
}
