package org.ctrlbench.fvi.dl4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.deeplearning4j.util.ModelSerializer;
import org.junit.jupiter.api.Test;
import org.nd4j.linalg.factory.Nd4j;

class MemberFileTest {
  private static final NetworkArchitecture ARCHITECTURE =
      new NetworkArchitecture(2, 2, 5, 1, false);
  private static final int PARAMETER_COUNT = ARCHITECTURE.getParameterCount();
  private final float[] parameters =
      RandomNetworks.sampleGaussian(PARAMETER_COUNT, 1, new Random(1));
  private final byte[] content = Dl4jNetworkWriter.serializeMember(ARCHITECTURE, parameters);

  @Test
  void restoresInDl4jWithSameOutputs() throws IOException {
    var restored = ModelSerializer.restoreMultiLayerNetwork(new ByteArrayInputStream(content));
    var input = Nd4j.create(new float[][] {{0.3f, -1.2f}, {2, 0.5f}});
    assertArrayEquals(parameters, restored.params().toFloatVector());
    assertEquals(
        Dl4jNetworkWriter.createNetwork(ARCHITECTURE, parameters).output(input),
        restored.output(input));
  }

  @Test
  void readsIdenticalParameters() {
    assertArrayEquals(parameters, readParameters(content));
  }

  @Test
  void rejectsWrongParameterCount() {
    var error =
        assertThrows(
            BadInputException.class,
            () -> Dl4jParameterReader.readParameters("member", content, 7));
    assertEquals(Dl4jError.WRONG_PARAMETER_COUNT, error.getCode());
    assertEquals((long) PARAMETER_COUNT, error.getField("actual"));
    assertEquals(7, error.getField("expected"));
  }

  @Test
  void rejectsNanParameter() {
    parameters[3] = Float.NaN;
    byte[] invalidContent = Dl4jNetworkWriter.serializeMember(ARCHITECTURE, parameters);
    var error = assertThrows(BadInputException.class, () -> readParameters(invalidContent));
    assertEquals(Dl4jError.NON_FINITE_PARAMETER, error.getCode());
    assertEquals(3, error.getField("index"));
  }

  @Test
  void rejectsCorruptionThatAffectsParameters() {
    int rejectedCount = 0;
    for (int offset = 0; offset < content.length; offset++) {
      byte[] flipped = content.clone();
      flipped[offset] ^= 0x55;
      for (byte[] corrupt : new byte[][] {flipped, Arrays.copyOf(content, offset)}) {
        try {
          assertArrayEquals(parameters, readParameters(corrupt));
        } catch (BadInputException _) {
          rejectedCount++;
        }
      }
    }
    assertTrue(rejectedCount > content.length);
  }

  private static float[] readParameters(byte[] content) {
    return Dl4jParameterReader.readParameters("member", content, PARAMETER_COUNT);
  }
}
