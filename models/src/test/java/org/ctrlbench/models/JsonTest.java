package org.ctrlbench.models;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;

/// Pins the JSON dialect wherever Jackson's defaults differ from it.
class JsonTest {
  enum Mode {
    SINGLE_RUN;

    @Override
    public String toString() {
      return "a single run";
    }
  }

  record Sample(int rowCount, Mode mode, @JsonProperty("K") double gain, boolean isExact) {
    public int getTotal() {
      return 7;
    }

    public boolean isEmpty() {
      return rowCount == 0;
    }

    public int getRowCount() {
      return -1;
    }
  }

  private static final Sample SAMPLE = new Sample(1, Mode.SINGLE_RUN, 0.5, true);
  private static final String SAMPLE_JSON =
      "{\"row_count\":1,\"mode\":\"single_run\",\"K\":0.5,\"is_exact\":true}";

  @Test
  void writesOnlyComponentsInDeclarationOrderAndEnumsByName() {
    assertEquals(SAMPLE_JSON, Json.toTree(SAMPLE).toString());
    assertEquals(SAMPLE_JSON, Json.MAPPER.writeValueAsString(SAMPLE));
    assertEquals(
        List.of("row_count", "mode", "K", "is_exact"),
        List.copyOf(Json.getPropertyTypes(Sample.class).keySet()));
  }

  @Test
  void readsEnumsByNameInAnyLetterCase() {
    assertEquals(SAMPLE, readSample(SAMPLE_JSON));
    assertEquals(SAMPLE, readSample(SAMPLE_JSON.replace("single_run", "Single_Run")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"rows", "total", "empty"})
  void rejectsUnknownKey(String key) {
    String json = SAMPLE_JSON.replace("}", ",\"%s\":1}".formatted(key));
    var error = assertThrows(UnrecognizedPropertyException.class, () -> readSample(json));
    assertEquals(key, error.getPropertyName());
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.5", "null", "\"many\""})
  void rejectsValueThatIsNotAnInteger(String value) {
    assertThrows(JacksonException.class, () -> readSample(SAMPLE_JSON.replace(":1", ":" + value)));
  }

  @Test
  void rejectsEnumOrdinal() {
    assertThrows(
        JacksonException.class, () -> readSample(SAMPLE_JSON.replace("\"single_run\"", "0")));
  }

  @Test
  void roundTripsNonFiniteNumbersAsStrings() {
    double[] values = {Double.POSITIVE_INFINITY, Double.NaN};
    String json = Json.toTree(values).toString();
    assertEquals("[\"Infinity\",\"NaN\"]", json);
    assertArrayEquals(values, Json.MAPPER.readValue(json, double[].class));
  }

  @Test
  void limitsNoStringLength() {
    assertEquals(
        Integer.MAX_VALUE,
        Json.MAPPER.tokenStreamFactory().streamReadConstraints().getMaxStringLength());
  }

  private static Sample readSample(String json) {
    return Json.MAPPER.readValue(json, Sample.class);
  }
}
