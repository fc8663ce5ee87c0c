package org.ctrlbench.export.emit;

import java.util.List;
import java.util.Map;

/// The MATLAB functions that give the results of `java.lang.Math` where the built-in ones do not:
/// outside the real domain, for NaN, and for a negative zero.
final class MatlabHelpers {
  /// The helper for each function of the expression language that needs one.
  static final Map<String, String> NAME_BY_FUNCTION =
      Map.ofEntries(
          Map.entry("sqrt", "real_sqrt"),
          Map.entry("log", "real_log"),
          Map.entry("log10", "real_log10"),
          Map.entry("asin", "real_asin"),
          Map.entry("acos", "real_acos"),
          Map.entry("pow", "real_power"),
          Map.entry("cbrt", "cube_root"),
          Map.entry("sign", "signum"),
          Map.entry("atan2", "signed_atan2"),
          Map.entry("min", "min_or_nan"),
          Map.entry("max", "max_or_nan"));

  // min and max would turn a failed sensor's NaN into an input at its limit.
  static final List<HelperFunction> DEFINITIONS =
      List.of(
          defineRealFunction("sqrt", "a < 0"),
          defineRealFunction("log", "a < 0"),
          defineRealFunction("log10", "a < 0"),
          defineRealFunction("asin", "abs(a) > 1"),
          defineRealFunction("acos", "abs(a) > 1"),
          defineHelper(
              "real_power",
              "a, b",
              """
              c = abs(a) ^ b;
              if b == 0
                c = 1;
              elseif isnan(a) || isnan(b) || (abs(a) == 1 && isinf(b)) || (a < 0 && isfinite(a) && b ~= floor(b))
                c = NaN;
              elseif (a < 0 || 1 / a < 0) && b == floor(b) && b - 2 * floor(b / 2) == 1
                c = -c;
              end
              """),
          defineHelper(
              "cube_root", "a", "if a == 0 || ~isfinite(a), c = a; else, c = nthroot(a, 3); end"),
          defineHelper("signum", "a", "if a == 0, c = a; else, c = sign(a); end"),
          defineHelper(
              "signed_atan2",
              "a, b",
              "if a == 0 && b == 0 && 1 / b < 0, c = pi * sign(1 / a); else, c = atan2(a, b); end"),
          defineHelper(
              "min_or_nan",
              "a, b",
              "if a < b || isnan(a) || (a == b && 1 / a < 0), c = a; else, c = b; end"),
          defineHelper(
              "max_or_nan",
              "a, b",
              "if a > b || isnan(a) || (a == b && 1 / a > 0), c = a; else, c = b; end"));

  private MatlabHelpers() {}

  private static HelperFunction defineRealFunction(String name, String complexCondition) {
    return defineHelper(
        "real_" + name,
        "a",
        "if %s, c = NaN; else, c = %s(a); end".formatted(complexCondition, name));
  }

  private static HelperFunction defineHelper(String name, String parameters, String body) {
    return new HelperFunction(
        name, "function c = %s(%s)\n%send\n".formatted(name, parameters, body.indent(2)));
  }
}
