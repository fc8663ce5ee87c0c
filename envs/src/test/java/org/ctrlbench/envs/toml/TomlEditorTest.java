package org.ctrlbench.envs.toml;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.tomlj.Toml;
import org.tomlj.TomlParseResult;

class TomlEditorTest {
  @Test
  void keepsCommentsAndOtherStatements() {
    String text =
        """
        # [parameters] in a comment
        description = '''
        [parameters]
        a = "not an entry" # ''''

        [ Parameters ]  # of the rig
        a   =  1   # kg, "weighed"
        A = [  # a matrix
          [1],
        ]
        "b" = "\\"#"

        # The cost follows.
        [cost]
        a = 1
        """;
    var editor = new TomlEditor(new TomlSource("", text));
    editor.setEntry("parameters", "a", "2.5");
    editor.removeEntries("parameters", "A"::equals);
    editor.setEntry("parameters", "c", "3");
    editor.setEntry("scenario", "input_delay", "0.01");
    String expected =
        text.replace("=  1 ", "=  2.5 ")
                .replace("A = [  # a matrix\n  [1],\n]\n", "")
                .replace("#\"\n", "#\"\nc = 3\n")
            + "\n[scenario]\ninput_delay = 0.01\n";
    assertEquals(expected, editor.toText());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "p = { z = 1, b = { c = [1.5, inf], d = 'x\"y' } }\n[q]\nz = 7",
        "p.z = 1\nq.z = 7\np.b.c = [1.5, inf]\np.b.d = 'x\"y'",
        "[p]\nz = 1\n[q]\nz = 7\n[p.b]\nc = [1.5, inf]\nd = 'x\"y'"
      })
  void editsInlineDottedAndNestedTables(String text) {
    var editor = new TomlEditor(new TomlSource("", text));
    editor.setEntry("p", "z", "2");
    TomlParseResult result = Toml.parse(editor.toText());
    assertFalse(result.hasErrors(), editor.toText());
    assertEquals(2, result.getLong("p.z"));
    assertEquals(7, result.getLong("q.z"));
    assertEquals(List.of(1.5, Double.POSITIVE_INFINITY), result.getArray("p.b.c").toList());
    assertEquals("x\"y", result.getString("p.b.d"));
  }

  @Test
  void reproducesEveryBuiltInTask() {
    for (String name : Tasks.BUILT_IN) {
      TomlSource source = TomlSource.readResource(Tasks.class, name + ".toml");
      assertEquals(source.text(), new TomlEditor(source).toText(), name);
    }
  }
}
