package org.ctrlbench.experiments.cli;

import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.format.FieldList;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.store.PretrainedModels;
import picocli.CommandLine.Command;

/// `ctrl list`.
@Command(
    name = "list",
    description = "List the built-in tasks, the methods, the studies and the pretrained models.")
final class ListCommand extends AbstractCommand {
  record ListItem(String name, String description) {}

  record ListOutput(
      List<ListItem> tasks, List<ListItem> methods, List<ListItem> studies, List<String> models) {}

  @Override
  public Integer call() {
    var output =
        new ListOutput(
            Tasks.BUILT_IN.stream()
                .map(name -> new ListItem(name, Tasks.getDescription(name)))
                .toList(),
            Methods.loadAll().stream()
                .map(method -> new ListItem(method.name(), method.summary()))
                .toList(),
            Studies.BUILT_IN.stream()
                .map(name -> new ListItem(name, Studies.getBuiltInTitle(name)))
                .toList(),
            PretrainedModels.listNames());
    printResult(
        output,
        () ->
            String.join(
                "\n",
                formatItems("Tasks", output.tasks()),
                formatItems("Methods", output.methods()),
                formatItems("Studies, for ctrl reproduce", output.studies()),
                "Pretrained models, accepted wherever a model file is",
                "  " + String.join(", ", output.models())));
    return ExitCode.SUCCESS;
  }

  private static String formatItems(String title, List<ListItem> items) {
    var fields = new FieldList(title);
    items.forEach(item -> fields.addField(item.name(), item.description()));
    return fields.toText();
  }
}
