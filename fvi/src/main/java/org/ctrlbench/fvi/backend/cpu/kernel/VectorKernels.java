package org.ctrlbench.fvi.backend.cpu.kernel;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/// [FloatKernels] on the JDK's Vector API.
///
/// No method passes a vector to another, because a call that the JIT compiler does not inline would
/// allocate it. All operations are exactly rounded, so results do not depend on the compilation
/// tier or the vector width. Non-negative floats have the same order as their bit patterns, and
/// integer min and max are several times faster than the floating-point ones.
final class VectorKernels implements FloatKernels {
  private static final VectorSpecies<Float> SPECIES = VectorGemm.SPECIES;
  private static final int LANE_COUNT = SPECIES.length();
  private static final int MAGNITUDE_MASK = Integer.MAX_VALUE;
  private static final int MAX_TANH_ARGUMENT_BITS = Float.floatToRawIntBits(8.5f);
  private static final int MAX_EXP_ARGUMENT_BITS = Float.floatToRawIntBits(40f);
  // Adding 1.5 × 2²³ rounds to an integer and leaves it in the low bits; 127 is the exponent bias.
  private static final float ROUNDING_OFFSET = 12582912f + 127;

  @Override
  public String getName() {
    return "vector";
  }

  @Override
  public void multiplyMatrices(
      GemmShape shape,
      int innerSize,
      int columnCount,
      float[] a,
      float[] b,
      float[] c,
      boolean accumulate) {
    VectorGemm.multiplyMatrices(shape, innerSize, columnCount, a, b, c, accumulate);
  }

  @Override
  public void applyTanh(float[] x, int rowCount) {
    for (int i = 0; i < rowCount * BLOCK_SIZE; i += LANE_COUNT) {
      IntVector bits = fromArray(SPECIES, x, i).reinterpretAsInts();
      FloatVector t =
          bits.and(MAGNITUDE_MASK)
              .min(MAX_TANH_ARGUMENT_BITS)
              .or(bits.and(~MAGNITUDE_MASK))
              .reinterpretAsFloats();
      // tanh t ≈ t P(t²) / Q(t²): the minimax fit on |t| ≤ 8.5, relative error 1.3e-8
      FloatVector s = t.mul(t);
      FloatVector p =
          s.fma(broadcast(SPECIES, 1.4333032e-8f), broadcast(SPECIES, 2.129939e-5f))
              .fma(s, broadcast(SPECIES, 0.0035370789f))
              .fma(s, broadcast(SPECIES, 0.1341586f))
              .fma(s, broadcast(SPECIES, 1f));
      FloatVector q =
          s.fma(broadcast(SPECIES, 8.171891e-7f), broadcast(SPECIES, 3.353773e-4f))
              .fma(s, broadcast(SPECIES, 0.026034493f))
              .fma(s, broadcast(SPECIES, 0.46749187f))
              .fma(s, broadcast(SPECIES, 1f));
      t.mul(p).div(q).intoArray(x, i);
    }
  }

  @Override
  public void backpropagateTanh(float[] delta, float[] h, int rowCount) {
    for (int i = 0; i < rowCount * BLOCK_SIZE; i += LANE_COUNT) {
      FloatVector output = fromArray(SPECIES, h, i);
      fromArray(SPECIES, delta, i)
          .mul(broadcast(SPECIES, 1f).sub(output.mul(output)))
          .intoArray(delta, i);
    }
  }

  @Override
  public void applySoftplus(
      float[] x, int row, float beta, float minValue, float[] derivatives, int derivativeRow) {
    computeNegativeExp(x, row * BLOCK_SIZE, beta, derivatives, derivativeRow * BLOCK_SIZE);
    for (int i = 0; i < BLOCK_SIZE; i += LANE_COUNT) {
      FloatVector input = fromArray(SPECIES, x, row * BLOCK_SIZE + i);
      FloatVector u = fromArray(SPECIES, derivatives, derivativeRow * BLOCK_SIZE + i);
      // ln(1 + u) = 2 artanh w = 2 (w + w³/3 + w⁵/5 + …), with w = u / (2 + u) ≤ ⅓
      FloatVector w = u.div(u.add(2f));
      FloatVector s = w.mul(w);
      FloatVector series =
          s.fma(broadcast(SPECIES, 1f / 13), broadcast(SPECIES, 1f / 11))
              .fma(s, broadcast(SPECIES, 1f / 9))
              .fma(s, broadcast(SPECIES, 1f / 7))
              .fma(s, broadcast(SPECIES, 1f / 5))
              .fma(s, broadcast(SPECIES, 1f / 3))
              .fma(s, broadcast(SPECIES, 1f));
      // softplus x = max(x, 0) + ln(1 + u) / β
      FloatVector positivePart = input.add(input.abs()).mul(0.5f);
      series.fma(w.mul(2 / beta), positivePart).add(minValue).intoArray(x, row * BLOCK_SIZE + i);
      // derivative = (x < 0 ? u : 1) / (1 + u)
      broadcast(SPECIES, 1f)
          .blend(u, input.lt(0f))
          .div(u.add(1f))
          .intoArray(derivatives, derivativeRow * BLOCK_SIZE + i);
    }
  }

  /// Computes one row of u = exp(−|βx|).
  private static void computeNegativeExp(
      float[] x, int sourceOffset, float beta, float[] u, int targetOffset) {
    for (int i = 0; i < BLOCK_SIZE; i += LANE_COUNT) {
      IntVector bits = fromArray(SPECIES, x, sourceOffset + i).mul(beta).reinterpretAsInts();
      FloatVector t = bits.and(MAGNITUDE_MASK).min(MAX_EXP_ARGUMENT_BITS).reinterpretAsFloats();
      // exp(−t) = 2ⁿ exp(−r), with n = round(−t / ln 2) and r = t + n ln 2
      FloatVector rounded =
          t.fma(broadcast(SPECIES, -1.442695f), broadcast(SPECIES, ROUNDING_OFFSET));
      FloatVector r = rounded.sub(ROUNDING_OFFSET).fma(broadcast(SPECIES, 0.6931472f), t);
      FloatVector power =
          rounded.reinterpretAsInts().lanewise(VectorOperators.LSHL, 23).reinterpretAsFloats();
      r.fma(broadcast(SPECIES, 1f / 720), broadcast(SPECIES, -1f / 120))
          .fma(r, broadcast(SPECIES, 1f / 24))
          .fma(r, broadcast(SPECIES, -1f / 6))
          .fma(r, broadcast(SPECIES, 0.5f))
          .fma(r, broadcast(SPECIES, -1f))
          .fma(r, broadcast(SPECIES, 1f))
          .mul(power)
          .intoArray(u, targetOffset + i);
    }
  }

  @Override
  public void setProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow) {
    for (int i = 0; i < BLOCK_SIZE; i += LANE_COUNT) {
      fromArray(SPECIES, a, aRow * BLOCK_SIZE + i)
          .mul(fromArray(SPECIES, b, bRow * BLOCK_SIZE + i))
          .intoArray(c, cRow * BLOCK_SIZE + i);
    }
  }

  @Override
  public void addProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow) {
    for (int i = 0; i < BLOCK_SIZE; i += LANE_COUNT) {
      fromArray(SPECIES, a, aRow * BLOCK_SIZE + i)
          .fma(
              fromArray(SPECIES, b, bRow * BLOCK_SIZE + i),
              fromArray(SPECIES, c, cRow * BLOCK_SIZE + i))
          .intoArray(c, cRow * BLOCK_SIZE + i);
    }
  }

  @Override
  public void applyAmsGrad(
      float[] parameters, float[] gradient, AmsGrad optimizer, float stepSize, float epsilon) {
    float[] firstMoments = optimizer.firstMoments;
    float[] secondMoments = optimizer.secondMoments;
    float[] maxSecondMoments = optimizer.maxSecondMoments;
    int offset = optimizer.fromIndex;
    for (int i = 0; i < firstMoments.length; i += LANE_COUNT) {
      FloatVector c = fromArray(SPECIES, parameters, offset + i);
      FloatVector g =
          c.fma(broadcast(SPECIES, AmsGrad.WEIGHT_DECAY), fromArray(SPECIES, gradient, offset + i));
      FloatVector m = fromArray(SPECIES, firstMoments, i);
      FloatVector v = fromArray(SPECIES, secondMoments, i);
      m = g.sub(m).fma(broadcast(SPECIES, AmsGrad.FIRST_MOMENT_RATE), m);
      v = g.mul(g).sub(v).fma(broadcast(SPECIES, AmsGrad.SECOND_MOMENT_RATE), v);
      FloatVector maxV =
          v.reinterpretAsInts()
              .max(fromArray(SPECIES, maxSecondMoments, i).reinterpretAsInts())
              .reinterpretAsFloats();
      m.intoArray(firstMoments, i);
      v.intoArray(secondMoments, i);
      maxV.intoArray(maxSecondMoments, i);
      m.div(maxV.sqrt().add(epsilon))
          .fma(broadcast(SPECIES, -stepSize), c)
          .intoArray(parameters, offset + i);
    }
  }
}
