/// The interface that a learning method implements, and the values that it receives and returns.
@NullMarked
package org.ctrlbench.models.method;

import org.jspecify.annotations.NullMarked;
