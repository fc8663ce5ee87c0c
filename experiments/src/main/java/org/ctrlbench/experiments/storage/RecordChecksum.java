package org.ctrlbench.experiments.storage;

import java.nio.charset.StandardCharsets;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.models.store.Digests;

/// The `checksum` member that ends a stored trial record: the digest of the record's JSON text
/// without that member and without whitespace between tokens.
///
/// It is verified on the stored text and never on a parsed and reprinted value, because the
/// printing of a `double` depends on the Java version: 1.3660254037844385E18 has one more digit on
/// Java 17.
final class RecordChecksum {
  static final String KEY = "checksum";

  private static final Pattern LAST_MEMBER =
      Pattern.compile(",\"" + KEY + "\":\"(\\p{XDigit}+)\"}$");

  private RecordChecksum() {}

  /// Computes the checksum of the JSON text of a record that has none yet.
  static String computeChecksum(String json) {
    return Digests.digestBytes(removeWhitespace(json).getBytes(StandardCharsets.UTF_8));
  }

  /// Returns whether `json` ends with the checksum of its other members.
  static boolean hasValidChecksum(String json) {
    String compactJson = removeWhitespace(json);
    Matcher member = LAST_MEMBER.matcher(compactJson);
    return member.find()
        && member.group(1).equals(computeChecksum(compactJson.substring(0, member.start()) + "}"));
  }

  private static String removeWhitespace(String json) {
    var compactJson = new StringBuilder(json.length());
    boolean inString = false;
    boolean escaped = false;
    for (int index = 0; index < json.length(); index++) {
      char character = json.charAt(index);
      if (inString || !Character.isWhitespace(character)) {
        compactJson.append(character);
      }
      inString ^= character == '"' && !escaped;
      escaped = character == '\\' && !escaped;
    }
    return compactJson.toString();
  }
}
