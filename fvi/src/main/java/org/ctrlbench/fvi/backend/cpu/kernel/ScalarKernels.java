package org.ctrlbench.fvi.backend.cpu.kernel;

/// [FloatKernels] as scalar loops: the fallback for a JVM that cannot use the Vector API.
public final class ScalarKernels implements FloatKernels {
  @Override
  public String getName() {
    return "scalar";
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
    for (int row = shape.firstRow(); row < shape.endRow(); row++) {
      for (int column = 0; column < columnCount; column += 4) {
        int targetOffset = row * shape.rowStride() + column;
        float c0 = accumulate ? c[targetOffset] : 0;
        float c1 = accumulate ? c[targetOffset + 1] : 0;
        float c2 = accumulate ? c[targetOffset + 2] : 0;
        float c3 = accumulate ? c[targetOffset + 3] : 0;
        for (int k = 0; k < innerSize; k++) {
          float factor = a[row * shape.aRowStride() + k * shape.aColumnStride()];
          int sourceOffset = k * shape.rowStride() + column;
          c0 += factor * b[sourceOffset];
          c1 += factor * b[sourceOffset + 1];
          c2 += factor * b[sourceOffset + 2];
          c3 += factor * b[sourceOffset + 3];
        }
        c[targetOffset] = c0;
        c[targetOffset + 1] = c1;
        c[targetOffset + 2] = c2;
        c[targetOffset + 3] = c3;
      }
    }
  }

  @Override
  public void applyTanh(float[] x, int rowCount) {
    for (int i = 0; i < rowCount * BLOCK_SIZE; i++) {
      x[i] = (float) (1 - 2 / (Math.exp(2.0 * x[i]) + 1));
    }
  }

  @Override
  public void backpropagateTanh(float[] delta, float[] h, int rowCount) {
    for (int i = 0; i < rowCount * BLOCK_SIZE; i++) {
      delta[i] *= 1 - h[i] * h[i];
    }
  }

  @Override
  public void applySoftplus(
      float[] x, int row, float beta, float minValue, float[] derivatives, int derivativeRow) {
    for (int i = 0; i < BLOCK_SIZE; i++) {
      double t = beta * x[row * BLOCK_SIZE + i];
      x[row * BLOCK_SIZE + i] =
          (float) ((Math.max(t, 0) + Math.log1p(Math.exp(-Math.abs(t)))) / beta + minValue);
      derivatives[derivativeRow * BLOCK_SIZE + i] = (float) (1 / (1 + Math.exp(-t)));
    }
  }

  @Override
  public void setProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow) {
    for (int i = 0; i < BLOCK_SIZE; i++) {
      c[cRow * BLOCK_SIZE + i] = a[aRow * BLOCK_SIZE + i] * b[bRow * BLOCK_SIZE + i];
    }
  }

  @Override
  public void addProduct(float[] c, int cRow, float[] a, int aRow, float[] b, int bRow) {
    for (int i = 0; i < BLOCK_SIZE; i++) {
      c[cRow * BLOCK_SIZE + i] += a[aRow * BLOCK_SIZE + i] * b[bRow * BLOCK_SIZE + i];
    }
  }

  @Override
  public void applyAmsGrad(
      float[] parameters, float[] gradient, AmsGrad optimizer, float stepSize, float epsilon) {
    for (int i = 0; i < optimizer.firstMoments.length; i++) {
      int index = optimizer.fromIndex + i;
      float g = gradient[index] + AmsGrad.WEIGHT_DECAY * parameters[index];
      optimizer.firstMoments[i] += AmsGrad.FIRST_MOMENT_RATE * (g - optimizer.firstMoments[i]);
      optimizer.secondMoments[i] +=
          AmsGrad.SECOND_MOMENT_RATE * (g * g - optimizer.secondMoments[i]);
      optimizer.maxSecondMoments[i] =
          Math.max(optimizer.maxSecondMoments[i], optimizer.secondMoments[i]);
      parameters[index] -=
          stepSize
              * optimizer.firstMoments[i]
              / ((float) Math.sqrt(optimizer.maxSecondMoments[i]) + epsilon);
    }
  }
}
