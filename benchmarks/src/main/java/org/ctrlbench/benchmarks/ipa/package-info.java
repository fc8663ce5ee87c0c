/// Benchmarks of IPA.
@NullMarked
package org.ctrlbench.benchmarks.ipa;

import org.jspecify.annotations.NullMarked;
