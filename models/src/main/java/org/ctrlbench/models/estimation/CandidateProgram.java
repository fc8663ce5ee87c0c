package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.substituteVariables;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Branch;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.Slice;

/// The statements that replace the command u by the candidate with the least stage cost plus V at
/// the end of the hold.
///
/// The candidates are u, and u with one input at one of its limits. u is a Newton step with the
/// slope at the trim, which switches between the limits too slowly and cannot cross a ridge of V.
/// Near the trim u has the least cost, so the linearization does not change.
///
/// Between [#buildPredictions] and [#buildSelection], the caller evaluates V on each row of
/// [#getFinalErrors] and writes [#getFinalValues].
public final class CandidateProgram {
  private final Frame frame;
  private final PredictorProgram predictor;
  private final Expr costRate;
  private final double sampleTime;
  private final ArrayVariable u;

  /// The candidates, by rows. The first is u.
  private final List<Expr> candidateInputs;

  private final int candidateCount;
  private final ArrayVariable holdStart;
  private final ArrayVariable candidates;
  private final ArrayVariable stageCosts;
  private final ArrayVariable finalErrors;
  private final ArrayVariable finalValues;

  /// @param costRate a function of [#listCostSymbols]
  CandidateProgram(
      Frame frame,
      List<InputVariable> inputs,
      PredictorProgram predictor,
      Expr costRate,
      double sampleTime,
      ArrayVariable u) {
    this.frame = frame;
    this.predictor = predictor;
    this.costRate = costRate;
    this.sampleTime = sampleTime;
    this.u = u;
    this.candidateInputs = buildCandidates(inputs, u.listElements());
    this.candidateCount = candidateInputs.size() / inputs.size();
    this.holdStart = ArrayVariable.ofVector("hold_start", predictor.getState().getElementCount());
    this.candidates = ArrayVariable.ofVector("candidates", candidateInputs.size());
    this.stageCosts = ArrayVariable.ofVector("stage_costs", candidateCount);
    this.finalErrors =
        ArrayVariable.ofVector(
            "final_errors", candidateCount * frame.getCoordinates().feedbackStateCount());
    this.finalValues = ArrayVariable.ofVector("final_values", candidateCount);
  }

  /// Returns the variables of a cost rate: the law's argument e, and then the design input v.
  public static List<String> listCostSymbols(Coordinates coordinates) {
    return Stream.of(
            ArrayVariable.ofVector("e", coordinates.feedbackStateCount()),
            ArrayVariable.ofVector("v", coordinates.getInputCount()))
        .flatMap(array -> array.listSymbols().stream())
        .toList();
  }

  /// Returns the rate of `cost` as a function of [#listCostSymbols].
  static Expr buildCostRate(Cost cost) {
    List<Expr> variables =
        listCostSymbols(cost.coordinates()).stream().map(ExprFactory::createVariable).toList();
    int n = cost.coordinates().feedbackStateCount();
    return CostExpressions.createCostRate(
        cost, variables.subList(0, n), variables.subList(n, variables.size()));
  }

  public int getCandidateCount() {
    return candidateCount;
  }

  /// Returns the error e at the end of the hold, with one row for each candidate.
  public ArrayVariable getFinalErrors() {
    return finalErrors;
  }

  /// Returns V of each row of [#getFinalErrors].
  public ArrayVariable getFinalValues() {
    return finalValues;
  }

  /// Returns the statement that saves the predictor's state at the start of the hold.
  Statement buildHoldStart() {
    return new Assignment(
        "The state at the start of the hold", holdStart, predictor.getState().listElements());
  }

  /// Returns the statements that assign each candidate's stage cost and final error.
  public List<Statement> buildPredictions() {
    int m = u.getElementCount();
    int n = frame.getCoordinates().feedbackStateCount();
    var candidate = ArrayVariable.ofVector("candidate", m);
    var stageCost = ArrayVariable.ofVector("stage_cost", 1);
    var finalError = ArrayVariable.ofVector("final_error", n);
    List<Expr> v =
        FrameExpressions.buildDesignInput(
            frame, predictor.buildAppliedInput(candidate.listElements()));
    List<Statement> body =
        List.of(
            Copy.of(new Slice(candidates, 0, m, 1), candidate),
            new Assignment("", predictor.getState(), holdStart.listElements()),
            new Assignment("", stageCost, addHalfStage(ZERO, predictor.buildStateError(), v)),
            predictor.buildPrediction("", candidate.listElements(), sampleTime),
            new Assignment("", finalError, predictor.buildStateError()),
            new Assignment(
                "",
                stageCost,
                addHalfStage(stageCost.listElements().getFirst(), finalError.listElements(), v)),
            new Copy(Slice.of(stageCost, 0), new Slice(stageCosts, 0, 1, 1), 1),
            new Copy(Slice.of(finalError, 0), new Slice(finalErrors, 0, n, 1), n));
    return List.of(
        new Assignment(
            "Candidates: u, then u with one input at a limit", candidates, candidateInputs),
        new Loop(
            "Each candidate's stage cost by the trapezoidal rule, and its error after the hold",
            candidateCount,
            body));
  }

  /// Returns the statements that assign u. A candidate whose cost is NaN never replaces u.
  public List<Statement> buildSelection() {
    int m = u.getElementCount();
    var costs = ArrayVariable.ofVector("costs", candidateCount);
    var cost = ArrayVariable.ofVector("cost", 1);
    var minCost = ArrayVariable.ofVector("min_cost", 1);
    return List.of(
        new Assignment(
            "", costs, addVectors(stageCosts.listElements(), finalValues.listElements())),
        Copy.of(Slice.of(costs, 0), minCost),
        new Loop(
            "Physical input: the candidate with the least stage cost plus V",
            candidateCount - 1,
            List.of(
                Copy.of(new Slice(costs, 1, 1, 1), cost),
                new Branch(
                    cost,
                    minCost,
                    List.of(
                        Copy.of(Slice.of(cost, 0), minCost),
                        Copy.of(new Slice(candidates, m, m, 1), u))))));
  }

  /// Returns `sum` plus the cost rate at (`e`, `v`) for half a sample.
  private List<Expr> addHalfStage(Expr sum, List<Expr> e, List<Expr> v) {
    Expr rate =
        substituteVariables(
                List.of(costRate),
                listCostSymbols(frame.getCoordinates()),
                concatenate(List.of(e, v)))
            .getFirst();
    return List.of(add(sum, multiply(createConstant(sampleTime / 2), rate)));
  }

  private static List<Expr> buildCandidates(List<InputVariable> inputs, List<Expr> u) {
    var rows = new ArrayList<>(u);
    for (int j = 0; j < u.size(); j++) {
      Range limit = inputs.get(j).limit();
      for (double bound : new double[] {limit.low(), limit.high()}) {
        if (Double.isFinite(bound)) {
          rows.addAll(u);
          rows.set(rows.size() - u.size() + j, createConstant(bound));
        }
      }
    }
    return List.copyOf(rows);
  }
}
