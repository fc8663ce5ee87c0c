"""The binary protocol of `docs/python.md`: the client sends a request and reads a response."""

import enum
import io
import json
import struct
import threading
from typing import Any

import numpy as np
import numpy.typing as npt

from ctrlbench.errors import BudgetExhaustedError, CtrlBenchError

type FloatArray = npt.NDArray[np.float64]

MARKER = b"\xffCTRLB\x01\n"
_HEADER = struct.Struct("<8sii")


class Request(enum.IntEnum):
    CREATE_ENVIRONMENT = 0
    RESET = 1
    STEP = 2
    GET_COUNTS = 3
    RELEASE = 4
    LOAD_POLICY = 5
    APPLY_POLICY = 6
    START_TRIAL = 7
    GET_MODEL = 8
    EVALUATE_MODEL = 9
    SUBMIT_POLICY = 10
    RETURN_ACTIONS = 11
    END_TRIAL = 12


class Response(enum.IntEnum):
    OK = 0
    COMPUTE_ACTIONS = 1
    BAD_INPUT = 2
    BUDGET_EXHAUSTED = 3
    INTERNAL_ERROR = 4


_ERROR_TYPES: dict[int, type[Exception]] = {
    Response.BAD_INPUT: ValueError,
    Response.BUDGET_EXHAUSTED: BudgetExhaustedError,
    Response.INTERNAL_ERROR: CtrlBenchError,
}


class Connection:
    """A pair of pipes to the Java side. Threads may share it."""

    def __init__(self, reader: io.RawIOBase, writer: io.RawIOBase) -> None:
        self._reader = io.BufferedReader(reader, 1 << 16)
        self._writer = writer
        self._lock = threading.Lock()
        self._has_unread_response = False
        self.is_open = True

    def exchange_frames(self, request: Request, payload: bytes) -> tuple[int, bytes]:
        """Returns the code and the payload of the response, or raises the error that it holds."""
        with self._lock:
            if not self.is_open:
                raise CtrlBenchError("The connection to ctrl is closed.")
            try:
                if self._has_unread_response:
                    self._read_frame()
                # An exception within a frame leaves the connection closed.
                self.is_open = False
                frame = _HEADER.pack(MARKER, request, len(payload)) + payload
                while frame:
                    frame = frame[self._writer.write(frame) :]
                self._has_unread_response = self.is_open = True
                code, response = self._read_frame()
            except (BrokenPipeError, EOFError):
                self.is_open = False
                raise CtrlBenchError("ctrl has exited; see its standard error.") from None
        if code > Response.COMPUTE_ACTIONS:
            raise _ERROR_TYPES[code](response.decode())
        return code, response

    def exchange_json(self, request: Request, **arguments: object) -> Any:
        """Sends `arguments` as a JSON object, and parses the response as JSON."""
        payload = json.dumps(arguments, allow_nan=False).encode()
        return json.loads(self.exchange_frames(request, payload)[1])

    def close(self) -> None:
        """Closes both pipes. It takes no lock, so that it is safe in a forked child."""
        self.is_open = False
        self._writer.close()
        self._reader.raw.close()

    def _read_frame(self) -> tuple[int, bytes]:
        header = self._read_bytes(_HEADER.size)
        self.is_open = False
        # The JVM may print to its standard output before the first frame.
        while not header.startswith(MARKER):
            header = header[1:] + self._read_bytes(1)
        _, code, length = _HEADER.unpack(header)
        payload = self._read_bytes(length)
        self._has_unread_response = False
        self.is_open = True
        return code, payload

    def _read_bytes(self, length: int) -> bytes:
        content = self._reader.read(length)
        if len(content) < length:
            raise EOFError
        return content


def convert_array(name: str, value: npt.ArrayLike, shape: tuple[int, ...]) -> FloatArray:
    """Converts `value` to doubles of `shape`, whose last axis may be omitted if its length is 1."""
    array = np.asarray(value, dtype="<f8")
    if array.shape != shape and (*array.shape, 1) != shape:
        raise ValueError(f"{name} has shape {array.shape}, but {shape} was expected.")
    return array


def read_matrix(payload: bytes, column_count: int) -> FloatArray:
    """Returns a writable copy of the doubles in `payload`, in rows of `column_count`."""
    return np.frombuffer(payload, "<f8").reshape(-1, column_count).copy()
