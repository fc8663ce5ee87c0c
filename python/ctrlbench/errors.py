"""The exceptions of the client. Bad input raises `ValueError` with the product's message."""


class CtrlBenchError(RuntimeError):
    """The Java process could not be started, exited, or failed internally."""


class BudgetExhaustedError(RuntimeError):
    """The remaining budget does not cover the requested reset or step, which was not run."""
