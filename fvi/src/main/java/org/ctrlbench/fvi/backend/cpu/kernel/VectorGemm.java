package org.ctrlbench.fvi.backend.cpu.kernel;

import static jdk.incubator.vector.FloatVector.broadcast;
import static jdk.incubator.vector.FloatVector.fromArray;

import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.VectorSpecies;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.GemmShape;

/// The matrix product C = A B, computed tile by tile. The accumulators of a tile are local
/// variables so that they stay in registers. A tile that extends past the last row recomputes that
/// row.
final class VectorGemm {
  static final VectorSpecies<Float> SPECIES =
      FloatVector.SPECIES_PREFERRED.length() > 16
          ? FloatVector.SPECIES_512
          : FloatVector.SPECIES_PREFERRED;
  private static final int LANE_COUNT = SPECIES.length();
  private static final float[] ZEROS = new float[4 * LANE_COUNT];
  // AVX-512 and NEON have 32 registers; AVX2, with 8 lanes, has 16.
  private static final boolean HAS_32_REGISTERS = LANE_COUNT != 8;

  private VectorGemm() {}

  static void multiplyMatrices(
      GemmShape shape,
      int innerSize,
      int columnCount,
      float[] a,
      float[] b,
      float[] c,
      boolean accumulate) {
    int column = 0;
    for (; HAS_32_REGISTERS && column + 4 * LANE_COUNT <= columnCount; column += 4 * LANE_COUNT) {
      for (int row = shape.firstRow(); row < shape.endRow(); row += 4) {
        multiplyWideTile(shape, row, column, innerSize, a, b, c, accumulate);
      }
    }
    for (; column < columnCount; column += 2 * LANE_COUNT) {
      for (int row = shape.firstRow(); row < shape.endRow(); row += 6) {
        multiplyNarrowTile(shape, row, column, innerSize, a, b, c, accumulate);
      }
    }
  }

  /// Computes a tile of 4 rows by 4 vectors.
  private static void multiplyWideTile(
      GemmShape shape,
      int row,
      int column,
      int innerSize,
      float[] a,
      float[] b,
      float[] c,
      boolean accumulate) {
    int rowStride = shape.rowStride();
    int aColumnStride = shape.aColumnStride();
    int lastRow = shape.endRow() - 1;
    int a0 = row * shape.aRowStride();
    int a1 = Math.min(row + 1, lastRow) * shape.aRowStride();
    int a2 = Math.min(row + 2, lastRow) * shape.aRowStride();
    int a3 = Math.min(row + 3, lastRow) * shape.aRowStride();
    int c0 = row * rowStride + column;
    int c1 = Math.min(row + 1, lastRow) * rowStride + column;
    int c2 = Math.min(row + 2, lastRow) * rowStride + column;
    int c3 = Math.min(row + 3, lastRow) * rowStride + column;
    // Without accumulation, the mask maps every row to the start of ZEROS.
    float[] initialSums = accumulate ? c : ZEROS;
    int offsetMask = accumulate ? -1 : 0;
    FloatVector s00 = fromArray(SPECIES, initialSums, (c0 & offsetMask));
    FloatVector s01 = fromArray(SPECIES, initialSums, (c0 & offsetMask) + LANE_COUNT);
    FloatVector s02 = fromArray(SPECIES, initialSums, (c0 & offsetMask) + 2 * LANE_COUNT);
    FloatVector s03 = fromArray(SPECIES, initialSums, (c0 & offsetMask) + 3 * LANE_COUNT);
    FloatVector s10 = fromArray(SPECIES, initialSums, (c1 & offsetMask));
    FloatVector s11 = fromArray(SPECIES, initialSums, (c1 & offsetMask) + LANE_COUNT);
    FloatVector s12 = fromArray(SPECIES, initialSums, (c1 & offsetMask) + 2 * LANE_COUNT);
    FloatVector s13 = fromArray(SPECIES, initialSums, (c1 & offsetMask) + 3 * LANE_COUNT);
    FloatVector s20 = fromArray(SPECIES, initialSums, (c2 & offsetMask));
    FloatVector s21 = fromArray(SPECIES, initialSums, (c2 & offsetMask) + LANE_COUNT);
    FloatVector s22 = fromArray(SPECIES, initialSums, (c2 & offsetMask) + 2 * LANE_COUNT);
    FloatVector s23 = fromArray(SPECIES, initialSums, (c2 & offsetMask) + 3 * LANE_COUNT);
    FloatVector s30 = fromArray(SPECIES, initialSums, (c3 & offsetMask));
    FloatVector s31 = fromArray(SPECIES, initialSums, (c3 & offsetMask) + LANE_COUNT);
    FloatVector s32 = fromArray(SPECIES, initialSums, (c3 & offsetMask) + 2 * LANE_COUNT);
    FloatVector s33 = fromArray(SPECIES, initialSums, (c3 & offsetMask) + 3 * LANE_COUNT);
    for (int k = 0, ak = 0, bk = column; k < innerSize; k++, ak += aColumnStride, bk += rowStride) {
      FloatVector b0 = fromArray(SPECIES, b, bk);
      FloatVector b1 = fromArray(SPECIES, b, bk + LANE_COUNT);
      FloatVector b2 = fromArray(SPECIES, b, bk + 2 * LANE_COUNT);
      FloatVector b3 = fromArray(SPECIES, b, bk + 3 * LANE_COUNT);
      FloatVector factor = broadcast(SPECIES, a[a0 + ak]);
      s00 = factor.fma(b0, s00);
      s01 = factor.fma(b1, s01);
      s02 = factor.fma(b2, s02);
      s03 = factor.fma(b3, s03);
      factor = broadcast(SPECIES, a[a1 + ak]);
      s10 = factor.fma(b0, s10);
      s11 = factor.fma(b1, s11);
      s12 = factor.fma(b2, s12);
      s13 = factor.fma(b3, s13);
      factor = broadcast(SPECIES, a[a2 + ak]);
      s20 = factor.fma(b0, s20);
      s21 = factor.fma(b1, s21);
      s22 = factor.fma(b2, s22);
      s23 = factor.fma(b3, s23);
      factor = broadcast(SPECIES, a[a3 + ak]);
      s30 = factor.fma(b0, s30);
      s31 = factor.fma(b1, s31);
      s32 = factor.fma(b2, s32);
      s33 = factor.fma(b3, s33);
    }
    s00.intoArray(c, c0);
    s01.intoArray(c, c0 + LANE_COUNT);
    s02.intoArray(c, c0 + 2 * LANE_COUNT);
    s03.intoArray(c, c0 + 3 * LANE_COUNT);
    s10.intoArray(c, c1);
    s11.intoArray(c, c1 + LANE_COUNT);
    s12.intoArray(c, c1 + 2 * LANE_COUNT);
    s13.intoArray(c, c1 + 3 * LANE_COUNT);
    s20.intoArray(c, c2);
    s21.intoArray(c, c2 + LANE_COUNT);
    s22.intoArray(c, c2 + 2 * LANE_COUNT);
    s23.intoArray(c, c2 + 3 * LANE_COUNT);
    s30.intoArray(c, c3);
    s31.intoArray(c, c3 + LANE_COUNT);
    s32.intoArray(c, c3 + 2 * LANE_COUNT);
    s33.intoArray(c, c3 + 3 * LANE_COUNT);
  }

  /// Computes a tile of 6 rows by 2 vectors.
  private static void multiplyNarrowTile(
      GemmShape shape,
      int row,
      int column,
      int innerSize,
      float[] a,
      float[] b,
      float[] c,
      boolean accumulate) {
    int rowStride = shape.rowStride();
    int aColumnStride = shape.aColumnStride();
    int lastRow = shape.endRow() - 1;
    int a0 = row * shape.aRowStride();
    int a1 = Math.min(row + 1, lastRow) * shape.aRowStride();
    int a2 = Math.min(row + 2, lastRow) * shape.aRowStride();
    int a3 = Math.min(row + 3, lastRow) * shape.aRowStride();
    int a4 = Math.min(row + 4, lastRow) * shape.aRowStride();
    int a5 = Math.min(row + 5, lastRow) * shape.aRowStride();
    int c0 = row * rowStride + column;
    int c1 = Math.min(row + 1, lastRow) * rowStride + column;
    int c2 = Math.min(row + 2, lastRow) * rowStride + column;
    int c3 = Math.min(row + 3, lastRow) * rowStride + column;
    int c4 = Math.min(row + 4, lastRow) * rowStride + column;
    int c5 = Math.min(row + 5, lastRow) * rowStride + column;
    float[] initialSums = accumulate ? c : ZEROS;
    int offsetMask = accumulate ? -1 : 0;
    FloatVector s00 = fromArray(SPECIES, initialSums, (c0 & offsetMask));
    FloatVector s01 = fromArray(SPECIES, initialSums, (c0 & offsetMask) + LANE_COUNT);
    FloatVector s10 = fromArray(SPECIES, initialSums, (c1 & offsetMask));
    FloatVector s11 = fromArray(SPECIES, initialSums, (c1 & offsetMask) + LANE_COUNT);
    FloatVector s20 = fromArray(SPECIES, initialSums, (c2 & offsetMask));
    FloatVector s21 = fromArray(SPECIES, initialSums, (c2 & offsetMask) + LANE_COUNT);
    FloatVector s30 = fromArray(SPECIES, initialSums, (c3 & offsetMask));
    FloatVector s31 = fromArray(SPECIES, initialSums, (c3 & offsetMask) + LANE_COUNT);
    FloatVector s40 = fromArray(SPECIES, initialSums, (c4 & offsetMask));
    FloatVector s41 = fromArray(SPECIES, initialSums, (c4 & offsetMask) + LANE_COUNT);
    FloatVector s50 = fromArray(SPECIES, initialSums, (c5 & offsetMask));
    FloatVector s51 = fromArray(SPECIES, initialSums, (c5 & offsetMask) + LANE_COUNT);
    for (int k = 0, ak = 0, bk = column; k < innerSize; k++, ak += aColumnStride, bk += rowStride) {
      FloatVector b0 = fromArray(SPECIES, b, bk);
      FloatVector b1 = fromArray(SPECIES, b, bk + LANE_COUNT);
      FloatVector factor = broadcast(SPECIES, a[a0 + ak]);
      s00 = factor.fma(b0, s00);
      s01 = factor.fma(b1, s01);
      factor = broadcast(SPECIES, a[a1 + ak]);
      s10 = factor.fma(b0, s10);
      s11 = factor.fma(b1, s11);
      factor = broadcast(SPECIES, a[a2 + ak]);
      s20 = factor.fma(b0, s20);
      s21 = factor.fma(b1, s21);
      factor = broadcast(SPECIES, a[a3 + ak]);
      s30 = factor.fma(b0, s30);
      s31 = factor.fma(b1, s31);
      factor = broadcast(SPECIES, a[a4 + ak]);
      s40 = factor.fma(b0, s40);
      s41 = factor.fma(b1, s41);
      factor = broadcast(SPECIES, a[a5 + ak]);
      s50 = factor.fma(b0, s50);
      s51 = factor.fma(b1, s51);
    }
    s00.intoArray(c, c0);
    s01.intoArray(c, c0 + LANE_COUNT);
    s10.intoArray(c, c1);
    s11.intoArray(c, c1 + LANE_COUNT);
    s20.intoArray(c, c2);
    s21.intoArray(c, c2 + LANE_COUNT);
    s30.intoArray(c, c3);
    s31.intoArray(c, c3 + LANE_COUNT);
    s40.intoArray(c, c4);
    s41.intoArray(c, c4 + LANE_COUNT);
    s50.intoArray(c, c5);
    s51.intoArray(c, c5 + LANE_COUNT);
  }
}
