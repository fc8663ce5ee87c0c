"""The one `ctrl serve` process that the environments and saved policies of this process share."""

import atexit
import io
import os
import subprocess
import threading
import weakref
from collections import deque
from collections.abc import Callable
from typing import cast

from ctrlbench.launcher import start_ctrl, stop_ctrl
from ctrlbench.protocol import Connection, Request

_lock = threading.Lock()
_servers: list[tuple[subprocess.Popen[bytes], Connection]] = []

# A finalizer may run during an exchange, so it only queues the release of its object.
_collected_objects: deque[tuple[Connection, int]] = deque()


def get_connection() -> Connection:
    """Returns the connection to the server, which is started if it is not running."""
    with _lock:
        if _servers and (not _servers[0][1].is_open or _servers[0][0].poll() is not None):
            _stop_server()
        if not _servers:
            process = start_ctrl("serve")
            reader, writer = cast(io.RawIOBase, process.stdout), cast(io.RawIOBase, process.stdin)
            _servers.append((process, Connection(reader, writer)))
        return _servers[0][1]


def track_object(owner: object, connection: Connection, object_id: int) -> Callable[[], object]:
    """Releases the Java object `object_id` after `owner` is collected, or the result is called."""
    while _collected_objects:
        old_connection, old_id = _collected_objects.popleft()
        if old_connection.is_open:
            old_connection.exchange_json(Request.RELEASE, id=old_id)
    return weakref.finalize(owner, _collected_objects.append, (connection, object_id))


@atexit.register
def _stop_server() -> None:
    if _servers:
        process, connection = _servers.pop()
        connection.close()
        stop_ctrl(process)


def _detach_server() -> None:
    """A forked child must neither use its parent's pipes nor keep them open."""
    global _lock
    _lock = threading.Lock()
    if _servers:
        _servers.pop()[1].close()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_detach_server)
