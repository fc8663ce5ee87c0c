package org.ctrlbench.experiments.protocol;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;

/// The frames are written as docs/python.md defines them. The Python tests cover their meaning.
class ProtocolTest {
  private static final byte[] MARKER = HexFormat.of().parseHex("FF4354524C42010A");
  private static final int INTERNAL_ERROR = 4;

  private final Random random = new Random(1);

  @Test
  void separatesPrintedBytesFromFrames() throws IOException {
    var input = new ByteArrayOutputStream();
    var expectedPrinted = new ByteArrayOutputStream();
    for (int k = 0; k < 200; k++) {
      byte[] printed = k % 2 == 0 ? Arrays.copyOf(MARKER, k / 2 % 8) : createRandomBytes(20);
      input.writeBytes(printed);
      expectedPrinted.writeBytes(printed);
      input.writeBytes(createFrame(2, 1, new byte[] {(byte) k}));
    }
    var printed = new ByteArrayOutputStream();
    var channel = new FrameChannel(new ByteArrayInputStream(input.toByteArray()), printed, printed);
    for (int k = 0; k < 200; k++) {
      assertEquals(
          new FrameChannel.Request(RequestCode.STEP, ByteBuffer.wrap(new byte[] {(byte) k})),
          channel.readRequest());
    }
    assertThrows(EOFException.class, channel::readRequest);
    assertArrayEquals(expectedPrinted.toByteArray(), printed.toByteArray());
  }

  @Test
  void rejectsInvalidHeaderWithoutReadingPayload() {
    for (int[] header : new int[][] {{-1, 0}, {13, 0}, {2, -1}, {2, Integer.MAX_VALUE}}) {
      var channel =
          openChannel(
              createFrame(header[0], header[1], new byte[0]), OutputStream.nullOutputStream());
      assertEquals(
          ProtocolError.INVALID_FRAME,
          assertThrows(BadInputException.class, channel::readRequest).getCode());
    }
  }

  @Test
  void respondsToRandomPayloadsWithoutInternalError() throws IOException {
    var plant =
        new ServedPlant(
            new Trainer(Tasks.load("pendulum")), PlantSpec.NOMINAL, Budget.UNLIMITED, 0);
    var service = new EnvironmentService(_ -> plant);
    assertEquals(
        0, sendRequest(service, 0, "{\"count\": 2}".getBytes(StandardCharsets.UTF_8)).getInt(8));
    String[] texts = {
      "", "null", "{}", "[]", "{\"id\": 1e99}", "{\"count\": -1}", "{\"model\": \"\\u0000\"}"
    };
    for (int k = 0; k < 3000; k++) {
      byte[] payload;
      if (k % 3 == 0) {
        payload = texts[random.nextInt(texts.length)].getBytes(StandardCharsets.UTF_8);
      } else {
        payload = createRandomBytes(4 + 4 * random.nextInt(14));
        ByteBuffer.wrap(payload).order(ByteOrder.LITTLE_ENDIAN).putInt(1);
      }
      int code = random.nextInt(13);
      ByteBuffer response = sendRequest(service, code, payload);
      assertNotEquals(
          INTERNAL_ERROR,
          response.getInt(8),
          () -> code + ": " + StandardCharsets.UTF_8.decode(response));
    }
  }

  private static ByteBuffer sendRequest(RequestHandler handler, int code, byte[] payload)
      throws IOException {
    var output = new ByteArrayOutputStream();
    FrameChannel channel = openChannel(createFrame(code, payload.length, payload), output);
    handler.respondToRequest(channel.readRequest(), channel);
    return ByteBuffer.wrap(output.toByteArray()).order(ByteOrder.LITTLE_ENDIAN);
  }

  private static FrameChannel openChannel(byte[] input, OutputStream output) {
    return new FrameChannel(
        new ByteArrayInputStream(input), output, OutputStream.nullOutputStream());
  }

  private static byte[] createFrame(int code, int length, byte[] payload) {
    return ByteBuffer.allocate(16 + payload.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .put(MARKER)
        .putInt(code)
        .putInt(length)
        .put(payload)
        .array();
  }

  private byte[] createRandomBytes(int length) {
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    return bytes;
  }
}
