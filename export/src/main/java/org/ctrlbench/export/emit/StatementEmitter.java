package org.ctrlbench.export.emit;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Tape;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Branch;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.NetworkPass;
import org.ctrlbench.models.program.Statement.Slice;

/// Emits the body of a function from the tapes of its statements. A short value with one use is
/// inlined, and the order of floating-point operations is the tape's.
final class StatementEmitter {
  private static final int MAX_INLINED_LENGTH = 56;

  /// The precedence of a fragment's outermost operator, lowest first.
  private enum Precedence {
    SUM,
    PRODUCT,
    ATOM
  }

  private record CodeFragment(String text, Precedence precedence) {
    boolean hasLeadingMinus() {
      return text.startsWith("-");
    }

    /// Returns the text, in parentheses if its precedence is below `minPrecedence`.
    String formatOperand(Precedence minPrecedence) {
      return precedence.compareTo(minPrecedence) < 0 ? "(" + text + ")" : text;
    }

    /// Also parenthesizes a leading minus, which after another would be C's `--`.
    String formatRightOperand(Precedence minPrecedence) {
      return hasLeadingMinus() ? "(" + text + ")" : formatOperand(minPrecedence);
    }
  }

  private final CodeEmitter emitter;
  private final List<ArrayVariable> results;
  private final List<ArrayVariable> variablesInScope;
  private int temporaryCount;

  private StatementEmitter(CodeEmitter emitter, CodeFunction function) {
    this.emitter = emitter;
    this.results = function.results();
    this.variablesInScope = new ArrayList<>(function.parameters());
  }

  /// Returns the statements of `function`, indented by `indentWidth` spaces.
  static String emitBody(CodeFunction function, CodeEmitter emitter, int indentWidth) {
    List<String> lines =
        new StatementEmitter(emitter, function).emitStatements(function.statements(), 0);
    return String.join("\n", lines).indent(indentWidth);
  }

  /// An array is declared before the outermost statement that first writes it.
  ///
  /// @param depth the number of enclosing loops
  private List<String> emitStatements(List<Statement> statements, int depth) {
    var lines = new ArrayList<String>();
    for (Statement statement : statements) {
      String comment =
          switch (statement) {
            case Assignment assignment -> assignment.comment();
            case Loop loop -> loop.comment();
            case Branch _, Copy _, NetworkPass _ -> "";
          };
      lines.add(comment.isEmpty() ? "" : emitter.emitComment(comment).strip());
      for (ArrayVariable target : statement.listTargets()) {
        if (!variablesInScope.contains(target)) {
          variablesInScope.add(target);
          lines.add(emitter.emitDeclaration(target, results.contains(target)));
        }
      }
      lines.addAll(
          switch (statement) {
            case Assignment assignment -> emitAssignment(assignment);
            case Copy copy -> emitCopy(copy, depth);
            case Loop loop ->
                emitter.emitLoop(
                    getIndexName(depth + 1), loop.count(), emitStatements(loop.body(), depth + 1));
            case Branch branch ->
                emitter.emitBranch(
                    emitReference(branch.left(), 0) + " < " + emitReference(branch.right(), 0),
                    emitStatements(branch.body(), depth));
            case NetworkPass pass -> emitter.emitNetworkPass(pass);
          });
    }
    lines.removeIf(String::isEmpty);
    return lines;
  }

  private List<String> emitCopy(Copy copy, int depth) {
    List<String> assignment =
        List.of(
            emitter.emitAssignment(
                emitElement(copy.target(), copy.count(), depth),
                emitElement(copy.source(), copy.count(), depth)));
    return copy.count() == 1 ? assignment : emitter.emitLoop("k", copy.count(), assignment);
  }

  private String emitElement(Slice slice, int count, int depth) {
    String indexTerms =
        Stream.of(
                formatTerm(slice.loopStride(), getIndexName(depth)),
                formatTerm(count == 1 ? 0 : slice.stride(), "k"))
            .filter(term -> !term.isEmpty())
            .collect(Collectors.joining(" + "));
    return emitter.emitElement(slice.array(), indexTerms, slice.offset());
  }

  private static String formatTerm(int factor, String indexName) {
    return factor == 0 ? "" : factor == 1 ? indexName : factor + " * " + indexName;
  }

  private static String getIndexName(int depth) {
    return "i" + depth;
  }

  private List<String> emitAssignment(Assignment assignment) {
    var lines = new ArrayList<String>();
    ArrayVariable target = assignment.target();
    Tape tape =
        Tape.of(
            assignment.values(),
            variablesInScope.stream().map(ArrayVariable::listSymbols).toList());
    int[] useCounts = countUses(tape);
    var fragments = new ArrayList<CodeFragment>();
    for (int k = 0; k < useCounts.length; k++) {
      Tape.Instruction instruction = tape.instructions().get(k);
      CodeFragment fragment = emitInstruction(instruction, fragments);
      boolean isTooLong =
          fragment.text().length() > MAX_INLINED_LENGTH && !tape.outputs().contains(k);
      if (!listOperands(instruction).isEmpty() && (useCounts[k] > 1 || isTooLong)) {
        String name = "t" + ++temporaryCount;
        lines.add(emitter.emitTemporary(name, fragment.text()));
        fragment = new CodeFragment(name, Precedence.ATOM);
      }
      fragments.add(fragment);
    }
    // A statement that reads its own target must evaluate every element before it stores one.
    boolean readsTarget =
        !Collections.disjoint(assignment.collectReadSymbols(), target.listSymbols());
    var stores = new ArrayList<String>();
    for (int k = 0; k < tape.outputs().size(); k++) {
      String value = fragments.get(tape.outputs().get(k)).text();
      String reference =
          results.contains(target) && target.isScalar()
              ? emitter.emitScalarResult(target.name())
              : emitReference(target, k);
      if (value.equals(reference)) {
        continue;
      }
      if (readsTarget && value.contains(target.name())) {
        String name = "t" + ++temporaryCount;
        lines.add(emitter.emitTemporary(name, value));
        value = name;
      }
      stores.add(emitter.emitAssignment(reference, value));
    }
    lines.addAll(stores);
    return lines;
  }

  private static int[] countUses(Tape tape) {
    int[] useCounts = new int[tape.instructions().size()];
    tape.outputs().forEach(output -> useCounts[output]++);
    for (Tape.Instruction instruction : tape.instructions()) {
      listOperands(instruction).forEach(operand -> useCounts[operand]++);
    }
    return useCounts;
  }

  private static List<Integer> listOperands(Tape.Instruction instruction) {
    return switch (instruction) {
      case Tape.Literal _, Tape.Load _ -> List.of();
      case Tape.UnaryInstruction(_, int argument) -> List.of(argument);
      case Tape.BinaryInstruction(_, int left, int right) -> List.of(left, right);
    };
  }

  private CodeFragment emitInstruction(Tape.Instruction instruction, List<CodeFragment> fragments) {
    return switch (instruction) {
      case Tape.Literal(double value) ->
          new CodeFragment(emitter.emitNumber(value), Precedence.ATOM);
      case Tape.Load(int vector, int index) ->
          new CodeFragment(emitReference(variablesInScope.get(vector), index), Precedence.ATOM);
      case Tape.UnaryInstruction(UnaryOp op, int argument) when op == UnaryOp.NEGATE ->
          new CodeFragment(
              "-" + fragments.get(argument).formatRightOperand(Precedence.PRODUCT),
              Precedence.PRODUCT);
      case Tape.UnaryInstruction(UnaryOp op, int argument) ->
          emitCall(op.getSymbol(), fragments.get(argument).text());
      case Tape.BinaryInstruction(BinaryOp op, int left, int right) ->
          emitBinaryOperation(op, fragments.get(left), fragments.get(right));
    };
  }

  private CodeFragment emitBinaryOperation(BinaryOp op, CodeFragment left, CodeFragment right) {
    if (!op.isInfix()) {
      return emitCall(op.getSymbol(), left.text() + ", " + right.text());
    }
    if (op == BinaryOp.MULTIPLY || op == BinaryOp.DIVIDE) {
      String product =
          String.join(
              " ",
              left.formatOperand(Precedence.PRODUCT),
              op.getSymbol(),
              right.formatRightOperand(Precedence.ATOM));
      return new CodeFragment(product, Precedence.PRODUCT);
    }
    // a + −b c is emitted as a − b c, which has the same floating-point value.
    boolean foldsSign = right.hasLeadingMinus() && right.precedence() != Precedence.SUM;
    String operator = (op == BinaryOp.ADD) == foldsSign ? " - " : " + ";
    String term = foldsSign ? right.text().substring(1) : right.formatOperand(Precedence.PRODUCT);
    return new CodeFragment(left.text() + operator + term, Precedence.SUM);
  }

  private CodeFragment emitCall(String functionName, String arguments) {
    return new CodeFragment(
        emitter.mapFunctionName(functionName) + "(" + arguments + ")", Precedence.ATOM);
  }

  private String emitReference(ArrayVariable variable, int index) {
    return variable.isScalar() ? variable.name() : emitter.emitElement(variable, index);
  }
}
