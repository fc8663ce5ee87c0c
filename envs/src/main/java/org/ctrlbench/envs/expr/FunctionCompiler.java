package org.ctrlbench.envs.expr;

import java.lang.invoke.MethodHandles;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;

/// Compiles a [Tape] to hidden classes, which are unloaded when they are no longer referenced.
final class FunctionCompiler {
  static final int MAX_OPERATION_COUNT = 200_000;
  private static final int CACHE_CAPACITY = 256;

  /// An LRU cache. A hit saves code generation and reuses the JIT-compiled code.
  private static final Map<Tape, CompiledFunction> CACHE =
      Collections.synchronizedMap(
          new LinkedHashMap<>(CACHE_CAPACITY, 0.75f, true) {
            private static final long serialVersionUID = 1L;

            @Override
            protected boolean removeEldestEntry(Map.Entry<Tape, CompiledFunction> eldest) {
              return size() > CACHE_CAPACITY;
            }
          });

  /// One class of a function that is too large for a single constant pool.
  interface FunctionSegment {
    /// Runs the segment's statements. `spill` holds the values that cross method boundaries.
    void run(double[] a, double[] b, double[] c, double[] out, double[] spill);
  }

  private FunctionCompiler() {}

  static CompiledFunction compile(Tape tape) {
    int operationCount = tape.instructions().size() + tape.outputs().size();
    if (operationCount > MAX_OPERATION_COUNT) {
      throw new BadInputException(
          ExpressionError.TOO_MANY_OPERATIONS, operationCount, MAX_OPERATION_COUNT);
    }
    return CACHE.computeIfAbsent(tape, FunctionCompiler::defineFunction);
  }

  private static CompiledFunction defineFunction(Tape tape) {
    var generator = new BytecodeGenerator(tape);
    if (generator.getClassCount() == 1) {
      return instantiateClass(generator.generateFunctionClass(), CompiledFunction.class);
    }
    var segments = new FunctionSegment[generator.getClassCount()];
    for (int i = 0; i < segments.length; i++) {
      segments[i] = instantiateClass(generator.generateSegmentClass(i), FunctionSegment.class);
    }
    int spillCount = generator.getSpillCount();
    return (a, b, c, out) -> {
      double[] spill = new double[spillCount];
      for (FunctionSegment segment : segments) {
        segment.run(a, b, c, out, spill);
      }
    };
  }

  private static <T> T instantiateClass(byte[] classFile, Class<T> type) {
    try {
      Class<?> hiddenClass =
          MethodHandles.lookup().defineHiddenClass(classFile, true).lookupClass();
      return hiddenClass.asSubclass(type).getConstructor().newInstance();
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("cannot instantiate a generated " + type.getSimpleName(), e);
    }
  }
}
