package org.ctrlbench.envs;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatsTest {
  @ParameterizedTest
  @CsvSource({
    "0, 0",
    "1500, 1500",
    "123456, 123500",
    "0.00012345678, 0.0001235",
    "-2.5e-7, -2.5e-07",
    "1e7, 1e+07",
    "NaN, NaN"
  })
  void formatsFourSignificantDigits(double value, String expected) {
    assertEquals(expected, NumberFormats.formatNumber(value));
  }

  @ParameterizedTest
  @CsvSource({"mas, mass", "MASS, mass", "lenght, length", "damping,"})
  void suggestsOnlyCloseName(String name, String expected) {
    assertEquals(
        Optional.ofNullable(expected),
        NameSuggester.findClosestName(name, List.of("length", "mass")));
  }
}
