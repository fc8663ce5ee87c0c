package org.ctrlbench.adp.basis;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.models.basis.Basis;

/// The basis functions of one stage. Each basis of a later stage begins with that of an earlier
/// one.
///
/// @param degree the entry of `search.degrees` that added this stage; 0 for the bases as given
/// @param critic Φ
/// @param actor Ψⱼ for each input; empty for a method that knows g
/// @param drift Θ, which only CT-VI uses
public record BasisSet(int degree, Basis critic, List<Basis> actor, Basis drift) {
  public int countActorWeights() {
    int count = 0;
    for (Basis basis : actor) {
      count += basis.size();
    }
    return count;
  }

  /// Returns the number of critic and actor weights together.
  public int countWeights() {
    return critic.size() + countActorWeights();
  }

  /// Adds `factors[j]` Ψⱼ(`e`) for each input j to consecutive entries of `row`, from `offset`.
  public void addActorValues(double[] e, double[] factors, double[] row, int offset) {
    int index = offset;
    for (int j = 0; j < actor.size(); j++) {
      for (double value : actor.get(j).computeValues(e)) {
        row[index++] += factors[j] * value;
      }
    }
  }

  /// Splits the entries of `weights` from `offset` into the actor's weights for each input.
  public double[][] extractActorWeights(double[] weights, int offset) {
    double[][] actorWeights = new double[actor.size()][];
    int index = offset;
    for (int j = 0; j < actorWeights.length; j++) {
      actorWeights[j] = Arrays.copyOfRange(weights, index, index + actor.get(j).size());
      index += actorWeights[j].length;
    }
    return actorWeights;
  }

  /// Returns a name for each of the actor's weights.
  public List<String> listActorTerms() {
    var terms = new ArrayList<String>();
    for (int j = 0; j < actor.size(); j++) {
      String suffix = actor.size() == 1 ? "" : " for input " + (j + 1);
      actor.get(j).getTerms().forEach(term -> terms.add(term + suffix));
    }
    return terms;
  }
}
