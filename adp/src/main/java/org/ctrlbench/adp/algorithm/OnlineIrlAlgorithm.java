package org.ctrlbench.adp.algorithm;

import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.FixedDesignDataSource;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.design.InputGain;

/// Integral reinforcement learning as published (Vrabie and Lewis 2009): on-policy policy
/// iteration, in which each iteration runs its own policy on the plant.
public final class OnlineIrlAlgorithm extends GreedyAlgorithm {
  private final FixedDesignDataSource dataSource;
  private final int iterationCount;

  /// Creates an algorithm that divides a single episode among `iterationCount` iterations.
  public OnlineIrlAlgorithm(
      PlantContext plant,
      InputGain inputGain,
      FixedDesignDataSource dataSource,
      int iterationCount) {
    super(plant, inputGain);
    this.dataSource = dataSource;
    this.iterationCount = iterationCount;
  }

  @Override
  public DataRequest.Content getRequiredContent() {
    return DataRequest.Content.INITIAL_STATES;
  }

  @Override
  public IterationStep createStep(BasisSet bases, Dataset dataset) {
    return (current, damping) -> {
      Dataset onPolicyData = dataSource.collectOnPolicyData(current.law(), iterationCount);
      return createIterate(
          bases,
          BellmanRegression.withInputGain(plant, bases, onPolicyData, inputGain)
              .solveWeights(current, damping));
    };
  }
}
