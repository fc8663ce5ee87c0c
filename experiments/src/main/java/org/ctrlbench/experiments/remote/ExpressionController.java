package org.ctrlbench.experiments.remote;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.models.policy.ExpressionLaw;
import org.ctrlbench.models.policy.Policy;

/// A controller file with one expression for each input. The expressions may use the physical
/// states, the errors in design coordinates, the integrators and the nominal parameters.
public final class ExpressionController implements ExternalController {
  private static final int MAX_TERM_COUNT = 1000;

  private final String name;
  private final String text;
  private final Policy policy;

  /// Reads and compiles `file`.
  ///
  /// @throws BadInputException with the line and column of any error
  public ExpressionController(Task task, Path file) {
    TomlSource source = TomlSource.readFile(file);
    TomlNode root = source.parseDocument();
    root.requireKnownKeys("name", "terms", "control");
    this.name = root.findChild("name").map(TomlNode::asString).orElse(TomlSource.getBaseName(file));
    this.text = source.text();
    this.policy = compilePolicy(task, root);
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public String getIdentity() {
    return text;
  }

  @Override
  public <T> T applyToPolicy(Function<Policy, T> action) {
    return action.apply(policy);
  }

  private static Policy compilePolicy(Task task, TomlNode root) {
    Frame frame = task.frame();
    Coordinates coordinates = frame.getCoordinates();
    List<String> stateNames = task.equations().getStateNames();
    List<String> physicalInputNames = task.equations().getInputNames();
    String example =
        "[control] %s = \"-2 * %s\""
            .formatted(physicalInputNames.getFirst(), stateNames.getFirst());
    TomlNode control = root.getChild("control", example);
    boolean usesDesignInputs =
        control.getEntries().stream()
            .map(TomlNode.TomlEntry::name)
            .anyMatch(
                key -> coordinates.inputNames().contains(key) && !physicalInputNames.contains(key));
    List<String> inputNames = usesDesignInputs ? coordinates.inputNames() : physicalInputNames;
    List<Expr> inputs = parseInputs(task, root, control, inputNames);
    return new Policy(frame, new ExpressionLaw(frame, stateNames, inputs, usesDesignInputs));
  }

  /// Parses the `terms` and then one expression for each of `inputNames`.
  private static List<Expr> parseInputs(
      Task task, TomlNode root, TomlNode control, List<String> inputNames) {
    var knownNames = new LinkedHashSet<>(task.equations().getStateNames());
    knownNames.addAll(task.getCoordinates().getFeedbackStateNames());
    knownNames.addAll(task.equations().getParameterNames());
    var definitions = new HashMap<String, Expr>();
    for (PlantParameter parameter : task.equations().getParameters()) {
      definitions.put(parameter.name(), ExprFactory.createConstant(parameter.value()));
    }
    List<TomlNode.TomlEntry> terms =
        root.findChild("terms").map(TomlNode::getEntries).orElse(List.of());
    if (terms.size() > MAX_TERM_COUNT) {
      throw terms
          .get(MAX_TERM_COUNT)
          .node()
          .createError(RemoteError.TOO_MANY_TERMS, MAX_TERM_COUNT);
    }
    for (TomlNode.TomlEntry term : terms) {
      definitions.put(term.name(), parseExpression(term.node(), knownNames, definitions));
      if (!ExprParser.isIdentifier(term.name()) || !knownNames.add(term.name())) {
        throw term.node().createError(RemoteError.INVALID_TERM_NAME);
      }
    }
    List<TomlNode.TomlEntry> entries = control.getEntries("input", inputNames);
    var inputs = new ArrayList<Expr>();
    for (String inputName : inputNames) {
      TomlNode.TomlEntry entry =
          entries.stream()
              .filter(candidate -> candidate.name().equals(inputName))
              .findFirst()
              .orElseThrow(() -> control.createError(RemoteError.MISSING_INPUT, inputName));
      inputs.add(parseExpression(entry.node(), knownNames, definitions));
    }
    return inputs;
  }

  /// Parses `node`, and substitutes the parameters and the preceding terms.
  private static Expr parseExpression(
      TomlNode node, Set<String> knownNames, Map<String, Expr> definitions) {
    Expr expression = new Substitution(definitions).visit(node.parseExpression(knownNames));
    if (ExprAnalysis.computeDepth(expression) > ExprParser.MAX_DEPTH) {
      throw node.createError(RemoteError.NESTED_TOO_DEEPLY, ExprParser.MAX_DEPTH);
    }
    return expression;
  }
}
