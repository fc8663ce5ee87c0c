package org.ctrlbench.fvi.device;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.ChildJvm;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.backend.opencl.OpenClBackend;
import org.ctrlbench.fvi.backend.opencl.driver.NativeLibrary;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClDevice;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.settings.FviDefaults;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BackendSelectorTest {
  private static final Workload LARGE = new Workload(1e14, 1e6);
  private static final String CPU_NAME = new CpuBackend().getName();

  /// Prints the family of the back end that `auto` selects for a large run.
  static void main() {
    System.out.println(
        BackendSelector.SYSTEM.selectBackend(Device.AUTO, LARGE).getName().substring(0, 3));
  }

  @Test
  void loadsNoDriverForCpuOrForSmallRun() {
    var selector = new BackendSelector(() -> fail("a driver was loaded"), true);
    assertEquals(CPU_NAME, selector.selectBackend(Device.CPU, LARGE).getName());
    assertEquals(CPU_NAME, selector.selectBackend(Device.AUTO, new Workload(1e10, 1e2)).getName());
    // Many operations, but too few in each launch.
    assertEquals(CPU_NAME, selector.selectBackend(Device.AUTO, new Workload(1e14, 1e9)).getName());
  }

  @Test
  void loadsNoDriverForAutoUnlessAllowed() {
    var selector = new BackendSelector(() -> fail("a driver was loaded"), false);
    assertEquals(CPU_NAME, selector.selectBackend(Device.AUTO, LARGE).getName());
  }

  @Test
  void countsOperationsAndLaunchesOfPublishedBudget() {
    FviSettings settings =
        FviDefaults.createPaperSettings(Problem.of(Tasks.load("pendulum")), false);
    Workload workload = Workload.of(settings, new NetworkArchitecture(3, 3, 96, 1, true), 4, 25);
    // A member has 4 × 96 + 2 × 97 × 96 + 97 × 6 = 19,590 parameters.
    assertEquals(25 * 51200.0 * (2 * 45 + 3 * 20) * 4 * 19_590, workload.operationCount());
    assertEquals(25 * 2 * (45 + 20 * 200), workload.launchCount());
    assertTrue(workload.benefitsFromGpu());
  }

  @Test
  void usesCpuForAutoAndRejectsGpuWithoutDriver() {
    assertTrue(NativeLibrary.loadIcdLoader("libctrlbench-absent.so").isEmpty());
    assertTrue(NativeLibrary.loadVendorDriver("libctrlbench-absent.so").isEmpty());
    var selector = new BackendSelector(List::of, true);
    assertEquals(CPU_NAME, selector.selectBackend(Device.AUTO, LARGE).getName());
    assertRejectsGpu(DeviceError.NO_DEVICE, selector);
  }

  @Test
  void passesSelfCheckThroughDispatchTableOfVendorDriver() {
    List<OpenClDevice> devices =
        Stream.of("libpocl.so.2", "libnvidia-opencl.so.1")
            .flatMap(name -> NativeLibrary.loadVendorDriver(name).stream())
            .flatMap(library -> OpenClDevice.listDevices(library).stream())
            .toList();
    assumeFalse(devices.isEmpty(), "needs an OpenCL platform, such as pocl-opencl-icd");
    assertEquals(Optional.empty(), SelfCheck.findFailure(new OpenClBackend(devices.getFirst())));
  }

  @Test
  void printsNothingWithoutNativeAccess() throws IOException, InterruptedException {
    assertEquals(
        List.of("cpu"),
        ChildJvm.runMain(
            BackendSelectorTest.class, List.of("-Dctrlbench.autoGpu=true"), _ -> true));
  }

  @ParameterizedTest
  @CsvSource({"true, opencl:", "false, cpu-"})
  void usesOnlyRealGpuForAutoAndAnyDeviceForGpu(boolean isGpu, String expectedPrefix) {
    var driver = new MockDriver();
    driver.reportsGpu = isGpu;
    var selector = new BackendSelector(driver::listDevices, true);
    assertTrue(selector.selectBackend(Device.AUTO, LARGE).getName().startsWith(expectedPrefix));
    assertTrue(
        selector.selectBackend(Device.GPU, new Workload(1, 1)).getName().startsWith("opencl:"));
    int callCount = driver.callCount;
    selector.selectBackend(Device.GPU, LARGE);
    assertEquals(callCount, driver.callCount, "the self-check must run once");
  }

  @ParameterizedTest
  @CsvSource({
    "wrong results, SELF_CHECK_FAILED",
    "lost device, SELF_CHECK_FAILED",
    "single precision, NO_DOUBLE_PRECISION"
  })
  void avoidsUnusableGpu(String fault, DeviceError expectedCode) {
    var driver = new MockDriver();
    driver.reportsGpu = true;
    driver.corruptsReads = fault.equals("wrong results");
    driver.hidesExtensions = fault.equals("single precision");
    var devices = driver.listDevices();
    if (fault.equals("lost device")) {
      driver.firstFailingCall = 0;
    }
    var selector = new BackendSelector(() -> devices, true);
    assertEquals(CPU_NAME, selector.selectBackend(Device.AUTO, LARGE).getName());
    assertRejectsGpu(expectedCode, selector);
  }

  private static void assertRejectsGpu(DeviceError expectedCode, BackendSelector selector) {
    var error =
        assertThrows(BadInputException.class, () -> selector.selectBackend(Device.GPU, LARGE));
    assertEquals(expectedCode, error.getCode());
  }
}
