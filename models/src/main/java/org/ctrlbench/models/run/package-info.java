/// Training a method on a task, and the record of that run.
@NullMarked
package org.ctrlbench.models.run;

import org.jspecify.annotations.NullMarked;
