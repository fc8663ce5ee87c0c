/// The evaluator that scores every controller, and the stability check that decides its status.
@NullMarked
package org.ctrlbench.models.score;

import org.jspecify.annotations.NullMarked;
