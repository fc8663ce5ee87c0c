package org.ctrlbench.experiments.table;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableFormatTest {
  private static final Table TABLE =
      new Table(
          "Costs",
          List.of("method", "cost"),
          List.of(
              List.of(Cell.of("a_b, <c>"), Cell.ofNumber(-12.345, 3)),
              List.of(Cell.of("=1"), Cell.NONE)),
          List.of("5 % band"));

  @Test
  void alignsTextLeftAndNumbersRight() {
    assertEquals(
        """
        Costs
        method     cost
        a_b, <c>  -12.3
        =1            -

        5 % band
        """,
        TABLE.toText());
  }

  @Test
  void wrapsLongNoteWithHangingIndent() {
    String note = "word ".repeat(50).strip();
    String text = new Table("", List.of(""), List.of(), List.of(note)).toText().strip();
    assertEquals(List.of(94, 96, 61), text.lines().map(String::length).toList());
    assertEquals(note, text.replace("\n  ", " "));
  }

  @Test
  void escapesFormulasButNotNegativeNumbersInCsv() {
    assertEquals("method,cost\n\"a_b, <c>\",-12.345\n'=1,\n", TableFormat.CSV.formatTable(TABLE));
  }

  @Test
  void escapesMarkdown() {
    assertEquals(
        """
        **Costs**

        | method | cost |
        | --- | ---: |
        | a\\_b, \\<c\\> | -12.3 |
        | =1 | - |

        5 % band
        """,
        TableFormat.MARKDOWN.formatTable(TABLE));
  }

  @Test
  void escapesLatex() {
    assertEquals(
        """
        \\begin{table}
        \\centering
        \\caption{Costs. 5 \\% band}
        \\begin{tabular}{lr}
        \\hline
        {}method & cost \\\\
        \\hline
        {}a\\_b, \\textless{}c\\textgreater{} & -12.3 \\\\
        {}=1 & - \\\\
        \\hline
        \\end{tabular}
        \\end{table}
        """,
        TableFormat.LATEX.formatTable(TABLE));
  }

  @Test
  void escapesHtml() {
    assertEquals(
        """
        <div class="scroll"><table>
        <caption>Costs</caption>
        <tr><th>method</th><th class="n">cost</th></tr>
        <tr><td>a_b, &lt;c&gt;</td><td class="n">-12.3</td></tr>
        <tr><td>=1</td><td class="n">-</td></tr>
        </table></div>
        <p class="note">5 % band</p>
        """,
        TableFormat.HTML.formatTable(TABLE));
  }
}
