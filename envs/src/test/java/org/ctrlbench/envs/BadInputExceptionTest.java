package org.ctrlbench.envs;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.ErrorLocation.FileLocation;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlSource;
import org.junit.jupiter.api.Test;

class BadInputExceptionTest {
  private enum SampleError implements ErrorCode {
    NUMBERS("{a}, {a:6}, {vector}, {count:state}, {count}"),
    TEXT("'{text:short}' is not one of {names}; write { key = value } or {}"),
    WRAPPED("{path}: {cause}");

    private final String template;

    SampleError(String template) {
      this.template = template;
    }

    @Override
    public String getTemplate() {
      return template;
    }
  }

  @Test
  void formatsNumbersAndKeepsExactValuesAsFields() {
    var error = new BadInputException(SampleError.NUMBERS, Math.PI, new double[] {1, 0.5}, 2);
    assertEquals("3.142, 3.14159, (1, 0.5), 2 states, 2", error.getMessage());
    assertEquals(Map.of("a", Math.PI, "vector", List.of(1.0, 0.5), "count", 2), error.getFields());
  }

  @Test
  void insertsTextLiterallyAndTruncatesOnRequest() {
    var error = new BadInputException(SampleError.TEXT, "x".repeat(81), List.of("$1", "{text}\\"));
    assertEquals(
        "'" + "x".repeat(80) + "...' is not one of $1, {text}\\; write { key = value } or {}",
        error.getMessage());
    assertEquals("x".repeat(81), error.getField("text"));
  }

  @Test
  void ignoresTextFormatForNumbers() {
    assertTrue(ErrorDetail.of(SampleError.TEXT, 3, "a").message().startsWith("'3' "));
    assertTrue(ErrorDetail.of(SampleError.TEXT, 0.5, "a").message().startsWith("'0.5' "));
  }

  @Test
  void rejectsWrongValueCountAndUnknownField() {
    assertThrows(IllegalArgumentException.class, () -> ErrorDetail.of(SampleError.WRAPPED, "a"));
    var detail = ErrorDetail.of(SampleError.WRAPPED, "a", "b");
    assertThrows(IllegalArgumentException.class, () -> detail.getField("file"));
  }

  @Test
  void keepsCodeFieldsCauseAndStackTraceThroughNestedLocations() {
    var cause = new IOException("disk full");
    var original = new BadInputException(SampleError.WRAPPED, Path.of("out"), cause);
    TomlNode node =
        new TomlSource("study.toml", "\n[a]\n  b = 1")
            .parseDocument()
            .getChild("a", "")
            .getChild("b", "");
    var error =
        assertThrows(
            BadInputException.class,
            () ->
                node.computeAt(() ->
                    BadInputException.at(
                        "data.start",
                        () -> {
                          throw original;
                        })));
    assertEquals("study.toml:3:3: a.b: data.start: out: disk full", error.getMessage());
    assertEquals(original.getDetail(), error.getDetail());
    assertEquals(Optional.of(new FileLocation("study.toml", 3, 3)), error.findFileLocation());
    assertEquals(Optional.of("data.start"), error.findKey());
    assertSame(cause, error.getCause());
    assertArrayEquals(original.getStackTrace(), error.getStackTrace());
  }

  @Test
  void assignsUnspecifiedCodeToPlainMessage() {
    var error = new BadInputException("gain {k} is negative");
    assertEquals(CommonError.UNSPECIFIED, error.getCode());
    assertEquals("gain {k} is negative", error.getMessage());
  }

  @Test
  void survivesSerializationWithNonSerializableValues() throws Exception {
    var error =
        new BadInputException(SampleError.TEXT, Path.of("a"), Map.of(Path.of("b"), 1).keySet())
            .withLocation(ErrorLocation.ofPosition("log.csv", 7, 0));
    var bytes = new ByteArrayOutputStream();
    try (var out = new ObjectOutputStream(bytes)) {
      out.writeObject(error);
    }
    try (var in = new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray()))) {
      var copy = (BadInputException) in.readObject();
      assertEquals(error.getDetail(), copy.getDetail());
      assertEquals(error.getLocations(), copy.getLocations());
    }
  }
}
