package org.ctrlbench.models.estimation;

import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.models.program.ArrayVariable;

/// The consecutive sections of an output-feedback controller's memory. Instances are immutable.
public final class MemoryLayout {
  /// A part of the memory. It is empty if the controller does not need it.
  public enum Section {
    INTEGRALS("the integrals"),
    REFERENCES("their references"),
    ESTIMATE("the state estimate"),
    APPLIED_INPUT("the actuator's output"),
    /// The time that the next measurement describes, while that is before the start, and then 0.
    CLOCK("the start-up time"),
    /// The lower triangle, by rows.
    COVARIANCE("the covariance"),
    /// The oldest command comes first.
    PAST_COMMANDS("the past commands");

    private final String description;

    Section(String description) {
      this.description = description;
    }

    public String getDescription() {
      return description;
    }
  }

  private final Map<Section, Integer> lengths = new EnumMap<>(Section.class);

  private final int inputCount;

  MemoryLayout(ControllerSpec spec, int integratorCount) {
    LoopTiming timing = spec.timing();
    this.inputCount = spec.inputScales().length;
    int filterSize = spec.filter() == null ? 0 : spec.getEstimateSize();
    int commandCount =
        Math.max(
            timing.getWholeSampleCount() + (timing.getFractionalDelay() > 0 ? 1 : 0),
            spec.command().lookAheadSeconds() > 0 ? 1 : 0);
    for (Section section : Section.values()) {
      int length =
          switch (section) {
            case INTEGRALS, REFERENCES -> integratorCount;
            case ESTIMATE -> filterSize;
            case APPLIED_INPUT -> timing.hasLag() ? inputCount : 0;
            case CLOCK -> timing.measurementDelay() > 0 ? 1 : 0;
            case COVARIANCE -> filterSize * (filterSize + 1) / 2;
            case PAST_COMMANDS -> commandCount * inputCount;
          };
      lengths.put(section, length);
    }
  }

  /// Returns the total number of elements.
  public int getSize() {
    return lengths.values().stream().mapToInt(Integer::intValue).sum();
  }

  public int getOffset(Section section) {
    return Stream.of(Section.values())
        .takeWhile(earlier -> earlier != section)
        .mapToInt(this::getLength)
        .sum();
  }

  public int getLength(Section section) {
    return lengths.getOrDefault(section, 0);
  }

  /// Returns the memory as a program's argument. It has at least one element, as a C array must.
  ArrayVariable getMemory() {
    return ArrayVariable.ofVector("memory", Math.max(1, getSize()));
  }

  List<Expr> readSection(Section section) {
    return getMemory()
        .listElements()
        .subList(getOffset(section), getOffset(section) + getLength(section));
  }

  /// Returns the command of `age` samples ago.
  List<Expr> readPastCommand(int age) {
    int offset = getSize() - age * inputCount;
    return getMemory().listElements().subList(offset, offset + inputCount);
  }
}
