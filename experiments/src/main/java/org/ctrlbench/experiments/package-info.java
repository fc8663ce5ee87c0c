/// The entry point for running a study from Java.
@NullMarked
package org.ctrlbench.experiments;

import org.jspecify.annotations.NullMarked;
