package org.ctrlbench.envs.expr;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.classfile.attribute.CodeAttribute;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Compares generated code with an interpreter of the tape, bit for bit.
class FunctionCompilerTest {
  /// HotSpot's `HugeMethodLimit`.
  private static final int MAX_JIT_METHOD_BYTES = 8000;

  private static final double[][] ARGUMENTS = {{0.3, -0.8}, {1.7}, {0, -2.5, 1e-3}};

  /// The sizes lie on both sides of the block and class boundaries.
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 124, 125, 126, 251, 5_000, 5_001, 60_000})
  void matchesInterpreterOnRandomTape(int operationCount) {
    assertMatchesInterpreter(createRandomTape(operationCount));
  }

  @Test
  void compilesMoreLiteralsThanOneConstantPoolHolds() {
    var instructions = new ArrayList<Tape.Instruction>();
    var outputs = new ArrayList<Integer>();
    for (int i = 0; i < FunctionCompiler.MAX_OPERATION_COUNT / 4; i++) {
      instructions.add(new Tape.Literal(i + 0.25));
      instructions.add(new Tape.Literal(i + 0.5));
      outputs.add(instructions.size());
      instructions.add(new Tape.BinaryInstruction(BinaryOp.DIVIDE, 3 * i, 3 * i + 1));
    }
    assertMatchesInterpreter(new Tape(instructions, outputs));
  }

  @Test
  void preservesSpecialLiterals() {
    List<Tape.Instruction> literals =
        List.of(0.0, -0.0, 1.0, Double.MIN_VALUE, Double.NEGATIVE_INFINITY, Double.NaN).stream()
            .<Tape.Instruction>map(Tape.Literal::new)
            .toList();
    assertMatchesInterpreter(new Tape(literals, IntStream.range(0, 6).boxed().toList()));
  }

  @Test
  void keepsEveryMethodBelowJitLimitInWorstCase() {
    // Every statement is a call that reads two spilled values and is spilled itself.
    var instructions = new ArrayList<Tape.Instruction>(List.of(new Tape.Load(0, 0)));
    for (int i = 1; i <= 50_000; i++) {
      instructions.add(
          new Tape.BinaryInstruction(BinaryOp.ATAN2, Math.max(0, i - 300), Math.max(0, i - 400)));
    }
    var generator = new BytecodeGenerator(new Tape(instructions, List.of(50_000)));
    for (int i = 0; i < generator.getClassCount(); i++) {
      for (MethodModel method : ClassFile.of().parse(generator.generateSegmentClass(i)).methods()) {
        int byteCount = ((CodeAttribute) method.code().orElseThrow()).codeLength();
        assertTrue(byteCount <= MAX_JIT_METHOD_BYTES, method.methodName() + ": " + byteCount);
      }
    }
  }

  @Test
  void rejectsTapeAboveOperationLimit() {
    int limit = FunctionCompiler.MAX_OPERATION_COUNT;
    var tape = new Tape(List.of(new Tape.Literal(1)), Collections.nCopies(limit, 0));
    var error = assertThrows(BadInputException.class, () -> FunctionCompiler.compile(tape));
    assertEquals(ExpressionError.TOO_MANY_OPERATIONS, error.getCode());
    assertEquals(limit + 1, error.getField("operationCount"));
  }

  @Test
  void reusesFunctionForEqualTape() {
    assertSame(
        FunctionCompiler.compile(createRandomTape(20)),
        FunctionCompiler.compile(createRandomTape(20)));
  }

  /// Every operation is an output. Operands are drawn from the finite earlier values.
  private static Tape createRandomTape(int operationCount) {
    var random = new SplittableRandom(operationCount);
    var instructions = new ArrayList<Tape.Instruction>();
    for (int vector = 0; vector < ARGUMENTS.length; vector++) {
      for (int index = 0; index < ARGUMENTS[vector].length; index++) {
        instructions.add(new Tape.Load(vector, index));
      }
    }
    instructions.add(new Tape.Literal(Math.E));
    int firstOperation = instructions.size();
    double[] values = new double[firstOperation + operationCount];
    var operands = new ArrayList<Integer>();
    for (int i = 0; i < values.length; i++) {
      if (i >= firstOperation) {
        int left = operands.get(random.nextInt(operands.size()));
        int right = operands.get(random.nextInt(operands.size()));
        instructions.add(
            random.nextBoolean()
                ? new Tape.UnaryInstruction(pickRandom(UnaryOp.values(), random), left)
                : new Tape.BinaryInstruction(pickRandom(BinaryOp.values(), random), left, right));
      }
      values[i] = interpret(instructions.get(i), values);
      if (Double.isFinite(values[i])) {
        operands.add(i);
      }
    }
    return new Tape(instructions, IntStream.range(firstOperation, values.length).boxed().toList());
  }

  private static <T> T pickRandom(T[] choices, SplittableRandom random) {
    return choices[random.nextInt(choices.length)];
  }

  private static double interpret(Tape.Instruction instruction, double[] values) {
    return switch (instruction) {
      case Tape.Literal(double value) -> value;
      case Tape.Load(int vector, int index) -> ARGUMENTS[vector][index];
      case Tape.UnaryInstruction(UnaryOp op, int argument) -> op.apply(values[argument]);
      case Tape.BinaryInstruction(BinaryOp op, int left, int right) ->
          op.apply(values[left], values[right]);
    };
  }

  private static void assertMatchesInterpreter(Tape tape) {
    double[] values = new double[tape.instructions().size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = interpret(tape.instructions().get(i), values);
    }
    double[] actual = new double[tape.outputs().size()];
    FunctionCompiler.compile(tape).evaluate(ARGUMENTS[0], ARGUMENTS[1], ARGUMENTS[2], actual);
    assertArrayEquals(tape.outputs().stream().mapToDouble(i -> values[i]).toArray(), actual);
  }
}
