package org.ctrlbench.numerics.concurrent;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(30)
class ParallelExecutorTest {
  @AfterEach
  void clearInterruptStatus() {
    Thread.interrupted();
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "4, 0", "1, 50", "3, 50", "8, 3"})
  void returnsResultsInIndexOrder(int threadCount, int jobCount) {
    List<Integer> expected = IntStream.range(0, jobCount).map(i -> i * i).boxed().toList();
    assertEquals(expected, ParallelExecutor.mapIndices(threadCount, jobCount, i -> i * i));
  }

  @Test
  void runsOnCallingThreadWithOneThreadOrOneJob() {
    Thread caller = Thread.currentThread();
    assertEquals(
        List.of(caller, caller), ParallelExecutor.mapIndices(1, 2, _ -> Thread.currentThread()));
    assertEquals(List.of(caller), ParallelExecutor.mapIndices(4, 1, _ -> Thread.currentThread()));
  }

  @Test
  void createsOneWorkerPerThreadAndRunsThemConcurrently() {
    var allStarted = new CountDownLatch(3);
    var workerCount = new AtomicInteger();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    ParallelExecutor.runJobs(
        3,
        30,
        () -> {
          workerCount.incrementAndGet();
          Thread owner = Thread.currentThread();
          return _ -> {
            assertSame(owner, Thread.currentThread());
            threads.add(owner);
            allStarted.countDown();
            awaitLatch(allStarted);
          };
        });
    assertEquals(3, workerCount.get());
    assertEquals(3, threads.size());
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void waitsForRunningJobsBeforeRethrowing(boolean failOnCaller) {
    Thread caller = Thread.currentThread();
    var failure = new IllegalStateException();
    var bothStarted = new CountDownLatch(2);
    var finishedCount = new AtomicInteger();
    IntConsumer job =
        _ -> {
          bothStarted.countDown();
          awaitLatch(bothStarted);
          if (Thread.currentThread().equals(caller) == failOnCaller) {
            throw failure;
          }
          waitMilliseconds(200);
          finishedCount.incrementAndGet();
        };
    assertSame(
        failure,
        assertThrows(IllegalStateException.class, () -> ParallelExecutor.runJobs(2, 2, () -> job)));
    assertEquals(1, finishedCount.get());
  }

  @Test
  void startsNoJobAfterFailure() {
    var startedCount = new AtomicInteger();
    assertThrows(
        ArithmeticException.class,
        () -> ParallelExecutor.mapIndices(1, 10, i -> startedCount.incrementAndGet() / (i - 2)));
    assertEquals(3, startedCount.get());
  }

  @Test
  void rethrowsErrorsUnwrappedAndSuppressesLaterOnes() {
    var bothStarted = new CountDownLatch(2);
    IntConsumer job =
        _ -> {
          bothStarted.countDown();
          awaitLatch(bothStarted);
          throw new StackOverflowError();
        };
    var error =
        assertThrows(StackOverflowError.class, () -> ParallelExecutor.runJobs(2, 2, () -> job));
    assertEquals(1, error.getSuppressed().length);
  }

  @Test
  void cancelsRemainingJobsAndKeepsInterruptStatus() {
    var startedCount = new AtomicInteger();
    IntConsumer job =
        _ -> {
          startedCount.incrementAndGet();
          Thread.currentThread().interrupt();
        };
    assertThrows(CancellationException.class, () -> ParallelExecutor.runJobs(1, 10, () -> job));
    assertEquals(1, startedCount.get());
    assertTrue(Thread.interrupted());
  }

  @Test
  void cancelsNestedCallOnPoolThread() {
    Thread caller = Thread.currentThread();
    var bothStarted = new CountDownLatch(2);
    var interrupted = new CountDownLatch(1);
    var nestedJobCount = new AtomicInteger();
    IntConsumer job =
        _ -> {
          bothStarted.countDown();
          awaitLatch(bothStarted);
          if (Thread.currentThread().equals(caller)) {
            caller.interrupt();
            interrupted.countDown();
          } else {
            awaitLatch(interrupted);
            ParallelExecutor.mapIndices(2, 10, _ -> nestedJobCount.incrementAndGet());
          }
        };
    assertThrows(CancellationException.class, () -> ParallelExecutor.runJobs(2, 2, () -> job));
    assertEquals(0, nestedJobCount.get());
    assertTrue(Thread.interrupted());
  }

  @Test
  void completesNestedCallsWithoutDeadlock() {
    List<List<Integer>> actual =
        ParallelExecutor.mapIndices(2, 2, i -> ParallelExecutor.mapIndices(2, 3, j -> 10 * i + j));
    assertEquals(List.of(List.of(0, 1, 2), List.of(10, 11, 12)), actual);
  }

  private static void awaitLatch(CountDownLatch latch) {
    assertTrue(assertDoesNotThrow(() -> latch.await(20, TimeUnit.SECONDS)));
  }

  private static void waitMilliseconds(long milliseconds) {
    assertDoesNotThrow(() -> Thread.sleep(milliseconds));
  }
}
