// The prelude of every program.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define INLINE static inline __attribute__((always_inline))
#define NO_UNROLL _Pragma("unroll 1")

// Unrolling keeps a GPU's arrays in registers. For a CPU it only makes the compiler slow.
#if defined(__x86_64__) || defined(__aarch64__)
#define UNROLL NO_UNROLL
#define UNROLL_ROWS NO_UNROLL
#else
#define UNROLL _Pragma("unroll")
#define UNROLL_ROWS _Pragma("unroll 8")
#endif

// As in Java, these functions propagate NaN.
INLINE double compute_min(double a, double b) { return a < b || a != a ? a : b; }
INLINE double compute_max(double a, double b) { return a > b || a != a ? a : b; }
INLINE double compute_sign(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
