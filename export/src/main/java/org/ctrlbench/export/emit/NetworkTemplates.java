package org.ctrlbench.export.emit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.models.policy.NeuralCritic.Network;

/// The forward and backward pass of a value network, with its weights, in each language. It maps
/// the features (z, e) to the gradient of the members' mean of |L(z)ᵀe|².
final class NetworkTemplates {
  private static final String C_SIGNATURE =
      "static void compute_network_gradient(const double *features, double *feature_gradient)";

  /// The names that the C code declares at file scope.
  private static final Pattern C_FILE_SCOPE_NAME =
      Pattern.compile(
          "\\b(compute_network_gradient|[A-Z]+_COUNT|MAX_WIDTH|WIDTHS|BETA|MIN_DIAGONAL|WEIGHTS)\\b");

  private static final List<String> COMMENT_LINES =
      List.of(
          "The value network. Each member maps z through tanh layers to a lower triangular L, and",
          "has the value |L'e|^2. This returns the gradient of the members' mean with respect to",
          "the features (z, e). A row of a layer holds the weights of one output, then its bias.");

  private static final String C_BODY =
      """
       {
        const double *e = features + FEATURE_COUNT;
        for (int i = 0; i < 2 * FEATURE_COUNT; i++) feature_gradient[i] = 0;
        for (int member = 0; member < MEMBER_COUNT; member++) {
          double h[LAYER_COUNT + 1][MAX_WIDTH], delta[MAX_WIDTH], input_delta[MAX_WIDTH], p[FEATURE_COUNT];
          for (int i = 0; i < FEATURE_COUNT; i++) h[0][i] = features[i];
          for (int k = 0; k < LAYER_COUNT; k++) {
            for (int j = 0; j < WIDTHS[k + 1]; j++) {
              const float *row = WEIGHTS[member][k] + j * (WIDTHS[k] + 1);
              double sum = row[WIDTHS[k]];
              for (int i = 0; i < WIDTHS[k]; i++) sum += row[i] * h[k][i];
              h[k + 1][j] = k + 1 < LAYER_COUNT ? tanh(sum) : sum;
            }
          }
          double *L = h[LAYER_COUNT];
          for (int i = 0; i < MAX_WIDTH; i++) delta[i] = 1;
          for (int i = 0; i < SOFTPLUS_COUNT; i++) {
            const int index = i * (i + 3) / 2;
            const double t = BETA * L[index];
            delta[index] = (1 + tanh(t / 2)) / 2;
            L[index] = (fmax(t, 0) + log1p(exp(-fabs(t)))) / BETA + MIN_DIAGONAL;
          }
          // p = 2 L'e / members
          for (int j = 0; j < FEATURE_COUNT; j++) {
            p[j] = 0;
            for (int i = j; i < FEATURE_COUNT; i++) p[j] += L[i * (i + 1) / 2 + j] * e[i] * 2 / MEMBER_COUNT;
          }
          for (int i = 0; i < FEATURE_COUNT; i++) {
            for (int j = 0; j <= i; j++) {
              feature_gradient[FEATURE_COUNT + i] += L[i * (i + 1) / 2 + j] * p[j];
              delta[i * (i + 1) / 2 + j] *= e[i] * p[j];
            }
          }
          for (int k = LAYER_COUNT - 1; k >= 0; k--) {
            for (int i = 0; i < WIDTHS[k]; i++) input_delta[i] = 0;
            for (int j = 0; j < WIDTHS[k + 1]; j++) {
              const float *row = WEIGHTS[member][k] + j * (WIDTHS[k] + 1);
              for (int i = 0; i < WIDTHS[k]; i++) input_delta[i] += row[i] * delta[j];
            }
            for (int i = 0; i < WIDTHS[k]; i++) delta[i] = input_delta[i] * (k > 0 ? 1 - h[k][i] * h[k][i] : 1);
          }
          for (int i = 0; i < FEATURE_COUNT; i++) feature_gradient[i] += delta[i];
        }
      }
      """;

  private static final String PYTHON_FUNCTION =
      """
      def _compute_network_gradient(features):
          z, e = np.split(features, 2)
          lower = np.tril_indices(len(z))
          softplus_indices = np.diag_indices(_SOFTPLUS_COUNT)
          feature_gradient = np.zeros(len(features))
          for layers in _WEIGHTS:
              h = [z]
              for layer in layers[:-1]:
                  h.append(np.tanh(layer[:, :-1] @ h[-1] + layer[:, -1]))
              L = np.zeros((len(z), len(z)))
              L[lower] = layers[-1][:, :-1] @ h[-1] + layers[-1][:, -1]
              t = _BETA * L[softplus_indices]
              L[softplus_indices] = np.logaddexp(t, 0) / _BETA + _MIN_DIAGONAL
              p = 2 * (L.T @ e) / len(_WEIGHTS)
              dV_dL = np.outer(e, p)
              dV_dL[softplus_indices] *= 0.5 + 0.5 * np.tanh(t / 2)
              delta = dV_dL[lower]
              for k in range(len(layers) - 1, 0, -1):
                  delta = (delta @ layers[k][:, :-1]) * (1 - h[k] ** 2)
              feature_gradient += np.concatenate([delta @ layers[0][:, :-1], L @ p])
          return feature_gradient
      """;

  private NetworkTemplates() {}

  static String emitC(Network network, CEmitter emitter) {
    List<float[][]> layers = network.members().getFirst();
    var widths = new ArrayList<>(List.of(layers.getFirst()[0].length - 1));
    layers.forEach(layer -> widths.add(layer.length));
    var code = new StringBuilder("\n" + emitter.emitComments(COMMENT_LINES));
    code.append(
        """
        enum { MEMBER_COUNT = %s, LAYER_COUNT = %s, FEATURE_COUNT = %s, MAX_WIDTH = %s, SOFTPLUS_COUNT = %s };
        static const int WIDTHS[LAYER_COUNT + 1] = {%s};
        static const %s BETA = %s, MIN_DIAGONAL = %s;
        static const float *const WEIGHTS[MEMBER_COUNT][LAYER_COUNT] = {
        """
            .formatted(
                network.members().size(),
                layers.size(),
                widths.getFirst(),
                Collections.max(widths),
                network.softDiagonals(),
                widths.stream().map(String::valueOf).collect(Collectors.joining(", ")),
                emitter.realType,
                emitter.emitNumber(network.beta()),
                emitter.emitNumber(network.floor())));
    for (List<float[][]> member : network.members()) {
      code.append("  {\n");
      for (float[][] layer : member) {
        code.append("    (const float[]){\n" + emitRows(layer, "      ", "f", ",\n") + "    },\n");
      }
      code.append("  },\n");
    }
    return addCPrefix(
        code + "};\n\n" + emitter.convertTemplate(C_SIGNATURE + C_BODY), emitter.namePrefix);
  }

  static String emitCSignature(CEmitter emitter) {
    return addCPrefix(emitter.convertTemplate(C_SIGNATURE), emitter.namePrefix);
  }

  private static String addCPrefix(String code, String namePrefix) {
    return C_FILE_SCOPE_NAME.matcher(code).replaceAll(namePrefix + "_$1");
  }

  static String emitPython(Network network, CodeEmitter emitter) {
    var code = new StringBuilder("\n\n" + emitter.emitComments(COMMENT_LINES) + PYTHON_FUNCTION);
    code.append(
        """


        _SOFTPLUS_COUNT = %s
        _BETA = %s
        _MIN_DIAGONAL = %s
        _WEIGHTS = [
        """
            .formatted(
                network.softDiagonals(),
                emitter.emitNumber(network.beta()),
                emitter.emitNumber(network.floor())));
    for (List<float[][]> member : network.members()) {
      code.append("    [\n");
      for (float[][] layer : member) {
        code.append("        np.array([\n")
            .append(emitRows(layer, "            [", "", "],\n"))
            .append("        ]),\n");
      }
      code.append("    ],\n");
    }
    return code + "]\n";
  }

  /// Every array has a constant size and the layers are unrolled, as code generation from MATLAB
  /// requires. Page `member` of `net.Wk` is that member's layer k.
  static String emitMatlab(Network network, CodeEmitter emitter) {
    List<float[][]> layers = network.members().getFirst();
    int featureCount = layers.getFirst()[0].length - 1;
    int layerCount = layers.size();
    var forwardPass = new StringBuilder();
    var backwardPass = new StringBuilder();
    for (int k = 1; k < layerCount; k++) {
      forwardPass.append(
          "    h%1$s = tanh(net.W%1$s(:, :, member) * [h%2$s; 1]);\n".formatted(k, k - 1));
      backwardPass.insert(
          0,
          "    delta%1$s = (net.W%2$s(:, 1:%3$s, member)' * delta%2$s) .* (1 - h%1$s .^ 2);\n"
              .formatted(k, k + 1, layers.get(k - 1).length));
    }
    forwardPass.append(
        "    entries = net.W%s(:, :, member) * [h%s; 1];\n".formatted(layerCount, layerCount - 1));
    // The entries are in row-major order, and MATLAB's linear indices are column-major.
    IntStream triangleIndices =
        IntStream.range(0, featureCount)
            .flatMap(i -> IntStream.rangeClosed(0, i).map(j -> j * featureCount + i));
    IntStream softplusIndices =
        IntStream.range(0, network.softDiagonals()).map(i -> i * (i + 3) / 2);
    return "\n"
        + emitter.emitComments(COMMENT_LINES)
        + """
        function feature_gradient = compute_network_gradient(features)
          persistent net
          if isempty(net), net = create_network(); end
          h0 = features(1:%1$s);
          e = features(%1$s + (1:%1$s));
          %% The last layer's outputs fill L at these linear indices.
          triangle_indices = %3$s;
          softplus_indices = %4$s;
          feature_gradient = zeros(2 * %1$s, 1);
          for member = 1:%2$s
        %5$s    t = net.beta * entries(softplus_indices);
            entries(softplus_indices) = (max(t, 0) + log1p(exp(-abs(t)))) / net.beta + net.min_diagonal;
            L = zeros(%1$s, %1$s);
            L(triangle_indices) = entries;
            p = 2 * (L' * e) / %2$s;
            dV_dL = e * p';
            delta%7$s = dV_dL(triangle_indices);
            delta%7$s(softplus_indices) = delta%7$s(softplus_indices) .* (0.5 + 0.5 * tanh(t / 2));
        %6$s    feature_gradient = feature_gradient + [net.W1(:, 1:%1$s, member)' * delta1; L * p];
          end
        end
        """
            .formatted(
                featureCount,
                network.members().size(),
                emitMatlabIndices(triangleIndices),
                emitMatlabIndices(softplusIndices),
                forwardPass,
                backwardPass,
                layerCount)
        + emitMatlabWeights(network, emitter);
  }

  /// Returns a column of one-based indices.
  private static String emitMatlabIndices(IntStream indices) {
    return indices
        .mapToObj(index -> Integer.toString(index + 1))
        .collect(
            () -> new StringJoiner("; ", "[", "]").setEmptyValue("zeros(0, 1)"),
            StringJoiner::add,
            StringJoiner::merge)
        .toString();
  }

  private static String emitMatlabWeights(Network network, CodeEmitter emitter) {
    var code = new StringBuilder("\nfunction net = create_network()\n");
    code.append("  net.beta = %s;\n".formatted(emitter.emitNumber(network.beta())))
        .append("  net.min_diagonal = %s;\n".formatted(emitter.emitNumber(network.floor())));
    List<float[][]> layers = network.members().getFirst();
    for (int k = 0; k < layers.size(); k++) {
      code.append(
          "  net.W%s = zeros(%s, %s, %s);\n"
              .formatted(
                  k + 1, layers.get(k).length, layers.get(k)[0].length, network.members().size()));
    }
    for (int member = 0; member < network.members().size(); member++) {
      for (int k = 0; k < layers.size(); k++) {
        code.append("  net.W%s(:, :, %s) = [\n".formatted(k + 1, member + 1))
            .append(emitRows(network.members().get(member).get(k), "    ", "", "\n"))
            .append("  ];\n");
      }
    }
    return code + "end\n";
  }

  private static String emitRows(
      float[][] layer, String rowPrefix, String numberSuffix, String rowSuffix) {
    var code = new StringBuilder();
    for (float[] row : layer) {
      var line = new StringJoiner(", ", rowPrefix, rowSuffix);
      for (float weight : row) {
        line.add(Float.toString(weight).replace('E', 'e') + numberSuffix);
      }
      code.append(line);
    }
    return code.toString();
  }
}
