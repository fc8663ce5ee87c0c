package org.ctrlbench.adp;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Runs a test once for each of the four methods, whose name is the argument.
@Retention(RetentionPolicy.RUNTIME)
@ParameterizedTest
@ValueSource(strings = {"irl", "spi", "radp", "ctvi"})
@interface AdpMethodTest {}
