package org.ctrlbench.envs.cost;

import org.ctrlbench.envs.ErrorCode;

/// Errors in a weight matrix.
public enum CostError implements ErrorCode {
  ENTRY_TOO_LARGE("{matrix} has an entry that is not finite or exceeds {maxEntry}, in row {row}."),
  NOT_SYMMETRIC(
      "{matrix} is not symmetric: entry ({row}, {column}) is {value:12}, but entry ({column}, {row}) is {transposedValue:12}."),
  NOT_SEMIDEFINITE(
      "{matrix} must be positive semidefinite, but has the eigenvalue {minEigenvalue}."),
  CROSS_WEIGHT_TOO_LARGE(
      "with this N the cost rate can be negative: [Q N; N' R] must be positive semidefinite, but has the eigenvalue {minEigenvalue}. The cross term is 2 x'N u; reduce N, or increase Q or R."),
  NOT_DEFINITE("{matrix} must be positive definite, but has the eigenvalue {minEigenvalue}.");

  private final String template;

  CostError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
