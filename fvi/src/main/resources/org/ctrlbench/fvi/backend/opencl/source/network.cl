// The forward and backward pass of one ensemble member on one block of states, in one work-group.
// KernelSources defines the constants; ParameterLayout describes the weights.
//
// A block is a local array with a row per unit and a column per state. A work-item computes a tile of
// up to ITEM_QUADS groups of four units by ITEM_STATES states. Every sum is one chain of fma calls in
// index order, so results do not depend on the tiling.
#pragma OPENCL FP_CONTRACT OFF

#define STATE_ITEMS (BLOCK_STATES / ITEM_STATES)
#define GROUP_SIZE (STATE_ITEMS * UNIT_ITEMS)
#define QUAD_COUNT(unit_count) (((unit_count) / 4 + UNIT_ITEMS - 1) / UNIT_ITEMS)
#define ITEM_QUADS QUAD_COUNT(BLOCK_ROWS)
#define TILE_SIZE(unit_count) (QUAD_COUNT(unit_count) * 4 * ITEM_STATES)
#define FOR_EACH_ENTRY(i, count) for (int i = get_local_id(0); i < (count); i += GROUP_SIZE)
#define FOR_EACH_QUAD(quad, unit_count) \
  UNROLL for (int quad = 0; quad < ITEM_QUADS; quad++) if (quad < QUAD_COUNT(unit_count))

#if STAGED_WEIGHTS
#define WEIGHT_SPACE __local
#else
#define WEIGHT_SPACE __global
#endif

typedef struct {
  float4 block[(BLOCK_ROWS * BLOCK_STATES + 3) / 4];
#if STAGED_WEIGHTS
  float4 weights[STAGED_WEIGHTS / 4];
#endif
  float errors[FEATURE_COUNT * BLOCK_STATES];
  float y[FEATURE_COUNT * BLOCK_STATES];
  float softplus_derivatives[FEATURE_COUNT * BLOCK_STATES];
} Workspace;

INLINE __local float *get_block(__local Workspace *workspace) {
  return (__local float *)workspace->block;
}

// Returns the first unit of a quad of this work-item.
INLINE int get_unit(int quad) {
  return 4 * (quad * UNIT_ITEMS + (int)get_local_id(0) / STATE_ITEMS);
}

// Returns the block column of state j of this work-item. Neighbors access consecutive vectors.
INLINE int get_column(int j) {
  int item = (int)get_local_id(0) % STATE_ITEMS;
  return ITEM_STATES < 4 ? item * ITEM_STATES + j : (j / 4 * STATE_ITEMS + item) * 4 + j % 4;
}

INLINE void load_row(__local const float *row, float *values) {
#if ITEM_STATES < 4
  UNROLL for (int j = 0; j < ITEM_STATES; j++) values[j] = row[get_column(j)];
#else
  UNROLL for (int j = 0; j < ITEM_STATES; j += 4) {
    unpack_vector(*(__local const float4 *)(row + get_column(j)), values + j);
  }
#endif
}

INLINE void store_row(__local float *row, const float *values) {
#if ITEM_STATES < 4
  UNROLL for (int j = 0; j < ITEM_STATES; j++) row[get_column(j)] = values[j];
#else
  UNROLL for (int j = 0; j < ITEM_STATES; j += 4) {
    *(__local float4 *)(row + get_column(j)) = pack_vector(values + j, 1);
  }
#endif
}

// Adds the product of rows [first_row, first_row + row_count) of the block and of `matrix`, which
// starts at first_row, to the tile.
INLINE void accumulate_rows(WEIGHT_SPACE const float *matrix, int first_row, int row_count,
                            int unit_count, __local Workspace *workspace, float *tile) {
  if (get_unit(0) >= unit_count) return;
  UNROLL_ROWS for (int k = 0; k < row_count; k++) {
    float inputs[ITEM_STATES];
    load_row(get_block(workspace) + (first_row + k) * BLOCK_STATES, inputs);
    FOR_EACH_QUAD(quad, unit_count) {
      float weights[4];
      int unit = unit_count % (4 * UNIT_ITEMS) == 0 ? get_unit(quad) : min(get_unit(quad), unit_count - 4);
      unpack_vector(*(WEIGHT_SPACE const float4 *)(matrix + unit + k * unit_count), weights);
      UNROLL for (int i = 0; i < 4 * ITEM_STATES; i++) {
        int index = quad * 4 * ITEM_STATES + i;
        tile[index] = fma(weights[i / ITEM_STATES], inputs[i % ITEM_STATES], tile[index]);
      }
    }
  }
}

#if STAGED_WEIGHTS
#define STAGE_LOADS ((STAGED_WEIGHTS / 4 + GROUP_SIZE - 1) / GROUP_SIZE)

// Loads this work-item's share of the stage_size vectors from first_index on. Indices past the end of
// the matrix, which no result uses, repeat its last vector.
INLINE void prefetch_weights(__global const float *matrix, int matrix_size, int first_index,
                             int stage_size, float4 *vectors) {
  UNROLL for (int i = 0; i < STAGE_LOADS; i++) if (i * GROUP_SIZE < stage_size) {
    int index = first_index + i * GROUP_SIZE + (int)get_local_id(0);
    vectors[i] = ((__global const float4 *)matrix)[min(index, matrix_size - 1)];
  }
}
#endif

// Computes tile = matrixᵀ block, for a row_count × unit_count matrix. The block may have just been
// written, and may be overwritten on return.
INLINE void multiply_block(__global const float *matrix, int row_count, int unit_count,
                           __local Workspace *workspace, float *tile) {
  UNROLL for (int i = 0; i < TILE_SIZE(BLOCK_ROWS); i++) tile[i] = 0;
#if STAGED_WEIGHTS
  int stage_rows = min(row_count, STAGED_WEIGHTS / unit_count);
  int row_size = unit_count / 4;
  float4 vectors[STAGE_LOADS];
  prefetch_weights(matrix, row_count * row_size, 0, stage_rows * row_size, vectors);
  NO_UNROLL for (int first_row = 0; first_row < row_count; first_row += stage_rows) {
    UNROLL for (int i = 0; i < STAGE_LOADS; i++) {
      int index = i * GROUP_SIZE + (int)get_local_id(0);
      if (index < stage_rows * row_size) workspace->weights[index] = vectors[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    int next_row = first_row + stage_rows;
    if (next_row < row_count) {
      prefetch_weights(matrix, row_count * row_size, next_row * row_size, stage_rows * row_size, vectors);
    }
    // The first condition is a constant, which lets the compiler drop the remainder loop.
    accumulate_rows((__local const float *)workspace->weights, first_row,
                    row_count % stage_rows == 0 ? stage_rows : min(stage_rows, row_count - first_row),
                    unit_count, workspace, tile);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#else
  barrier(CLK_LOCAL_MEM_FENCE);
  accumulate_rows(matrix, 0, row_count, unit_count, workspace, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void store_tile(const float *tile, int unit_count, __local Workspace *workspace) {
  FOR_EACH_QUAD(quad, unit_count) if (get_unit(quad) < unit_count) {
    UNROLL for (int i = 0; i < 4; i++) {
      store_row(get_block(workspace) + (get_unit(quad) + i) * BLOCK_STATES,
                tile + (4 * quad + i) * ITEM_STATES);
    }
  }
}

// Copies the tile of a hidden layer to the first state_count rows of the trace, from column `offset`.
INLINE void trace_tile(const float *tile, __global float *trace, int offset, int state_count) {
#if TRAINING
  FOR_EACH_QUAD(quad, WIDTH) if (get_unit(quad) < WIDTH) {
    UNROLL for (int j = 0; j < ITEM_STATES; j++) if (get_column(j) < state_count) {
      *(__global float4 *)(trace + get_column(j) * TRACE_SIZE + offset + get_unit(quad)) =
          pack_vector(tile + 4 * quad * ITEM_STATES + j, ITEM_STATES);
    }
  }
#endif
}

// Computes tile = Wᵀ block + bias.
INLINE void apply_layer(__global const float *layer, int input_count, int unit_count,
                        __local Workspace *workspace, float *tile) {
  float biases[4 * ITEM_QUADS];
  FOR_EACH_QUAD(quad, unit_count) {
    int unit = min(get_unit(quad), unit_count - 4);
    unpack_vector(*(__global const float4 *)(layer + input_count * unit_count + unit), biases + 4 * quad);
  }
  multiply_block(layer, input_count, unit_count, workspace, tile);
  UNROLL for (int i = 0; i < TILE_SIZE(BLOCK_ROWS); i++) {
    if (i < TILE_SIZE(unit_count)) tile[i] += biases[i / ITEM_STATES];
  }
}

// tanh x = 1 − 2 / (exp(2 x) + 1); the exponent is limited so that its result is finite.
INLINE float compute_tanh(float x) {
  float exponent = 2 * M_LOG2E_F * x;
  return fma(-2.0f, native_recip(native_exp2(exponent > 60 ? 60 : exponent) + 1), 1.0f);
}

// Replaces z in the block by L, and computes y = Lᵀe.
INLINE void run_forward(__global const float *member, __local Workspace *workspace,
                        float hidden[DEPTH][TILE_SIZE(WIDTH)], __global float *trace, int state_count) {
  float tile[TILE_SIZE(BLOCK_ROWS)];
  apply_layer(member, INPUT_COUNT, WIDTH, workspace, tile);
  NO_UNROLL for (int layer = 0;; layer++) {
    UNROLL for (int i = 0; i < TILE_SIZE(WIDTH); i++) hidden[layer][i] = tile[i] = compute_tanh(tile[i]);
    store_tile(tile, WIDTH, workspace);
    trace_tile(tile, trace, TRACE_INPUT_OFFSET(layer + 1), state_count);
    if (layer == DEPTH - 1) break;
    apply_layer(member + LAYER_OFFSET(layer + 1), WIDTH, WIDTH, workspace, tile);
  }
  apply_layer(member + LAYER_OFFSET(DEPTH), WIDTH, OUTPUT_COUNT, workspace, tile);
  store_tile(tile, OUTPUT_COUNT, workspace);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(entry, FEATURE_COUNT * BLOCK_STATES) {
    int j = entry / BLOCK_STATES;
    int column = entry % BLOCK_STATES;
    __local float *L = get_block(workspace) + column;
    float diagonal = L[TRIANGLE_INDEX(j, j) * BLOCK_STATES];
    float derivative = 1;
    if (j < SOFTPLUS_COUNT) {
      float t = BETA * diagonal;
      float decay = exp(-fabs(t));
      diagonal = fma((t > 0 ? t : 0) + log1p(decay), 1 / BETA, MIN_DIAGONAL);
      derivative = (t > 0 ? 1 : decay) / (1 + decay);
    }
    L[TRIANGLE_INDEX(j, j) * BLOCK_STATES] = diagonal;
    workspace->softplus_derivatives[entry] = derivative;
    float y = diagonal * workspace->errors[entry];
    for (int i = j + 1; i < FEATURE_COUNT; i++) {
      y = fma(L[TRIANGLE_INDEX(i, j) * BLOCK_STATES], workspace->errors[i * BLOCK_STATES + column], y);
    }
    workspace->y[entry] = y;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// Returns |y|² of one state.
INLINE float compute_value(__local Workspace *workspace, int column) {
  float value = 0;
  for (int j = 0; j < FEATURE_COUNT; j++) {
    float y = workspace->y[j * BLOCK_STATES + column];
    value = fma(y, y, value);
  }
  return value;
}

// Replaces row i of one state's L by (weight / 2) ∂value/∂output, and returns (weight / 2) ∂value/∂eᵢ.
INLINE float backpropagate_head(__local Workspace *workspace, int i, int column, float weight) {
  __local float *row = get_block(workspace) + TRIANGLE_INDEX(i, 0) * BLOCK_STATES + column;
  float error = workspace->errors[i * BLOCK_STATES + column];
  float error_gradient = 0;
  for (int j = 0; j <= i; j++) {
    float delta_y = weight * workspace->y[j * BLOCK_STATES + column];
    error_gradient = fma(row[j * BLOCK_STATES], delta_y, error_gradient);
    row[j * BLOCK_STATES] = error * delta_y;
  }
  row[i * BLOCK_STATES] *= workspace->softplus_derivatives[i * BLOCK_STATES + column];
  return error_gradient;
}

// Replaces δ of the output layer in the block by δ of the first layer.
INLINE void run_backward(__global const float *member, __local Workspace *workspace,
                         float hidden[DEPTH][TILE_SIZE(WIDTH)], __global float *trace, int state_count) {
  float tile[TILE_SIZE(BLOCK_ROWS)];
  multiply_block(member + LAYER_OFFSET(DEPTH) + TRANSPOSE_OFFSET(WIDTH, OUTPUT_COUNT), OUTPUT_COUNT,
                 WIDTH, workspace, tile);
  NO_UNROLL for (int layer = DEPTH - 1;; layer--) {
    UNROLL for (int i = 0; i < TILE_SIZE(WIDTH); i++) tile[i] *= fma(-hidden[layer][i], hidden[layer][i], 1.0f);
    store_tile(tile, WIDTH, workspace);
    trace_tile(tile, trace, TRACE_DELTA_OFFSET(layer), state_count);
    if (layer == 0) break;
    multiply_block(member + LAYER_OFFSET(layer) + TRANSPOSE_OFFSET(WIDTH, WIDTH), WIDTH, WIDTH, workspace, tile);
  }
}

#if TRAINING

// Writes each layer's input and δ to the trace, for the minibatch that starts at orders[first_index].
// The groups are (block of the minibatch, member, run). A sample is (z, e, target, loss weight).
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void backpropagate_minibatch(int first_index, int batch_size, int sample_count, float gradient_scale,
                             __global const float *restrict parameters,
                             __global const float *restrict samples,
                             __global const int *restrict orders, __global float *restrict traces,
                             __global double *restrict losses) {
  __local Workspace workspace;
  float hidden[DEPTH][TILE_SIZE(WIDTH)] __attribute__((aligned(16)));
  size_t member_index = get_group_id(2) * get_num_groups(1) + get_group_id(1);
  int first_state = get_group_id(0) * BLOCK_STATES;
  int state_count = min(BLOCK_STATES, batch_size - first_state);
  __global const float *member = parameters + member_index * MEMBER_SIZE;
  __global float *trace = traces + (member_index * batch_size + first_state) * TRACE_SIZE;
  samples += get_group_id(2) * sample_count * SAMPLE_SIZE;
  orders += get_group_id(2) * sample_count + first_index + first_state;

  FOR_EACH_ENTRY(entry, INPUT_COUNT * BLOCK_STATES) {
    int i = entry / BLOCK_STATES;
    int column = entry % BLOCK_STATES;
    __global const float *sample = samples + (size_t)orders[min(column, state_count - 1)] * SAMPLE_SIZE;
    float input = i < FEATURE_COUNT ? sample[i] : 0;
    get_block(&workspace)[entry] = input;
    if (i < FEATURE_COUNT) workspace.errors[entry] = sample[FEATURE_COUNT + i];
    if (column < state_count) trace[column * TRACE_SIZE + i] = input;
  }
  run_forward(member, &workspace, hidden, trace, state_count);
  FOR_EACH_ENTRY(entry, FEATURE_COUNT * BLOCK_STATES) {
    int i = entry / BLOCK_STATES;
    int column = entry % BLOCK_STATES;
    __global const float *sample = samples + (size_t)orders[min(column, state_count - 1)] * SAMPLE_SIZE;
    float residual = compute_value(&workspace, column) - sample[2 * FEATURE_COUNT];
    float weight = sample[2 * FEATURE_COUNT + 1];
    backpropagate_head(&workspace, i, column, residual == 0 ? 0 : copysign(gradient_scale * weight, residual));
    if (i == 0 && column < state_count) {
      __global double *loss = losses + member_index * batch_size + first_state + column;
      *loss = (first_index == 0 ? 0 : *loss) + (double)(fabs(residual) * weight);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(entry, OUTPUT_COUNT / 4 * BLOCK_STATES) {
    int unit = entry / BLOCK_STATES * 4;
    int column = entry % BLOCK_STATES;
    float deltas[4];
    UNROLL for (int i = 0; i < 4; i++) deltas[i] = get_block(&workspace)[(unit + i) * BLOCK_STATES + column];
    if (column < state_count) {
      *(__global float4 *)(trace + column * TRACE_SIZE + TRACE_DELTA_OFFSET(DEPTH) + unit) = pack_vector(deltas, 1);
    }
  }
  run_backward(member, &workspace, hidden, trace, state_count);
}

#else

// Writes each member's value, ∂value/∂z and ∂value/∂e. The groups are (block of states, member).
// `features` has the rows (z, e), and both arrays have a column per state.
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void evaluate_members(int state_count, __global const float *restrict parameters,
                      __global const float *restrict features, __global float *restrict outputs) {
  __local Workspace workspace;
  float hidden[DEPTH][TILE_SIZE(WIDTH)] __attribute__((aligned(16)));
  int first_state = get_group_id(0) * BLOCK_STATES;
  __global const float *member = parameters + get_group_id(1) * MEMBER_SIZE;
  outputs += get_group_id(1) * (1 + 2 * FEATURE_COUNT) * state_count;

  FOR_EACH_ENTRY(entry, INPUT_COUNT * BLOCK_STATES) {
    int i = entry / BLOCK_STATES;
    int state = min(first_state + entry % BLOCK_STATES, state_count - 1);
    get_block(&workspace)[entry] = i < FEATURE_COUNT ? features[i * state_count + state] : 0;
    if (i < FEATURE_COUNT) workspace.errors[entry] = features[(FEATURE_COUNT + i) * state_count + state];
  }
  run_forward(member, &workspace, hidden, 0, 0);
  FOR_EACH_ENTRY(entry, FEATURE_COUNT * BLOCK_STATES) {
    int i = entry / BLOCK_STATES;
    int column = entry % BLOCK_STATES;
    float error_gradient = backpropagate_head(&workspace, i, column, 2);
    if (first_state + column < state_count) {
      outputs[(1 + FEATURE_COUNT + i) * state_count + first_state + column] = error_gradient;
      if (i == 0) outputs[first_state + column] = compute_value(&workspace, column);
    }
  }
  run_backward(member, &workspace, hidden, 0, 0);
  float tile[TILE_SIZE(BLOCK_ROWS)];
  multiply_block(member + TRANSPOSE_OFFSET(INPUT_COUNT, WIDTH), WIDTH, INPUT_COUNT, &workspace, tile);
  store_tile(tile, INPUT_COUNT, &workspace);
  barrier(CLK_LOCAL_MEM_FENCE);
  FOR_EACH_ENTRY(entry, FEATURE_COUNT * BLOCK_STATES) {
    int state = first_state + entry % BLOCK_STATES;
    if (state < state_count) outputs[(1 + entry / BLOCK_STATES) * state_count + state] = get_block(&workspace)[entry];
  }
}

#endif
