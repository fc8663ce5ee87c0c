package org.ctrlbench.envs;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ctrlbench.numerics.Internal;

/// Reports an unknown name and suggests the known name with the smallest edit distance.
@Internal
public final class NameSuggester {
  private static final int MAX_LISTED_NAME_COUNT = 24;

  private NameSuggester() {}

  /// Creates a [CommonError#UNKNOWN_NAME] error.
  ///
  /// @param kind what the name should denote, such as "parameter"
  public static BadInputException createUnknownNameError(
      String kind, String name, Collection<String> knownNames) {
    return new BadInputException(
        CommonError.UNKNOWN_NAME, kind, name, formatHint(name, knownNames));
  }

  /// Returns a hint such as `Did you mean 'mass'? Known: mass, length.`
  public static String formatHint(String name, Collection<String> knownNames) {
    if (knownNames.isEmpty()) {
      return "None is defined here.";
    }
    String suffix = knownNames.size() > MAX_LISTED_NAME_COUNT ? ", ..." : ".";
    return findClosestName(name, knownNames).map("Did you mean '%s'? "::formatted).orElse("")
        + knownNames.stream()
            .limit(MAX_LISTED_NAME_COUNT)
            .collect(Collectors.joining(", ", "Known: ", suffix));
  }

  /// Returns the closest known name, unless more than about a third of `name` would change.
  static Optional<String> findClosestName(String name, Collection<String> knownNames) {
    // Truncation bounds the quadratic cost of the edit distance.
    String query = MessageFormats.truncateText(name);
    int maxDistance = Math.max(1, (query.length() + 1) / 3);
    return knownNames.stream()
        .min(Comparator.comparingInt(known -> computeEditDistance(query, known)))
        .filter(closest -> computeEditDistance(query, closest) <= maxDistance);
  }

  /// Returns the case-insensitive optimal string alignment distance: insertions, deletions,
  /// substitutions and transpositions of adjacent characters each cost 1.
  private static int computeEditDistance(String source, String target) {
    String a = source.toLowerCase(Locale.ROOT);
    String b = target.toLowerCase(Locale.ROOT);
    int[][] d = new int[a.length() + 1][b.length() + 1];
    for (int i = 0; i <= a.length(); i++) {
      for (int j = 0; j <= b.length(); j++) {
        if (i == 0 || j == 0) {
          d[i][j] = i + j;
          continue;
        }
        int substitutionCost = d[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        d[i][j] = Math.min(substitutionCost, 1 + Math.min(d[i - 1][j], d[i][j - 1]));
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          d[i][j] = Math.min(d[i][j], d[i - 2][j - 2] + 1);
        }
      }
    }
    return d[a.length()][b.length()];
  }
}
