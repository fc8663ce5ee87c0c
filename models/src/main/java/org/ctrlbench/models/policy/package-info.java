/// Critics, control laws and policies.
@NullMarked
package org.ctrlbench.models.policy;

import org.jspecify.annotations.NullMarked;
