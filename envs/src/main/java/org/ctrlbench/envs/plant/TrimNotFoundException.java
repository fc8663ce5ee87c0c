package org.ctrlbench.envs.plant;

import java.util.List;
import org.ctrlbench.envs.BadInputException;

/// Signals that the trim solver did not converge to an equilibrium. Code that trims an estimated or
/// perturbed model catches this type, and so cannot hide an unrelated input error.
public final class TrimNotFoundException extends BadInputException {
  private static final long serialVersionUID = 1L;

  TrimNotFoundException(Trim lastIterate, List<String> residuals) {
    super(PlantError.TRIM_NOT_FOUND, lastIterate.x(), lastIterate.u(), residuals);
  }
}
