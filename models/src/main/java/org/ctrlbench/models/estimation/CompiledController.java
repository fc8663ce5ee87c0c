package org.ctrlbench.models.estimation;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.CompiledProgram;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Workspace;

/// A [ControllerProgram] compiled to bytecode. Threads may share it.
///
/// @param lawOutput the array from which `command` reads the law's design input
/// @param command also runs the predictions of any [CandidateProgram]
/// @param selection empty without a [CandidateProgram]
record CompiledController(
    ControllerProgram program,
    ArrayVariable lawOutput,
    Workspace workspace,
    CompiledProgram start,
    CompiledProgram estimation,
    CompiledProgram command,
    CompiledProgram selection,
    CompiledProgram update) {
  static CompiledController compile(ControllerProgram program) {
    var lawOutput = ArrayVariable.ofVector("v", program.getInput().getElementCount());
    ArrayVariable memory = program.getMemory();
    List<Statement> estimation = program.buildEstimation();
    var command = new ArrayList<>(List.of(program.buildCommand(lawOutput.listElements())));
    var selection = new ArrayList<Statement>();
    var arguments =
        new ArrayList<>(List.of(memory, program.getMeasurement(), program.getCommand(), lawOutput));
    Set<String> inputSymbols = Set.copyOf(program.getInput().listSymbols());
    var commandResults = new HashSet<>(inputSymbols);
    program
        .findCandidateProgram()
        .ifPresent(candidates -> {
          command.addAll(candidates.buildPredictions());
          selection.addAll(candidates.buildSelection());
          arguments.add(candidates.getFinalValues());
          commandResults.addAll(candidates.getFinalErrors().listSymbols());
          commandResults.addAll(Statement.collectReadSymbols(selection));
        });
    List<Statement> update = program.buildUpdate(memory);
    var workspace =
        new Workspace(
            arguments,
            Stream.of(estimation, command, selection, update).flatMap(List::stream).toList());
    var estimationResults = new HashSet<>(Statement.collectReadSymbols(command));
    estimationResults.addAll(Statement.collectReadSymbols(update));
    Stream.of(program.getPredictedState(), program.getStateError(), program.getDesignState())
        .forEach(array -> estimationResults.addAll(array.listSymbols()));
    Set<String> memorySymbols = Set.copyOf(memory.listSymbols());
    return new CompiledController(
        program,
        lawOutput,
        workspace,
        CompiledProgram.compile(List.of(program.buildStart()), workspace, memorySymbols),
        CompiledProgram.compile(estimation, workspace, estimationResults),
        CompiledProgram.compile(command, workspace, commandResults),
        CompiledProgram.compile(selection, workspace, inputSymbols),
        CompiledProgram.compile(update, workspace, memorySymbols));
  }
}
