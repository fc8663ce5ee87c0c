package org.ctrlbench.models.basis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.numerics.Internal;

/// Expands the notation M(d, ...) to all monomials of the given degrees. A monomial is represented
/// by the sorted variable indices of its factors. Those of one degree are in lexicographic order:
/// x1², x1 x2, x2².
@Internal
public final class MonomialSpecParser {
  /// The maximum number of functions in a basis.
  public static final int MAX_TERM_COUNT = 3000;

  public static final int MAX_DEGREE = 32;

  private static final Pattern SPEC_PATTERN =
      Pattern.compile(
          "(?<![\\p{L}\\p{N}_])M\\(\\s*+(\\d{1,9}(?:\\s*+,\\s*+\\d{1,9}){0,31})\\s*+\\)");

  private MonomialSpecParser() {}

  /// Returns the number of monomials of `degree`: C(`variableCount` + `degree` − 1, `degree`).
  public static double countMonomials(int variableCount, int degree) {
    double count = 1;
    for (int k = 1; k <= degree; k++) {
      count = count * (variableCount + k - 1) / k;
    }
    return count;
  }

  /// Returns the monomials of `degree`.
  public static List<int[]> listMonomials(int variableCount, int degree) {
    List<int[]> monomials = List.of(new int[0]);
    for (int k = 0; k < degree; k++) {
      var nextDegree = new ArrayList<int[]>();
      for (int[] monomial : monomials) {
        for (int lastFactor = k == 0 ? 0 : monomial[k - 1];
            lastFactor < variableCount;
            lastFactor++) {
          int[] extended = Arrays.copyOf(monomial, k + 1);
          extended[k] = lastFactor;
          nextDegree.add(extended);
        }
      }
      monomials = nextDegree;
    }
    return monomials;
  }

  /// Formats a monomial as an expression, such as `x1^2*x2`.
  public static String formatMonomial(int[] factors, List<String> variableNames) {
    var product = new StringJoiner("*").setEmptyValue("1");
    int runStart = 0;
    for (int runEnd = 1; runEnd <= factors.length; runEnd++) {
      if (runEnd == factors.length || factors[runEnd] != factors[runStart]) {
        product.add(
            variableNames.get(factors[runStart])
                + (runEnd - runStart > 1 ? "^" + (runEnd - runStart) : ""));
        runStart = runEnd;
      }
    }
    return product.toString();
  }

  /// Returns `entries` with each M(...) expanded. The term count is checked before any term is
  /// created.
  static List<String> expandSpecs(List<String> entries, List<String> variableNames) {
    double termCount = 0;
    for (String entry : entries) {
      Matcher matcher = SPEC_PATTERN.matcher(entry);
      termCount +=
          matcher.find()
              ? Arrays.stream(parseDegrees(matcher))
                  .mapToDouble(d -> countMonomials(variableNames.size(), d))
                  .sum()
              : 1;
    }
    if (termCount > MAX_TERM_COUNT) {
      throw new BadInputException(BasisError.TOO_MANY_TERMS, termCount, MAX_TERM_COUNT);
    }
    var terms = new ArrayList<String>();
    for (String entry : entries) {
      Matcher matcher = SPEC_PATTERN.matcher(entry);
      if (!matcher.find()) {
        terms.add(entry.strip());
        continue;
      }
      String prefix = entry.substring(0, matcher.start()).stripLeading();
      String suffix = entry.substring(matcher.end()).stripTrailing();
      for (int degree : parseDegrees(matcher)) {
        for (int[] monomial : listMonomials(variableNames.size(), degree)) {
          String text = formatMonomial(monomial, variableNames);
          terms.add(
              prefix.isEmpty() && suffix.isEmpty() ? text : prefix + "(" + text + ")" + suffix);
        }
      }
    }
    return List.copyOf(terms);
  }

  private static int[] parseDegrees(Matcher matcher) {
    int[] degrees =
        Arrays.stream(matcher.group(1).split(",", -1))
            .mapToInt(degree -> Integer.parseInt(degree.strip()))
            .toArray();
    if (Arrays.stream(degrees).anyMatch(degree -> degree > MAX_DEGREE)) {
      throw new BadInputException(BasisError.DEGREE_TOO_HIGH, matcher.group(), MAX_DEGREE);
    }
    return degrees;
  }
}
