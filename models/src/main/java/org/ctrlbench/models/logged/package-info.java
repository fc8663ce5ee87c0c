/// Validation of logged data, and the report on the model that is identified from it.
@NullMarked
package org.ctrlbench.models.logged;

import org.jspecify.annotations.NullMarked;
