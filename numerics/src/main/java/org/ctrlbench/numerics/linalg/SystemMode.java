package org.ctrlbench.numerics.linalg;

import java.io.Serializable;
import java.util.List;

/// A mode of dx/dt = A x, with the pole `realPart` ± j `imaginaryPart`.
///
/// @param imaginaryPart 0 for a real pole, and otherwise positive
/// @param stateIndices the states that contribute to the mode's eigenvector
public record SystemMode(double realPart, double imaginaryPart, List<Integer> stateIndices)
    implements Serializable {}
