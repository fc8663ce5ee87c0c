package org.ctrlbench.fvi;

import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.Request;

/// Requests for runs that take a fraction of a second.

public final class SmallRequests {
  private static final String BASE_SETTINGS =
      "iterations=6 sampling.states=300 fit.batch=64 fit.epochs=2 network.width=12 survey.starts=16 ";

  private SmallRequests() {}

  /// Applies the space-separated assignments in `settings`; `paper` selects the paper preset.
  public static Request createRequest(String method, String settings) {
    Request request = Request.of(method);
    for (String setting : (BASE_SETTINGS + settings).strip().split(" ", -1)) {
      request =
          setting.equals("paper") ? request.withPreset(Preset.PAPER) : request.withSetting(setting);
    }
    return request;
  }
}
