// The gradient ∂loss/∂W = h δᵀ of one minibatch and the AMSGrad update, for one tile of one layer in
// one work-group. A work-item has ITEM_INPUTS inputs by four units. Each sum is one chain of fma calls
// in the order of the minibatch, so results do not depend on the tiling.
#pragma OPENCL FP_CONTRACT OFF

#define GROUP_SIZE (TILE_UNITS / 4 * TILE_INPUTS / ITEM_INPUTS)
#define TILE_COUNT(count, tile_size) (((count) + (tile_size) - 1) / (tile_size))
#define LAYER_TILES(input_count, unit_count) \
  (TILE_COUNT(input_count, TILE_INPUTS) * TILE_COUNT(unit_count, TILE_UNITS))

// Copies `width` columns of STAGED_STATES rows of the trace. Columns from column_count on, which no
// result uses, repeat the last ones; rows from row_count on are zero.
INLINE void stage_trace(__global const float *trace, int row_count, int column_count, int width,
                        __local float4 *stage) {
  UNROLL for (int first = 0; first < STAGED_STATES * width / 4; first += GROUP_SIZE) {
    int index = first + (int)get_local_id(0);
    int row = index / (width / 4);
    int column = min(index % (width / 4) * 4, column_count - 4);
    float zeros[4] = {0, 0, 0, 0};
    if (index < STAGED_STATES * width / 4) {
      stage[index] = row < row_count ? *(__global const float4 *)(trace + row * TRACE_SIZE + column)
                                     : pack_vector(zeros, 1);
    }
  }
}

// Updates four parameters, and replaces their gradients by their new values. `moments` has the first,
// second and maximum second moments of each vector of parameters.
INLINE void apply_amsgrad(__global float4 *parameters, __global float4 *moments, float *gradients,
                          bool is_first_step, float step_size, float epsilon) {
  float c[4], m[4] = {0, 0, 0, 0}, v[4] = {0, 0, 0, 0}, max_v[4] = {0, 0, 0, 0};
  unpack_vector(*parameters, c);
  if (!is_first_step) {
    unpack_vector(moments[0], m);
    unpack_vector(moments[MEMBER_SIZE / 4], v);
    unpack_vector(moments[MEMBER_SIZE / 2], max_v);
  }
  UNROLL for (int i = 0; i < 4; i++) {
    float g = fma(WEIGHT_DECAY, c[i], gradients[i]);
    m[i] = fma(FIRST_MOMENT_RATE, g - m[i], m[i]);
    v[i] = fma(SECOND_MOMENT_RATE, fma(g, g, -v[i]), v[i]);
    max_v[i] = fmax(max_v[i], v[i]);
    gradients[i] = fma(-step_size, m[i] / (sqrt(max_v[i]) + epsilon), c[i]);
  }
  *parameters = pack_vector(gradients, 1);
  moments[0] = pack_vector(m, 1);
  moments[MEMBER_SIZE / 4] = pack_vector(v, 1);
  moments[MEMBER_SIZE / 2] = pack_vector(max_v, 1);
}

// The groups are (tile, member, run). The first step of a fit takes the moments as zero.
__kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1)))
void update_parameters(float bias_correction, float epsilon, int is_first_step, int batch_size,
                       __global const float *restrict learning_rates,
                       __global const float *restrict traces, __global float *restrict parameters,
                       __global float *restrict moments) {
  __local float4 staged_inputs[STAGED_STATES * TILE_INPUTS / 4];
  __local float4 staged_deltas[STAGED_STATES * TILE_UNITS / 4];
  int tile = (int)get_group_id(0) - LAYER_TILES(INPUT_COUNT, WIDTH);
  int layer = tile < 0 ? 0 : min(DEPTH, 1 + tile / LAYER_TILES(WIDTH, WIDTH));
  tile = layer == 0 ? (int)get_group_id(0) : tile - (layer - 1) * LAYER_TILES(WIDTH, WIDTH);
  int input_count = layer == 0 ? INPUT_COUNT : WIDTH;
  int unit_count = layer == DEPTH ? OUTPUT_COUNT : WIDTH;
  int first_input = tile / TILE_COUNT(unit_count, TILE_UNITS) * TILE_INPUTS;
  int first_unit = tile % TILE_COUNT(unit_count, TILE_UNITS) * TILE_UNITS;
  int quad = (int)get_local_id(0) % (TILE_UNITS / 4);
  int tile_input = (int)get_local_id(0) / (TILE_UNITS / 4) * ITEM_INPUTS;
  int input = first_input + tile_input;
  int unit = first_unit + 4 * quad;
  bool is_active = input < input_count && unit < unit_count;
  size_t member_index = get_group_id(2) * get_num_groups(1) + get_group_id(1);
  float step_size = learning_rates[get_group_id(2)] * bias_correction;

  float gradients[4 * ITEM_INPUTS];
  float bias_gradients[4] = {0, 0, 0, 0};
  UNROLL for (int i = 0; i < 4 * ITEM_INPUTS; i++) gradients[i] = 0;
  for (int first_state = 0; first_state < batch_size; first_state += STAGED_STATES) {
    __global const float *trace = traces + (member_index * batch_size + first_state) * TRACE_SIZE;
    stage_trace(trace + TRACE_INPUT_OFFSET(layer) + first_input, batch_size - first_state,
                input_count - first_input, TILE_INPUTS, staged_inputs);
    stage_trace(trace + TRACE_DELTA_OFFSET(layer) + first_unit, batch_size - first_state,
                unit_count - first_unit, TILE_UNITS, staged_deltas);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_active) {
      UNROLL_ROWS for (int k = 0; k < STAGED_STATES; k++) {
        float deltas[4], inputs[ITEM_INPUTS];
        unpack_vector(staged_deltas[k * TILE_UNITS / 4 + quad], deltas);
#if ITEM_INPUTS == 4
        unpack_vector(staged_inputs[k * TILE_INPUTS / 4 + tile_input / 4], inputs);
#else
        UNROLL for (int i = 0; i < ITEM_INPUTS; i++) {
          inputs[i] = ((__local float *)staged_inputs)[k * TILE_INPUTS + tile_input + i];
        }
#endif
        UNROLL for (int i = 0; i < 4 * ITEM_INPUTS; i++) gradients[i] = fma(inputs[i / 4], deltas[i % 4], gradients[i]);
        UNROLL for (int i = 0; i < 4; i++) bias_gradients[i] += deltas[i];
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (!is_active) return;

  parameters += member_index * MEMBER_SIZE + LAYER_OFFSET(layer);
  moments += member_index * 3 * MEMBER_SIZE + LAYER_OFFSET(layer);
  UNROLL for (int i = 0; i < ITEM_INPUTS; i++) {
    int index = (input + i) * unit_count + unit;
    apply_amsgrad((__global float4 *)(parameters + index), (__global float4 *)(moments + index),
                  gradients + 4 * i, is_first_step, step_size, epsilon);
  }
  UNROLL for (int j = 0; j < 4; j++) {
    __global float *transposed = parameters + TRANSPOSE_OFFSET(input_count, unit_count) + (unit + j) * input_count + input;
#if ITEM_INPUTS == 4
    *(__global float4 *)transposed = pack_vector(gradients + j, 4);
#else
    UNROLL for (int i = 0; i < ITEM_INPUTS; i++) transposed[i] = gradients[4 * i + j];
#endif
  }
  if (input == 0) {
    int index = input_count * unit_count + unit;
    apply_amsgrad((__global float4 *)(parameters + index), (__global float4 *)(moments + index),
                  bias_gradients, is_first_step, step_size, epsilon);
  }
}
