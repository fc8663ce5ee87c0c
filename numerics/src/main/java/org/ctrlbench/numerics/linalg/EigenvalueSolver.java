package org.ctrlbench.numerics.linalg;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.ejml.data.Complex_F64;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.RandomMatrices_DDRM;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.simple.SimpleMatrix;

/// Computes eigenvalues by EJML's QR iteration, whose shifts can cycle on a sparse matrix with a
/// symmetric spectrum. In that case it solves each irreducible diagonal block separately, after a
/// random orthogonal similarity transform if the block also stalls.
final class EigenvalueSolver {
  private static final int MAX_ROTATION_COUNT = 8;

  private EigenvalueSolver() {}

  /// Returns the unsorted eigenvalues of the finite `M`, or empty if the iteration overflows.
  static Optional<List<Complex_F64>> findEigenvalues(SimpleMatrix M) {
    return runQrIteration(Matrices.balanceMatrix(M)).or(() -> solveBlocks(M));
  }

  private static Optional<List<Complex_F64>> solveBlocks(SimpleMatrix M) {
    var eigenvalues = new ArrayList<Complex_F64>();
    for (int[] indices : findIrreducibleBlocks(M)) {
      DMatrixRMaj block = Matrices.balanceMatrix(Matrices.extractBlock(M, indices, indices));
      Optional<List<Complex_F64>> result = runQrIteration(block.copy());
      for (int seed = 0; result.isEmpty() && seed < MAX_ROTATION_COUNT; seed++) {
        SimpleMatrix U =
            SimpleMatrix.wrap(
                RandomMatrices_DDRM.orthogonal(indices.length, indices.length, new Random(seed)));
        result = runQrIteration(U.transpose().mult(SimpleMatrix.wrap(block)).mult(U).getDDRM());
      }
      if (result.isEmpty()) {
        return result;
      }
      eigenvalues.addAll(result.get());
    }
    return Optional.of(eigenvalues);
  }

  /// Returns the strongly connected components of the graph of M's nonzero entries, from its
  /// transitive closure by Warshall's algorithm.
  private static List<int[]> findIrreducibleBlocks(SimpleMatrix M) {
    int n = M.getNumRows();
    var reachable = new BitSet[n];
    for (int i = 0; i < n; i++) {
      reachable[i] = new BitSet(n);
      for (int j = 0; j < n; j++) {
        reachable[i].set(j, i == j || M.get(i, j) != 0);
      }
    }
    for (int k = 0; k < n; k++) {
      for (BitSet row : reachable) {
        if (row.get(k)) {
          row.or(reachable[k]);
        }
      }
    }
    var blocks = new ArrayList<int[]>();
    for (int i = 0; i < n; i++) {
      int index = i;
      int[] component = reachable[i].stream().filter(j -> reachable[j].get(index)).toArray();
      if (component[0] == i) {
        blocks.add(component);
      }
    }
    return blocks;
  }

  /// May overwrite `M`.
  private static Optional<List<Complex_F64>> runQrIteration(DMatrixRMaj M) {
    var decomposition = DecompositionFactory_DDRM.eig(M.numRows, false, false);
    if (!decomposition.decompose(M)) {
      return Optional.empty();
    }
    List<Complex_F64> eigenvalues =
        IntStream.range(0, M.numRows).mapToObj(decomposition::getEigenvalue).toList();
    return eigenvalues.stream().allMatch(z -> Double.isFinite(z.real + z.imaginary))
        ? Optional.of(eigenvalues)
        : Optional.empty();
  }
}
