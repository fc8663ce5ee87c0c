package example;

import java.nio.file.Path;
import java.util.Arrays;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;

/// Trains IPA on a hypersonic vehicle whose lift is 25 % below that of its nominal model.
public final class Learn {
  void main() {
    var trainer = new Trainer(Tasks.load("hsv"));
    Run run = trainer.train(Request.of("ipa").withActual("nu", 0.75));
    IO.println(run.record().status() + " " + run.record().meanCost());

    Model model = run.model().orElseThrow();
    ModelFile.save(model, Path.of("ipa.ctrl"));
    double[] u = model.policy().control(new double[] {15100, 0, 110000, 0.04, 0}, 0, 0);
    IO.println(Arrays.toString(u));
  }
}
