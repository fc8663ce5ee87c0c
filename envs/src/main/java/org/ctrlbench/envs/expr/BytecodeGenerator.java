package org.ctrlbench.envs.expr;

import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_void;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Collections;
import java.util.function.Consumer;
import org.ctrlbench.envs.expr.FunctionCompiler.FunctionSegment;

/// Translates a [Tape] to class files.
///
/// Each operation and each output is one statement. Consecutive statements form a block, which is a
/// static method `block(a, b, c, out, spill)`. A result lives in a local variable of its block, and
/// also in the `spill` array if a later block reads it. Literals and arguments are loaded at each
/// use.
final class BytecodeGenerator {
  /// HotSpot interprets any method of more than 8000 bytes. A statement takes at most 29: two
  /// spilled operands (12), a call (3), a wide store (4) and a spill (10).
  private static final int STATEMENTS_PER_BLOCK = 250;

  /// A constant pool has 65,535 slots. A statement takes at most 5: two doubles and an index.
  private static final int BLOCKS_PER_CLASS = 40;

  private static final int OUT_SLOT = 3;
  private static final int SPILL_SLOT = 4;
  private static final int FIRST_RESULT_SLOT = 5;
  private static final int NONE = -1;

  private static final ClassDesc GENERATED_CLASS =
      ClassDesc.of(BytecodeGenerator.class.getPackageName(), "GeneratedFunction");
  private static final ClassDesc MATH_CLASS = ClassDesc.of(Math.class.getName());
  private static final MethodTypeDesc UNARY_TYPE = MethodTypeDesc.of(CD_double, CD_double);
  private static final MethodTypeDesc BINARY_TYPE =
      MethodTypeDesc.of(CD_double, CD_double, CD_double);
  private static final MethodTypeDesc FUNCTION_TYPE = createArrayMethodType(4);
  private static final MethodTypeDesc BLOCK_TYPE = createArrayMethodType(5);

  private final Tape tape;

  /// By statement: the index of the instruction that it computes or, for an output, stores.
  private final int[] instructionIndices;

  /// By instruction: the statement that computes it, or `NONE` for a literal or an argument.
  private final int[] statementIndices;

  /// By instruction: its index in the spill array, or `NONE`.
  private final int[] spillIndices;

  private int statementCount;
  private int spillCount;
  private final int firstOutputStatement;

  BytecodeGenerator(Tape tape) {
    this.tape = tape;
    int instructionCount = tape.instructions().size();
    instructionIndices = new int[instructionCount + tape.outputs().size()];
    statementIndices = new int[instructionCount];
    spillIndices = new int[instructionCount];
    Arrays.fill(statementIndices, NONE);
    Arrays.fill(spillIndices, NONE);
    for (int i = 0; i < instructionCount; i++) {
      switch (tape.instructions().get(i)) {
        case Tape.UnaryInstruction unary -> statementIndices[i] = addStatement(i, unary.argument());
        case Tape.BinaryInstruction binary ->
            statementIndices[i] = addStatement(i, binary.left(), binary.right());
        case Tape.Literal _, Tape.Load _ -> {}
      }
    }
    firstOutputStatement = statementCount;
    for (int output : tape.outputs()) {
      addStatement(output, output);
    }
  }

  int getClassCount() {
    return Math.max(1, Math.ceilDiv(getBlockCount(), BLOCKS_PER_CLASS));
  }

  int getSpillCount() {
    return spillCount;
  }

  /// Generates the whole function as one class. Requires a class count of 1.
  byte[] generateFunctionClass() {
    return generateClass(
        0,
        CompiledFunction.class,
        FUNCTION_TYPE,
        code -> {
          if (spillCount == 0) {
            code.aconst_null();
          } else {
            code.loadConstant(spillCount).newarray(TypeKind.DOUBLE);
          }
          code.astore(1 + SPILL_SLOT);
        });
  }

  /// Generates class `classIndex` as a [FunctionSegment].
  byte[] generateSegmentClass(int classIndex) {
    return generateClass(classIndex, FunctionSegment.class, BLOCK_TYPE, _ -> {});
  }

  /// Appends a statement, spills its operands from earlier blocks, and returns its index.
  private int addStatement(int instructionIndex, int... operands) {
    for (int operand : operands) {
      boolean isComputed = statementIndices[operand] != NONE;
      if (isComputed && !isLocal(operand, statementCount) && spillIndices[operand] == NONE) {
        spillIndices[operand] = spillCount++;
      }
    }
    instructionIndices[statementCount] = instructionIndex;
    return statementCount++;
  }

  private boolean isLocal(int operand, int statement) {
    return statementIndices[operand] / STATEMENTS_PER_BLOCK == statement / STATEMENTS_PER_BLOCK;
  }

  private int getBlockCount() {
    return Math.ceilDiv(statementCount, STATEMENTS_PER_BLOCK);
  }

  /// Generates a class whose one interface method runs `prologue` and then calls each block.
  private byte[] generateClass(
      int classIndex, Class<?> interfaceType, MethodTypeDesc type, Consumer<CodeBuilder> prologue) {
    int firstBlock = classIndex * BLOCKS_PER_CLASS;
    int endBlock = Math.min(getBlockCount(), firstBlock + BLOCKS_PER_CLASS);
    String methodName = findAbstractMethodName(interfaceType);
    Consumer<CodeBuilder> body =
        code -> {
          prologue.accept(code);
          for (int block = firstBlock; block < endBlock; block++) {
            // Slot 0 of an instance method is `this`.
            for (int slot = 1; slot <= BLOCK_TYPE.parameterCount(); slot++) {
              code.aload(slot);
            }
            code.invokestatic(GENERATED_CLASS, "block" + block, BLOCK_TYPE);
          }
          code.return_();
        };
    return ClassFile.of()
        .build(
            GENERATED_CLASS,
            builder -> {
              builder
                  .withFlags(ACC_PUBLIC | ACC_FINAL)
                  .withInterfaceSymbols(ClassDesc.of(interfaceType.getName()))
                  .withMethodBody(
                      INIT_NAME, MTD_void, ACC_PUBLIC, BytecodeGenerator::emitConstructor)
                  .withMethodBody(methodName, type, ACC_PUBLIC, body);
              for (int block = firstBlock; block < endBlock; block++) {
                addBlockMethod(builder, block);
              }
            });
  }

  private static String findAbstractMethodName(Class<?> interfaceType) {
    for (Method method : interfaceType.getDeclaredMethods()) {
      if (Modifier.isAbstract(method.getModifiers())) {
        return method.getName();
      }
    }
    throw new IllegalArgumentException(interfaceType + " has no abstract method");
  }

  private static void emitConstructor(CodeBuilder code) {
    code.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_();
  }

  private void addBlockMethod(ClassBuilder builder, int block) {
    int end = Math.min(statementCount, (block + 1) * STATEMENTS_PER_BLOCK);
    builder.withMethodBody(
        "block" + block,
        BLOCK_TYPE,
        ACC_PRIVATE | ACC_STATIC,
        code -> {
          for (int statement = block * STATEMENTS_PER_BLOCK; statement < end; statement++) {
            emitStatement(code, statement);
          }
          code.return_();
        });
  }

  private void emitStatement(CodeBuilder code, int statement) {
    int index = instructionIndices[statement];
    if (statement >= firstOutputStatement) {
      code.aload(OUT_SLOT).loadConstant(statement - firstOutputStatement);
      emitOperand(code, index, statement);
      code.dastore();
      return;
    }
    emitInstruction(code, index, statement);
    code.dstore(getResultSlot(index));
    if (spillIndices[index] != NONE) {
      code.aload(SPILL_SLOT)
          .loadConstant(spillIndices[index])
          .dload(getResultSlot(index))
          .dastore();
    }
  }

  /// Pushes the value of instruction `index`, reusing its result if a statement has computed it.
  private void emitOperand(CodeBuilder code, int index, int statement) {
    if (statementIndices[index] == NONE) {
      emitInstruction(code, index, statement);
    } else if (isLocal(index, statement)) {
      code.dload(getResultSlot(index));
    } else {
      code.aload(SPILL_SLOT).loadConstant(spillIndices[index]).daload();
    }
  }

  private void emitInstruction(CodeBuilder code, int index, int statement) {
    switch (tape.instructions().get(index)) {
      case Tape.Literal literal -> code.loadConstant(literal.value());
      case Tape.Load load -> code.aload(load.vector()).loadConstant(load.index()).daload();
      case Tape.UnaryInstruction unary -> {
        emitOperand(code, unary.argument(), statement);
        switch (unary.op()) {
          case NEGATE -> code.dneg();
          case SIGN -> code.invokestatic(MATH_CLASS, "signum", UNARY_TYPE);
          default -> code.invokestatic(MATH_CLASS, unary.op().getSymbol(), UNARY_TYPE);
        }
      }
      case Tape.BinaryInstruction binary -> {
        emitOperand(code, binary.left(), statement);
        emitOperand(code, binary.right(), statement);
        switch (binary.op()) {
          case ADD -> code.dadd();
          case SUBTRACT -> code.dsub();
          case MULTIPLY -> code.dmul();
          case DIVIDE -> code.ddiv();
          case POWER, ATAN2, MIN, MAX ->
              code.invokestatic(MATH_CLASS, binary.op().getSymbol(), BINARY_TYPE);
        }
      }
    }
  }

  /// A double occupies two local variable slots.
  private int getResultSlot(int instructionIndex) {
    return FIRST_RESULT_SLOT + 2 * (statementIndices[instructionIndex] % STATEMENTS_PER_BLOCK);
  }

  private static MethodTypeDesc createArrayMethodType(int parameterCount) {
    return MethodTypeDesc.of(CD_void, Collections.nCopies(parameterCount, CD_double.arrayType()));
  }
}
