package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.ctrlbench.experiments.statistics.SignedRankTest;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;

/// The paired tests between the labels of one plant, with Holm's correction.
///
/// @param familySize the number of hypotheses that the correction accounts for
/// @param isExhaustive whether every pair of labels was tested, or only those with the first-ranked
record PairedTestAnalysis(
    String plantName, List<PairedTest> tests, long familySize, boolean isExhaustive) {
  private static final double SIGNIFICANCE_LEVEL = 0.05;

  /// With more labels, each is tested against the first-ranked one only.
  private static final int MAX_EXHAUSTIVE_LABEL_COUNT = 12;

  private record Comparison(
      String label, String otherLabel, PairedSample sample, SignedRankTest test) {
    static Comparison of(GroupSummary first, GroupSummary second) {
      var sample = PairedSample.of(first.collectScoredTrials(), second.collectScoredTrials());
      return new Comparison(
          first.getLabel(), second.getLabel(), sample, SignedRankTest.of(sample.logRatios()));
    }
  }

  /// Tests the labels that succeed from at least one initial state.
  static PairedTestAnalysis of(PlantResults plant, ReferenceCosts references) {
    List<GroupSummary> summaries =
        GroupRanker.rankGroups(plant, references).stream()
            .filter(summary -> summary.computeSuccessRate() > 0)
            .toList();
    int labelCount = summaries.size();
    boolean isExhaustive = labelCount <= MAX_EXHAUSTIVE_LABEL_COUNT;
    var comparisons = new ArrayList<Comparison>();
    for (int i = 0; i < (isExhaustive ? labelCount : 1); i++) {
      for (int j = i + 1; j < labelCount; j++) {
        comparisons.add(Comparison.of(summaries.get(i), summaries.get(j)));
      }
    }
    // The first-ranked label is chosen from the data, so the family always has every pair.
    long familySize = labelCount * (labelCount - 1L) / 2;
    double[] adjustedPValues =
        Statistics.adjustPValues(
            comparisons.stream().mapToDouble(comparison -> comparison.test().pValue()).toArray(),
            familySize);
    List<PairedTest> tests =
        IntStream.range(0, comparisons.size())
            .mapToObj(k -> createTest(plant, comparisons.get(k), adjustedPValues[k]))
            .toList();
    return new PairedTestAnalysis(plant.getDisplayName(), tests, familySize, isExhaustive);
  }

  static ReportSection buildSection(List<PairedTestAnalysis> analyses) {
    return new ReportSection(
        "Paired tests",
        """
        Each row is a two-sided Wilcoxon signed-rank test of the logarithm of the cost ratio, over \
        the starts from which both labels succeed; it does not test the success rates. If the runs \
        of either label differ, a pair is one run of each. Otherwise a pair is one start, and the \
        result holds for these two controllers, not for other seeds. Costs within 0.01 % of each \
        other are ties, and are not counted as pairs.\
        """,
        analyses.stream()
            .filter(analysis -> !analysis.tests().isEmpty())
            .map(PairedTestAnalysis::buildTable)
            .toList(),
        List.of());
  }

  private static PairedTest createTest(
      PlantResults plant, Comparison comparison, double adjustedPValue) {
    SignedRankTest test = comparison.test();
    double ratio = comparison.sample().ratio().value();
    String lowerCostLabel = test.signedRankSum() < 0 ? comparison.label() : comparison.otherLabel();
    return new PairedTest(
        plant.getTaskName(),
        plant.actual(),
        plant.conditions().plant().scenario(),
        plant.conditions().trainedOn(),
        plant.conditions().budget(),
        comparison.label(),
        comparison.otherLabel(),
        comparison.sample().unit(),
        Double.isFinite(ratio) ? ratio : null,
        comparison.sample().ratio().pairCount(),
        test.sampleSize(),
        test.sampleSize() > 0 ? test.pValue() : null,
        test.sampleSize() > 0 ? adjustedPValue : null,
        adjustedPValue < SIGNIFICANCE_LEVEL ? lowerCostLabel : null);
  }

  private Table buildTable() {
    var columns = new LinkedHashMap<String, Function<PairedTest, Cell>>();
    columns.put("A", test -> Cell.of(test.label()));
    columns.put("B", test -> Cell.of(test.otherLabel()));
    columns.put(
        "cost A / B",
        test -> test.costRatio() == null ? Cell.NONE : Cell.ofRatio(test.costRatio()));
    columns.put("starts", test -> Cell.ofCount(test.ratioStarts()));
    columns.put("paired by", test -> Cell.of(test.pairedBy().name().toLowerCase(Locale.ROOT)));
    columns.put("pairs", test -> Cell.ofCount(test.pairs()));
    columns.put("p", test -> Cell.ofNumber(test.pValue(), 2));
    columns.put("adjusted p", test -> Cell.ofNumber(test.adjustedPValue(), 2));
    columns.put("result", test -> Cell.of(formatResult(test)));
    var notes = new ArrayList<String>();
    notes.add(
        "Holm's correction for %s keeps the probability of any false finding below 5 %%. The smallest p-value is significant only with %s or more pairs."
            .formatted(
                familySize == 1 ? "1 pair of labels" : familySize + " pairs of labels",
                computeRequiredPairCount()));
    if (!isExhaustive) {
      notes.add("Only the tests against the first-ranked label are listed.");
    }
    return Table.ofItems(plantName + ": paired tests of cost", columns, tests, notes);
  }

  private String formatResult(PairedTest test) {
    if (test.lowerCostLabel() != null) {
      return test.lowerCostLabel() + " costs less";
    }
    if (test.pairs() == 0) {
      return test.ratioStarts() == 0 ? "no common start" : "tie";
    }
    return test.pairs() < computeRequiredPairCount() ? "too few pairs" : "not significant";
  }

  /// The least n with familySize × 2¹⁻ⁿ < 0.05. 2¹⁻ⁿ is the p-value if all n pairs agree.
  private int computeRequiredPairCount() {
    int pairCount = 1;
    while (familySize * Math.scalb(1.0, 1 - pairCount) >= SIGNIFICANCE_LEVEL) {
      pairCount++;
    }
    return pairCount;
  }
}
