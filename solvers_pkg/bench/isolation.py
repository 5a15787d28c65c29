"""Calling a function in a worker process, which may crash, hang or exit.

The worker is a loky process. It is kept for later calls, since a new one takes seconds
to import the libraries and load the kernels.
"""

import atexit
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from time import monotonic
from typing import Any

import cloudpickle
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.utils import kill_process_tree

#: Sends a message to the caller, and returns the caller's reply.
Ask = Callable[[Any], Any]
# How often to look whether the worker lives: its children may hold its pipe open.
_POLL_SECONDS = 0.25


class WorkerLost(Exception):
    """The worker crashed, exited or hung; the message says which."""


class Worker:
    """A process with the given environment variables, for one call at a time."""

    def __init__(self, variables: dict[str, str]) -> None:
        self._pipe, far_end = multiprocessing.Pipe()
        lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)
        self._process = get_context("loky").Process(
            target=_serve, args=(far_end, lifeline), env=variables, daemon=True
        )
        # A daemon, such as a Dask worker, may start no process that could outlive it.
        # The lifeline sees to it that this one cannot.
        current = multiprocessing.current_process()
        was_daemon, current.daemon = current.daemon, False
        try:
            self._process.start()
        finally:
            current.daemon = was_daemon
        far_end.close()
        lifeline.close()

    @property
    def alive(self) -> bool:
        return self._process.is_alive()

    def call(
        self, function: Callable[[Ask], None], reply: Ask, patience: Callable[[], float]
    ) -> None:
        """Run `function(ask)` in the worker, where `ask(message)` is `reply(message)` here.

        The worker is killed if it says nothing for `patience()` seconds, and whenever
        this call raises.
        """
        call = cloudpickle.dumps(function)
        try:
            self._pipe.send_bytes(call)
            del call  # it may hold all the data
            while (message := self._receive(patience())) is not None:
                self._pipe.send(reply(message))
        except (EOFError, ConnectionError):
            self._process.join(_POLL_SECONDS)
            code = self._process.exitcode
            self.close()
            raise WorkerLost(_ending(code)) from None
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        if self.alive:
            kill_process_tree(self._process)

    def _receive(self, patience: float) -> Any:
        # Counted in polls, so that a pause by Ctrl-Z is not taken for a hang.
        waited = 0.0
        while waited < patience:
            began = monotonic()
            if self._pipe.poll(_POLL_SECONDS):
                return self._pipe.recv()
            if not self.alive:
                raise EOFError
            waited += min(monotonic() - began, 2 * _POLL_SECONDS)
        raise WorkerLost(
            f"hung: it was killed after {patience:.0f} s without an answer"
        )


# By whether the worker is shared: whom it serves, and the worker.
_workers: dict[bool, tuple[Hashable, Worker]] = {}


def worker_for(owner: str | None, variables: dict[str, str]) -> Worker:
    """The worker that runs `owner`'s code alone, or for None the shared one.

    An owner's worker ends when another's turn comes, with whatever it left running.
    """
    key, shared = (owner, tuple(variables.items())), owner is None
    for slot in {False, shared} & _workers.keys():
        serves, worker = _workers[slot]
        if serves != key or not worker.alive:
            _workers.pop(slot)[1].close()
    if shared not in _workers:
        _workers[shared] = key, Worker(variables)
    return _workers[shared][1]


@atexit.register
def _close_all() -> None:
    while _workers:
        _workers.popitem()[1][1].close()


def _ending(exit_code: int | None) -> str:
    if exit_code is None:
        return "crashed: it closed its connection"
    if exit_code >= 0:
        return f"exited: its process ended with status {exit_code}"
    hint = ", as when memory runs out" if exit_code == -signal.SIGKILL else ""
    return f"crashed: signal {-exit_code} ({signal.strsignal(-exit_code)}){hint}"


def _serve(pipe: Any, lifeline: Any) -> None:
    # Ctrl-C reaches every process of the terminal, and is the caller's to handle.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    multiprocessing.current_process().daemon = False  # a solver may start processes
    threading.Thread(target=_exit_with_caller, args=(lifeline,), daemon=True).start()
    turn = threading.Lock()

    def ask(message: Any) -> Any:
        with turn:
            pipe.send(message)
            return pipe.recv()

    with suppress(EOFError, ConnectionError):
        while True:
            pickle.loads(pipe.recv_bytes())(ask)
            sys.stdout.flush()
            pipe.send(None)


def _exit_with_caller(lifeline: Any) -> None:
    lifeline.poll(None)
    os._exit(1)
