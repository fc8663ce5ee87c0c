package org.ctrlbench.models.run;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WarmTimerTest {
  @Test
  void returnsMedianOfMinimumRepeatsWhenBudgetIsExceeded() {
    var repeatSeconds = List.of(0.4, 0.1, 0.2, 9.0).iterator();
    assertEquals(
        new WarmTimer.Timing(0.2, 3), WarmTimer.PRECISE.measureTime(0.45, repeatSeconds::next));
  }

  @ParameterizedTest
  @CsvSource({"0.0625, 5", "0.001, 25"})
  void repeatsUntilBudgetOrMaximumCount(double repeatSeconds, int expectedCount) {
    assertEquals(
        expectedCount, WarmTimer.PRECISE.measureTime(0.1, () -> repeatSeconds).repeatCount());
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5, 60})
  void doesNotRepeatLongOrUnstartedRun(double firstRunSeconds) {
    assertEquals(
        new WarmTimer.Timing(firstRunSeconds, 0),
        WarmTimer.PRECISE.measureTime(firstRunSeconds, () -> 1));
  }

  @Test
  void doesNotRepeatWhenDisabled() {
    assertEquals(new WarmTimer.Timing(0.1, 0), WarmTimer.DISABLED.measureTime(0.1, () -> 1));
  }
}
