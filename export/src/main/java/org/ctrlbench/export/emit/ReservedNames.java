package org.ctrlbench.export.emit;

import java.util.Set;
import java.util.regex.Pattern;

/// The names that an exported function cannot have: each language's keywords, and the library and
/// local names that the function would shadow or be shadowed by.
final class ReservedNames {
  /// The functions of `math.h` also have variants with the suffixes `f` and `l`.
  private static final Pattern C_MATH_FUNCTION =
      Pattern.compile(
          """
          (a?(cos|sin|tan)h?|atan2|cbrt|ceil|copysign|erfc?|exp(2|10|m1)?|fabs|fdim|finite|floor
          |fma|fmax|fmin|fmod|frexp|[lt]?gamma|hypot|ilogb|[jy][01n]|ldexp|l{0,2}(rint|round)
          |log(2|10|1p|b)?|modf|nan|nearbyint|next(after|toward)|pow|remainder|remquo|drem
          |scalb(l?n)?|significand|sincos|sqrt|trunc|fpclassify|signbit
          |is(finite|inf|nan|normal|unordered|greater|less)(equal|greater)?)[fl]?
          """,
          Pattern.COMMENTS);

  private static final Set<String> C_NAMES =
      splitWords(
          """
          alignas alignof asm auto bool break case char const constexpr continue default do double
          else enum extern false float for goto if inline int long nullptr register restrict return
          short signed sizeof static static_assert struct switch thread_local true typedef typeof
          union unsigned void volatile while
          HUGE_VAL HUGE_VALF INFINITY NAN double_t float_t math_errhandling signgam
          abort abs calloc exit free index main malloc memcmp memcpy memmove memset printf puts rand
          realloc signal time
          failures u\
          """);

  private static final Set<String> PYTHON_NAMES =
      splitWords(
          """
          False None True and as assert async await break class continue def del elif else except
          finally for from global if import in is lambda nonlocal not or pass raise return try while
          with yield
          SystemExit abs float int len print range
          failures np self_check u\
          """);

  private static final Set<String> MATLAB_NAMES =
      splitWords(
          """
          break case catch classdef continue do else elseif end error endfor endfunction endif
          endswitch endwhile for function global if nargin otherwise parfor persistent return spmd
          switch try until varargin varargout while\
          """);

  private ReservedNames() {}

  static boolean isReservedInC(String name) {
    return C_NAMES.contains(name) || C_MATH_FUNCTION.matcher(name).matches();
  }

  static boolean isReservedInPython(String name) {
    return PYTHON_NAMES.contains(name);
  }

  static boolean isReservedInMatlab(String name) {
    return MATLAB_NAMES.contains(name);
  }

  private static Set<String> splitWords(String text) {
    return Set.of(text.split("\\s+", -1));
  }
}
