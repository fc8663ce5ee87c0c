package org.ctrlbench.envs;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorLocation.FileLocation;
import org.ctrlbench.envs.ErrorLocation.KeyLocation;
import org.jspecify.annotations.Nullable;

/// Signals invalid user input. The message gives the location, the cause and the remedy; programs
/// read the same facts from [#getCode], [#getFields] and [#getLocations].
public class BadInputException extends RuntimeException {
  private static final long serialVersionUID = 2L;

  private final ErrorDetail detail;
  private final ErrorLocation[] locations;

  /// Creates an error with the code [CommonError#UNSPECIFIED], for plug-ins that declare no codes.
  public BadInputException(String message) {
    this(CommonError.UNSPECIFIED, message);
  }

  /// Creates an error with the code [CommonError#UNSPECIFIED] and a cause.
  public BadInputException(String message, Throwable cause) {
    this(ErrorDetail.of(CommonError.UNSPECIFIED, message), List.of(), cause);
  }

  /// Creates an error from `code` and one value for each of its fields. The first value that is a
  /// `Throwable` becomes the cause.
  public BadInputException(ErrorCode code, @Nullable Object... values) {
    this(ErrorDetail.of(code, values), List.of(), findCause(values));
  }

  /// Creates an error from a code and fields that are already bound.
  public BadInputException(ErrorDetail detail) {
    this(detail, List.of(), null);
  }

  /// Creates an error from all of its parts.
  protected BadInputException(
      ErrorDetail detail, List<ErrorLocation> locations, @Nullable Throwable cause) {
    super(formatMessage(detail, locations), cause);
    this.detail = detail;
    this.locations = locations.toArray(ErrorLocation[]::new);
  }

  /// Runs `action`, and adds the setting key `key` to any [BadInputException] that it throws.
  public static <T> T at(String key, Supplier<T> action) {
    return at(ErrorLocation.ofKey(key), action);
  }

  /// Runs `action`, and adds `location` to any [BadInputException] that it throws.
  public static <T> T at(ErrorLocation location, Supplier<T> action) {
    return at(List.of(location), action);
  }

  /// Runs `action`, and adds `locations` to any [BadInputException] that it throws.
  public static <T> T at(List<ErrorLocation> locations, Supplier<T> action) {
    try {
      return action.get();
    } catch (BadInputException e) {
      throw e.withLocations(locations);
    }
  }

  /// Returns a copy that has `location` as its outermost location.
  public final BadInputException withLocation(ErrorLocation location) {
    return withLocations(List.of(location));
  }

  /// Returns a copy that has `outerLocations` before its own. The copy keeps the code, fields,
  /// cause and stack trace, but not the subclass.
  public final BadInputException withLocations(List<ErrorLocation> outerLocations) {
    return copy(Stream.concat(outerLocations.stream(), Stream.of(locations)).toList(), getCause());
  }

  /// Returns a copy with a cause that the message does not quote.
  public final BadInputException withCause(Throwable cause) {
    return copy(getLocations(), cause);
  }

  /// Returns the code, the fields and the message without its locations.
  public final ErrorDetail getDetail() {
    return detail;
  }

  /// Returns the error code.
  public final ErrorCode getCode() {
    return detail.code();
  }

  /// Returns the values in the message, by placeholder name.
  public final Map<String, Object> getFields() {
    return detail.fields();
  }

  /// Returns the value of the field `name`; see [ErrorDetail#getField].
  public final Object getField(String name) {
    return detail.getField(name);
  }

  /// Returns the locations, outermost first.
  public final List<ErrorLocation> getLocations() {
    return List.of(locations);
  }

  /// Returns the innermost file location, if there is one.
  public final Optional<FileLocation> findFileLocation() {
    return findInnermost(FileLocation.class);
  }

  /// Returns the innermost setting key or TOML key, if there is one.
  public final Optional<String> findKey() {
    return findInnermost(KeyLocation.class).map(KeyLocation::key);
  }

  private <T extends ErrorLocation> Optional<T> findInnermost(Class<T> type) {
    return getLocations().reversed().stream().filter(type::isInstance).map(type::cast).findFirst();
  }

  private BadInputException copy(List<ErrorLocation> newLocations, @Nullable Throwable cause) {
    var copy = new BadInputException(detail, newLocations, cause);
    copy.setStackTrace(getStackTrace());
    return copy;
  }

  private static @Nullable Throwable findCause(@Nullable Object[] values) {
    return (Throwable)
        Arrays.stream(values).filter(Throwable.class::isInstance).findFirst().orElse(null);
  }

  private static String formatMessage(ErrorDetail detail, List<ErrorLocation> locations) {
    return Stream.concat(
            locations.stream().map(ErrorLocation::formatPrefix), Stream.of(detail.message()))
        .collect(Collectors.joining(": "));
  }
}
