/// The Java side of the Python client: a binary protocol over pipes, and the environments and saved
/// policies that it serves. `docs/python.md` defines the protocol.
@Internal
@NullMarked
package org.ctrlbench.experiments.protocol;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
