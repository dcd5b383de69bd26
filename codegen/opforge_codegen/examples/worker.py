"""A process in which compiled ops run, so that a crash or a hang costs only one call."""

from __future__ import annotations

import contextlib
import io
import multiprocessing
import pickle
import resource
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, ParamSpec, TypeVar

from opforge_codegen.diagnostics import UsageError
from opforge_codegen.model import Op, OpSet

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Died(Exception):
    """The rest of a sentence about the call, such as "crashed (Segmentation fault)"."""

    def __init__(self, message: str, *, hung: bool = False) -> None:
        super().__init__(message)
        self.hung = hung


class Worker:
    """Starts when it is first needed, and again after it has died or been stopped.

    It is a fork, so it has the model and whatever was imported. `setup` runs in it first.
    """

    def __init__(
        self, op_set: OpSet, timeout: float, setup: Callable[[], object] = lambda: None
    ) -> None:
        self._op_set = op_set
        self._timeout = timeout
        self._setup = setup
        self._running: tuple[BaseProcess, Connection] | None = None

    def __enter__(self) -> Worker:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def run(
        self,
        function: Callable[_Arguments, _Result],
        *args: _Arguments.args,
        **kwargs: _Arguments.kwargs,
    ) -> _Result:
        """Calls a function of a module there. Raises Died."""
        message = io.BytesIO()
        _Pickler(message).dump((function, args, kwargs))
        if self._running is None:
            self._start()
            self._receive(None)
        result: _Result = self._receive(self._timeout, message.getvalue())
        return result

    def stop(self) -> None:
        if self._running:
            process, connection = self._running
            self._running = None
            process.kill()
            process.join()
            connection.close()

    def _start(self) -> None:
        ours, theirs = multiprocessing.Pipe()
        process = multiprocessing.get_context("fork").Process(
            target=self._serve, args=(theirs, ours)
        )
        process.start()
        theirs.close()
        self._running = process, ours

    def _receive(self, timeout: float | None, request: bytes = b"") -> Any:
        assert self._running
        process, connection = self._running
        try:
            if request:
                connection.send_bytes(request)
            if not connection.poll(timeout):
                self.stop()
                raise Died(f"did not finish in {timeout:g} seconds", hung=True)
            result, error = connection.recv()
        except (EOFError, ConnectionError):
            process.join(self._timeout)
            code = process.exitcode or 0
            self.stop()
            how = (
                f"crashed ({signal.strsignal(-code)})" if code < 0 else f"exited with status {code}"
            )
            raise Died(how) from None
        if error:
            raise error
        return result

    def _serve(self, connection: Connection, other_end: Connection) -> None:
        other_end.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Looking for the smallest call that crashes would leave many core files.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        job: Any = (self._setup, (), {})
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                connection.send(_attempt(*job))
                job = _Unpickler(connection.recv_bytes(), self._op_set).load()


def _attempt(
    function: Callable[..., object], args: Any, kwargs: Any
) -> tuple[object, Exception | None]:
    try:
        return function(*args, **kwargs), None
    except UsageError as error:
        return None, error
    except Exception:
        return None, RuntimeError(traceback.format_exc())
    finally:
        sys.stdout.flush()


class _Pickler(pickle.Pickler):
    """An op is sent by its name, since it holds much of the model."""

    def persistent_id(self, obj: object) -> tuple[str, int] | None:
        return (obj.name, obj.since) if isinstance(obj, Op) else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, op_set: OpSet) -> None:
        super().__init__(io.BytesIO(data))
        self._op_set = op_set

    def persistent_load(self, pid: tuple[str, int]) -> Op | None:
        op = self._op_set.find_op(pid[0])
        return op and op.at(pid[1])
