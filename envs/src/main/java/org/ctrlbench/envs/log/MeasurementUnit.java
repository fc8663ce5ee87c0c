package org.ctrlbench.envs.log;

import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/// A unit of measurement, such as `deg/s` or `N m`. Angle is a dimension of its own.
///
/// @param factor the unit's value in radians and SI units
/// @param exponents of angle, length, mass, time, current and temperature
record MeasurementUnit(double factor, List<Integer> exponents) {
  private static final int DIMENSION_COUNT = 6;
  private static final MeasurementUnit DIMENSIONLESS =
      new MeasurementUnit(1, Collections.nCopies(DIMENSION_COUNT, 0));

  /// An operator, a unit's name and an optional exponent.
  private static final Pattern TERM =
      Pattern.compile("\\s*(/|per\\b|[*.·⋅-]?)\\s*([\\p{L}°%]+)(?:\\^?(-?\\d))?\\s*");

  private static final Map<String, MeasurementUnit> UNITS_BY_NAME = defineUnits();

  /// In upper case, the prefix milli would be mega.
  private static final Set<String> CASE_SENSITIVE_NAMES = Set.of("mN", "mNm", "mV", "mA", "mW");

  /// Returns the factor that converts a value in `sourceUnit` to `targetUnit`. It is empty if their
  /// dimensions differ, or if either is unknown, unless both have the same name.
  static OptionalDouble findConversionFactor(String sourceUnit, String targetUnit) {
    Optional<MeasurementUnit> source = parseUnit(sourceUnit);
    Optional<MeasurementUnit> target = parseUnit(targetUnit);
    if (source.isEmpty() || target.isEmpty()) {
      boolean bothUnknown = source.isEmpty() && target.isEmpty();
      boolean sameName = normalizeName(sourceUnit).equalsIgnoreCase(normalizeName(targetUnit));
      return bothUnknown && sameName ? OptionalDouble.of(1) : OptionalDouble.empty();
    }
    return source.get().exponents.equals(target.get().exponents)
        ? OptionalDouble.of(source.get().factor / target.get().factor)
        : OptionalDouble.empty();
  }

  /// Parses a product of units, each of which may have an exponent or follow `/` or `per`.
  static Optional<MeasurementUnit> parseUnit(String unitText) {
    String text = unitText.strip().replace("²", "2").replace("³", "3").replace('_', ' ');
    if (Set.of("", "-", "1").contains(text)) {
      return Optional.of(DIMENSIONLESS);
    }
    MeasurementUnit product = DIMENSIONLESS;
    Matcher term = TERM.matcher(text);
    for (int index = text.startsWith("1/") ? 1 : 0; index < text.length(); index = term.end()) {
      Optional<MeasurementUnit> unit =
          term.region(index, text.length()).lookingAt()
              ? findByName(term.group(2))
              : Optional.empty();
      if (unit.isEmpty()) {
        return Optional.empty();
      }
      int exponent = term.group(3) == null ? 1 : Integer.parseInt(term.group(3));
      boolean isDivisor = term.group(1).equals("/") || term.group(1).equals("per");
      product = product.multiplyByPower(unit.get(), isDivisor ? -exponent : exponent);
    }
    return Optional.of(product);
  }

  /// `°C`, `deg C` and `degC` are one unit.
  private static String normalizeName(String unit) {
    return unit.replace(" ", "").replace("°", "deg");
  }

  private static Optional<MeasurementUnit> findByName(String name) {
    return UNITS_BY_NAME.entrySet().stream()
        .filter(entry ->
            CASE_SENSITIVE_NAMES.contains(entry.getKey())
                ? entry.getKey().equals(name)
                : entry.getKey().equalsIgnoreCase(name))
        .map(Map.Entry::getValue)
        .findFirst();
  }

  private MeasurementUnit multiplyByPower(MeasurementUnit base, int exponent) {
    return new MeasurementUnit(
        factor * Math.pow(base.factor, exponent),
        IntStream.range(0, DIMENSION_COUNT)
            .mapToObj(k -> exponents.get(k) + exponent * base.exponents.get(k))
            .toList());
  }

  private static Map<String, MeasurementUnit> defineUnits() {
    var units = new HashMap<String, MeasurementUnit>();
    double poundForce = 0.45359237 * 9.80665;
    addUnit(units, "% percent", 0.01);
    addUnit(units, "rad radian radians", 1, 1);
    addUnit(units, "mrad", 1e-3, 1);
    addUnit(units, "deg degree degrees °", Math.PI / 180, 1);
    addUnit(units, "rev turn turns", Math.TAU, 1);
    addUnit(units, "rpm", Math.TAU / 60, 1, 0, 0, -1);
    addUnit(units, "dps", Math.PI / 180, 1, 0, 0, -1);
    addUnit(units, "m metre metres meter meters", 1, 0, 1);
    addUnit(units, "mm", 1e-3, 0, 1);
    addUnit(units, "cm", 1e-2, 0, 1);
    addUnit(units, "km", 1e3, 0, 1);
    addUnit(units, "in inch inches", 0.0254, 0, 1);
    addUnit(units, "ft foot feet", 0.3048, 0, 1);
    addUnit(units, "kt knot knots", 1852.0 / 3600, 0, 1, 0, -1);
    addUnit(units, "mph", 0.44704, 0, 1, 0, -1);
    addUnit(units, "kg", 1, 0, 0, 1);
    addUnit(units, "slug", poundForce / 0.3048, 0, 0, 1);
    addUnit(units, "s sec secs second seconds", 1, 0, 0, 0, 1);
    addUnit(units, "ms msec millisecond milliseconds", 1e-3, 0, 0, 0, 1);
    addUnit(units, "us µs microsecond microseconds", 1e-6, 0, 0, 0, 1);
    addUnit(units, "ns", 1e-9, 0, 0, 0, 1);
    addUnit(units, "min minute minutes", 60, 0, 0, 0, 1);
    addUnit(units, "h hr hour hours", 3600, 0, 0, 0, 1);
    addUnit(units, "N", 1, 0, 1, 1, -2);
    addUnit(units, "mN", 1e-3, 0, 1, 1, -2);
    addUnit(units, "kN", 1e3, 0, 1, 1, -2);
    addUnit(units, "lbf", poundForce, 0, 1, 1, -2);
    addUnit(units, "Nm J", 1, 0, 2, 1, -2);
    addUnit(units, "mNm", 1e-3, 0, 2, 1, -2);
    addUnit(units, "W", 1, 0, 2, 1, -3);
    addUnit(units, "mW", 1e-3, 0, 2, 1, -3);
    addUnit(units, "kW", 1e3, 0, 2, 1, -3);
    addUnit(units, "Pa", 1, 0, -1, 1, -2);
    addUnit(units, "kPa", 1e3, 0, -1, 1, -2);
    addUnit(units, "bar", 1e5, 0, -1, 1, -2);
    addUnit(units, "psi", poundForce / (0.0254 * 0.0254), 0, -1, 1, -2);
    addUnit(units, "A amp amps", 1, 0, 0, 0, 0, 1);
    addUnit(units, "mA", 1e-3, 0, 0, 0, 0, 1);
    addUnit(units, "V volt volts", 1, 0, 2, 1, -3, -1);
    addUnit(units, "mV", 1e-3, 0, 2, 1, -3, -1);
    addUnit(units, "K", 1, 0, 0, 0, 0, 0, 1);
    return units;
  }

  private static void addUnit(
      Map<String, MeasurementUnit> units, String names, double factor, int... exponents) {
    var unit =
        new MeasurementUnit(
            factor, Arrays.stream(Arrays.copyOf(exponents, DIMENSION_COUNT)).boxed().toList());
    Arrays.stream(names.split(" ", -1)).forEach(name -> units.put(name, unit));
  }
}
