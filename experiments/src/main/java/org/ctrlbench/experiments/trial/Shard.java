package org.ctrlbench.experiments.trial;

import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;

/// Shard `number` of `count` disjoint subsets of a study's jobs.
///
/// @param number from 1 to `count`
public record Shard(int number, int count) {
  /// The shard that contains every job.
  public static final Shard ALL = new Shard(1, 1);

  public static final int MAX_COUNT = 999_999;

  private static final Pattern SYNTAX = Pattern.compile("(\\d{1,6})/(\\d{1,6})");

  public Shard {
    if (number < 1 || number > count || count > MAX_COUNT) {
      throw new BadInputException(TrialError.INVALID_SHARD, number + "/" + count);
    }
  }

  /// Parses `K/N`.
  public static Shard parse(String text) {
    Matcher matcher = SYNTAX.matcher(text);
    if (!matcher.matches()) {
      throw new BadInputException(TrialError.INVALID_SHARD, text);
    }
    return new Shard(Integer.parseInt(matcher.group(1)), Integer.parseInt(matcher.group(2)));
  }

  /// Selects this shard's jobs round-robin, which spreads each method's seeds over all shards.
  public <T> List<T> selectJobs(List<T> jobs) {
    return IntStream.iterate(number - 1, index -> index < jobs.size(), index -> index + count)
        .mapToObj(jobs::get)
        .toList();
  }
}
