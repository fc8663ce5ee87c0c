package org.ctrlbench.experiments.study;

import java.util.List;

/// A plot of a list in the trial records, such as condition numbers, against the iteration. It
/// shows the first trial of each label; a list of vectors gives one series for each component.
///
/// @param value the dotted path of the list, in which `*` selects every element of a list
/// @param axis the title of the vertical axis
/// @param logarithmic whether the vertical axis is logarithmic
public record FigureSpec(
    String title,
    String task,
    List<String> labels,
    String value,
    String axis,
    boolean logarithmic) {}
