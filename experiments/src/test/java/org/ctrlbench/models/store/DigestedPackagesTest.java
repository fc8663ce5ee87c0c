package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertFalse;

import org.junit.jupiter.api.Test;

/// This test of [CodeFingerprint] is in the first module whose class path has every library.
class DigestedPackagesTest {
  @Test
  void findsEveryDigestedPackageOnClassPath() {
    for (String name : CodeFingerprint.DIGESTED_PACKAGES) {
      assertFalse(
          CodeFingerprint.findClassPathEntries(getClass().getClassLoader(), name).isEmpty(), name);
    }
  }
}
