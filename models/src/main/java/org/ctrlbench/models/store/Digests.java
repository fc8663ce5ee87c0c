package org.ctrlbench.models.store;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;
import org.ctrlbench.models.Json;
import org.ctrlbench.numerics.Internal;
import tools.jackson.databind.JsonNode;

/// SHA-256 digests, truncated to 80 bits and written in hexadecimal.
@Internal
public final class Digests {
  private static final int DIGEST_BYTE_COUNT = 10;

  private Digests() {}

  /// Digests the compact JSON text of `value`.
  public static String digestJson(Object value) {
    return digestBytes(Json.toTree(value).toString().getBytes(StandardCharsets.UTF_8));
  }

  public static String digestBytes(byte[] bytes) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(bytes);
      return HexFormat.of().formatHex(digest, 0, DIGEST_BYTE_COUNT);
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /// Finds the model files and pretrained models that `settings` name, as `start_from` does. Their
  /// content, and not their names, determines a result.
  public static Stream<String> findReferencedModels(JsonNode settings) {
    if (!settings.isString()) {
      return settings.valueStream().flatMap(Digests::findReferencedModels);
    }
    String text = settings.asString();
    boolean isModel =
        new File(text).isFile()
            ? ModelFile.isModelFile(Path.of(text))
            : PretrainedModels.listNames().contains(text);
    return isModel ? Stream.of(text) : Stream.empty();
  }

  /// Digests a model file or a pretrained model as stored. The bytes of a model that is saved again
  /// would not be reproducible, since a network's archive contains timestamps.
  public static String digestModel(String nameOrFile) {
    try {
      return digestBytes(Files.readAllBytes(PretrainedModels.resolveModel(Path.of(nameOrFile))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
