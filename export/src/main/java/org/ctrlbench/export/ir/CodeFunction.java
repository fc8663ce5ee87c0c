package org.ctrlbench.export.ir;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;

/// One function of the exported code.
///
/// @param results the targets of the statements whose values it returns
public record CodeFunction(
    String name,
    String comment,
    List<ArrayVariable> parameters,
    List<Statement> statements,
    List<ArrayVariable> results) {

  /// Eliminates dead statements, for which a C compiler would warn.
  public CodeFunction {
    var liveSymbols = new HashSet<String>();
    results.forEach(result -> liveSymbols.addAll(result.listSymbols()));
    var liveStatements = new ArrayList<Statement>();
    for (Statement statement : statements.reversed()) {
      if (statement.listTargets().stream()
          .flatMap(target -> target.listSymbols().stream())
          .anyMatch(liveSymbols::contains)) {
        liveStatements.add(statement);
        liveSymbols.addAll(statement.collectReadSymbols());
      }
    }
    statements = List.copyOf(liveStatements.reversed());
  }

  public boolean readsVariable(ArrayVariable variable) {
    List<String> symbols = variable.listSymbols();
    return statements.stream()
        .anyMatch(statement -> !Collections.disjoint(statement.collectReadSymbols(), symbols));
  }
}
