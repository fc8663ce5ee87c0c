// One stage of RolloutSpec's integration and of TargetSpec's return, in double precision, with one
// work-item per rollout. Launches alternate with evaluate_members. KernelSources generates
// encode_state, advance_noise and evaluate_dynamics from their tapes.

// The order is that of DeviceRolloutRunner.writeSpecs.
typedef struct {
  double dt, lambda, discount_rate, max_excess_value, is_relative_loss, noise_scale;
  double inverse_half_ranges[STATE_COUNT], lower_bounds[STATE_COUNT], upper_bounds[STATE_COUNT];
} Specs;

// The rows of `rollouts`, which has a column per rollout.
enum {
  STEP_SIZE, DISCOUNT, RUNNING_COST, MAX_RETURN, RETURN_SUM, REMAINING_WEIGHT,
  STATE,
  MIDPOINT = STATE + STATE_COUNT,
  FIRST_DERIVATIVES = MIDPOINT + STATE_COUNT,
  // The signals, followed by the state of the noise process.
  NOISE = FIRST_DERIVATIVES + STATE_COUNT
};
#define FIELD(row) rollouts[(row) * rollout_count + index]

// The finalizer of SplitMix64 (Steele, Lea and Flood 2014), applied to key + γ counter.
INLINE ulong hash_counter(ulong key, ulong counter) {
  ulong z = key + 0x9e3779b97f4a7c15UL * (counter + 1);
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9UL;
  z = (z ^ (z >> 27)) * 0x94d049bb133111ebUL;
  return z ^ (z >> 31);
}

// The Box-Muller transform of two uniform samples of 32 bits.
INLINE float sample_gaussian(ulong bits) {
  float radius = sqrt(-2 * log(((uint)(bits >> 32) + 0.5f) * 0x1p-32f));
  return radius * cospi((uint)bits * 0x1p-31f);
}

// Computes result = x + h derivatives, then wraps angles and clamps other states.
INLINE void extrapolate_state(const double *x, double h, const double *derivatives,
                              __global const Specs *specs, double *result) {
  UNROLL for (int j = 0; j < STATE_COUNT; j++) {
    double value = x[j] + h * derivatives[j];
    double low = specs->lower_bounds[j], high = specs->upper_bounds[j];
    result[j] = PERIODS[j] > 0 ? value - PERIODS[j] * floor(value / PERIODS[j] + 0.5)
                               : value < low ? low : value > high ? high : value;
  }
}

// Writes (z, e) of x, and returns scale |e|².
INLINE double write_features(const double *x, __global float *features, int rollout_count) {
  double encoded[2 * FEATURE_COUNT];
  encode_state(x, x, x, encoded);
  double squared_norm = 0;
  UNROLL for (int j = 0; j < 2 * FEATURE_COUNT; j++) {
    float feature = (float)encoded[j];
    features[j * rollout_count] = feature;
    if (j >= FEATURE_COUNT) squared_norm += (double)feature * feature;
  }
  return SCALE * squared_norm;
}

#define RECORD_SIZE (STATE_COUNT + 3)

INLINE void write_record(__global double *record, const double *x, double cost, double seconds, double quadratic_value) {
  UNROLL for (int j = 0; j < STATE_COUNT; j++) record[j] = x[j];
  record[STATE_COUNT] = cost;
  record[STATE_COUNT + 1] = seconds;
  record[STATE_COUNT + 2] = quadratic_value;
}

// stage is -1 to start the rollouts, and otherwise the index of the stage within step step_index.
// If return_steps is positive, the launch with step_index = return_steps writes the targets. If
// record_index is not negative, the start or the end of a step writes a record.
__kernel __attribute__((reqd_work_group_size(ROLLOUT_GROUP_SIZE, 1, 1)))
void advance_rollouts(int stage, int step_index, int record_index, int stage_count, int return_steps,
                      int rollout_count, int first_rollout, int member_count, ulong seed,
                      __global const Specs *restrict specs, __global const double *restrict initial_states,
                      __global const float *restrict outputs, __global float *restrict features,
                      __global double *restrict rollouts, __global float *restrict samples,
                      __global float *restrict targets, __global double *restrict records) {
  int index = get_global_id(0);
  if (index >= rollout_count) return;
  __global float *sample = samples + (size_t)(first_rollout + index) * SAMPLE_SIZE;
  double x[STATE_COUNT];
  if (stage < 0) {
    UNROLL for (int j = 0; j < STATE_COUNT; j++) FIELD(STATE + j) = x[j] = initial_states[index * STATE_COUNT + j];
    for (int j = 0; j < NOISE_COUNT; j++) FIELD(NOISE + j) = 0;
    FIELD(STEP_SIZE) = specs->dt;
    FIELD(DISCOUNT) = FIELD(REMAINING_WEIGHT) = 1;
    FIELD(RUNNING_COST) = FIELD(RETURN_SUM) = 0;
    double initial_value = write_features(x, features + index, rollout_count);
    FIELD(MAX_RETURN) = specs->max_excess_value + initial_value;
    if (record_index >= 0) write_record(records + index * RECORD_SIZE, x, 0, 0, initial_value);
    // The fast entries of e are excluded from the fit.
    for (int j = 0; return_steps > 0 && j < 2 * FEATURE_COUNT; j++) {
      sample[j] = j < FEATURE_COUNT + SLOW_FEATURE_COUNT ? features[j * rollout_count + index] : 0;
    }
    return;
  }

  // The ensemble's value, followed by its gradient with respect to (z, e).
  double network[1 + 2 * FEATURE_COUNT];
  UNROLL for (int j = 0; j <= 2 * FEATURE_COUNT; j++) network[j] = 0;
  for (int member = 0; member < member_count; member++) {
    UNROLL for (int j = 0; j <= 2 * FEATURE_COUNT; j++) {
      network[j] += outputs[(member * (1 + 2 * FEATURE_COUNT) + j) * rollout_count + index];
    }
  }
  UNROLL for (int j = 0; j <= 2 * FEATURE_COUNT; j++) network[j] *= 1.0 / member_count;

  if (return_steps > 0 && stage == 0 && step_index == 0) {
    sample[2 * FEATURE_COUNT + 1] = specs->is_relative_loss != 0 ? (float)(1 / (network[0] + VALUE_OFFSET)) : 1;
  } else if (return_steps > 0 && stage == 0) {
    double weight = FIELD(REMAINING_WEIGHT) * (step_index < return_steps ? 1 - specs->lambda : 1);
    FIELD(REMAINING_WEIGHT) *= specs->lambda;
    double step_return = FIELD(RUNNING_COST) + FIELD(DISCOUNT) * SCALE * network[0];
    FIELD(RETURN_SUM) += weight * compute_min(FIELD(MAX_RETURN), step_return);
    if (step_index == return_steps) {
      targets[first_rollout + index] = sample[2 * FEATURE_COUNT] = (float)(FIELD(RETURN_SUM) / SCALE);
      return;
    }
  }

  // An array cannot be empty, so these have one extra entry.
  double noise[NOISE_COUNT + 1];
  UNROLL for (int j = 0; j < NOISE_COUNT; j++) noise[j] = FIELD(NOISE + j);
  if (stage == 0) {
    ulong key = hash_counter(hash_counter(hash_counter(seed, 0), first_rollout + index), step_index);
    double gaussians[GAUSSIAN_COUNT + 1], next_noise[NOISE_COUNT + 1];
    UNROLL for (int j = 0; j < GAUSSIAN_COUNT; j++) gaussians[j] = specs->noise_scale * sample_gaussian(hash_counter(key, j));
    advance_noise(noise + SIGNAL_COUNT, gaussians, gaussians, next_noise);
    UNROLL for (int j = 0; j < NOISE_COUNT; j++) FIELD(NOISE + j) = noise[j] = next_noise[j];
  }

  double h = FIELD(STEP_SIZE);
  double derivatives[STATE_COUNT + 1];
  UNROLL for (int j = 0; j < STATE_COUNT; j++) x[j] = FIELD((stage == 0 ? STATE : MIDPOINT) + j);
#if FAST_COUNT
  double displacement[FAST_COUNT];
  advance_fast_states(x, network + 1, noise, h / stage_count, displacement, derivatives);
#else
  evaluate_dynamics(x, network + 1, noise, derivatives);
#endif

  bool is_last_stage = stage == stage_count - 1;
  if (!is_last_stage) {
    UNROLL for (int j = 0; j < STATE_COUNT; j++) {
      FIELD(STATE + j) = x[j];
      FIELD(FIRST_DERIVATIVES + j) = derivatives[j];
    }
    h /= 2;
  } else if (stage > 0) {
    double squared_change = 0, squared_norm = DBL_MIN;
    UNROLL for (int j = 0; j < STATE_COUNT; j++) {
      x[j] = FIELD(STATE + j);
      if (j < FEEDBACK_COUNT) {
        double normalized = FIELD(FIRST_DERIVATIVES + j) * specs->inverse_half_ranges[j];
        double difference = derivatives[j] * specs->inverse_half_ranges[j] - normalized;
        squared_change += difference * difference;
        squared_norm += normalized * normalized;
      }
    }
#if FAST_COUNT
    add_along_directions(1, displacement, x);
#endif
    double change = sqrt(squared_change / squared_norm);
    double factor =
        change * MAX_STEP_GROWTH > TARGET_DERIVATIVE_CHANGE ? TARGET_DERIVATIVE_CHANGE / change : MAX_STEP_GROWTH;
    double min_step_size = specs->dt / MAX_STEP_REDUCTION;
    FIELD(STEP_SIZE) = fmin(fmax(h * factor, min_step_size), specs->dt);
    if (change > MAX_DERIVATIVE_CHANGE && h > min_step_size) h = 0;
  }
  extrapolate_state(x, h, derivatives, specs, x);
  UNROLL for (int j = 0; j < STATE_COUNT; j++) FIELD((is_last_stage ? STATE : MIDPOINT) + j) = x[j];
  double quadratic_value = write_features(x, features + index, rollout_count);
  if (!is_last_stage) return;

  double step_cost = h * derivatives[STATE_COUNT];
  FIELD(RUNNING_COST) += FIELD(DISCOUNT) * step_cost;
  FIELD(DISCOUNT) *= exp(-specs->discount_rate * h);
  if (record_index >= 0) {
    write_record(records + (record_index * rollout_count + index) * RECORD_SIZE, x, step_cost, h, quadratic_value);
  }
}
