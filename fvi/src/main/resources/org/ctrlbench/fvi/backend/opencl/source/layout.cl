// The memory layout that the network kernels share; see ParameterLayout. INPUT_COUNT, WIDTH and
// OUTPUT_COUNT are padded to multiples of 4.
#define LAYER_SIZE(input_count, unit_count) ((2 * (input_count) + 1) * (unit_count))
#define TRANSPOSE_OFFSET(input_count, unit_count) (((input_count) + 1) * (unit_count))
#define LAYER_OFFSET(layer) \
  ((layer) == 0 ? 0 : LAYER_SIZE(INPUT_COUNT, WIDTH) + ((layer) - 1) * LAYER_SIZE(WIDTH, WIDTH))
#define TRIANGLE_INDEX(row, column) ((row) * ((row) + 1) / 2 + (column))

// The trace of a minibatch has a row per state: the input of each layer, then δ of each layer.
#define TRACE_INPUT_OFFSET(layer) ((layer) == 0 ? 0 : INPUT_COUNT + ((layer) - 1) * WIDTH)
#define TRACE_DELTA_OFFSET(layer) (INPUT_COUNT + (DEPTH + (layer)) * WIDTH)

INLINE void unpack_vector(float4 vector, float *values) {
  values[0] = vector.x;
  values[1] = vector.y;
  values[2] = vector.z;
  values[3] = vector.w;
}

INLINE float4 pack_vector(const float *values, int stride) {
  float4 vector;
  vector.x = values[0];
  vector.y = values[stride];
  vector.z = values[2 * stride];
  vector.w = values[3 * stride];
  return vector;
}
