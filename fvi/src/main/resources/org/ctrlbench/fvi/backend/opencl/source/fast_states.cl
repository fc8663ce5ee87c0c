// The backward Euler step of FastSubsystem, by the damped Newton iteration of FastStateSolver.

// Factors the matrix in place as P A = L U, with partial pivoting.
static void factor_matrix(double *matrix, int *pivots) {
  for (int k = 0; k < FAST_COUNT; k++) {
    int pivot = k;
    for (int i = k + 1; i < FAST_COUNT; i++) {
      if (fabs(matrix[i * FAST_COUNT + k]) > fabs(matrix[pivot * FAST_COUNT + k])) pivot = i;
    }
    pivots[k] = pivot;
    for (int j = 0; j < FAST_COUNT; j++) {
      double swapped = matrix[k * FAST_COUNT + j];
      matrix[k * FAST_COUNT + j] = matrix[pivot * FAST_COUNT + j];
      matrix[pivot * FAST_COUNT + j] = swapped;
    }
    for (int i = k + 1; i < FAST_COUNT; i++) {
      double factor = matrix[i * FAST_COUNT + k] /= matrix[k * FAST_COUNT + k];
      for (int j = k + 1; j < FAST_COUNT; j++) matrix[i * FAST_COUNT + j] -= factor * matrix[k * FAST_COUNT + j];
    }
  }
}

// Writes the Newton correction of δ to `result`, and returns its maximum norm in half-ranges.
static double solve_correction(const double *matrix, const int *pivots, const double *derivatives,
                               const double *displacement, double h, double *result) {
  for (int k = 0; k < FAST_COUNT; k++) result[k] = h * derivatives[FAST_INDICES[k]] - displacement[k];
  for (int k = 0; k < FAST_COUNT; k++) {
    double swapped = result[k];
    result[k] = result[pivots[k]];
    result[pivots[k]] = swapped;
    for (int j = 0; j < k; j++) result[k] -= matrix[k * FAST_COUNT + j] * result[j];
  }
  double norm = 0;
  for (int k = FAST_COUNT - 1; k >= 0; k--) {
    for (int j = k + 1; j < FAST_COUNT; j++) result[k] -= matrix[k * FAST_COUNT + j] * result[j];
    result[k] /= matrix[k * FAST_COUNT + k];
    norm = compute_max(norm, fabs(result[k]) / FAST_HALF_RANGES[k]);
  }
  return norm;
}

// target ← target + factor D coefficients
INLINE void add_along_directions(double factor, const double *coefficients, double *target) {
  for (int i = 0; i < STATE_COUNT; i++) {
    double sum = 0;
    for (int k = 0; k < FAST_COUNT; k++) sum += FAST_DIRECTIONS[i * FAST_COUNT + k] * coefficients[k];
    target[i] += factor * sum;
  }
}

// Advances the fast states of x by h seconds in place, and writes δ, and the remaining dx/dt and the
// cost rate at the result.
INLINE void advance_fast_states(double *x, const double *gradient, const double *signals, double h,
                                double *displacement, double *derivatives) {
  double matrix[FAST_COUNT * FAST_COUNT], correction[FAST_COUNT], next_correction[FAST_COUNT];
  int pivots[FAST_COUNT];
  double norm = 0, fraction = 1;
  for (int k = 0; k < FAST_COUNT; k++) displacement[k] = 0;
  for (int evaluation_count = 1;; evaluation_count++) {
    evaluate_dynamics(x, gradient, signals, derivatives);
    bool is_accepted = true;
    if (evaluation_count > 1) {
      double next_norm = solve_correction(matrix, pivots, derivatives, displacement, h, next_correction);
      is_accepted = next_norm < norm || norm <= NEWTON_TOLERANCE;
      if (evaluation_count >= MAX_EVALUATION_COUNT || (is_accepted && !(next_norm > NEWTON_TOLERANCE))) break;
    }
    if (is_accepted) {
      evaluate_fast_jacobian(x, gradient, signals, matrix);
      for (int k = 0; k < FAST_COUNT * FAST_COUNT; k++) matrix[k] = (k % (FAST_COUNT + 1) == 0) - h * matrix[k];
      factor_matrix(matrix, pivots);
      norm = solve_correction(matrix, pivots, derivatives, displacement, h, correction);
    }
    // The correction is halved until the next one, with the same matrix, is smaller.
    fraction = is_accepted ? 1 : fraction / 2;
    double factor = is_accepted ? 1 : -fraction;
    for (int k = 0; k < FAST_COUNT; k++) displacement[k] += factor * correction[k];
    add_along_directions(factor, correction, x);
  }
  for (int k = 0; k < FAST_COUNT; k++) correction[k] = derivatives[FAST_INDICES[k]];
  add_along_directions(-1, correction, derivatives);
}
