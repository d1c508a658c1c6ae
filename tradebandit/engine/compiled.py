"""How the few hot steps are compiled.

A kernel may call only kernels in its own file: numba's cache misses an edit to a callee elsewhere.
`fastmath` stays off, because it would make a lane's bits depend on its place in the batch.
"""

import multiprocessing
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar

import numba
from numba.core import event

from tradebandit.console import log

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile `function` on first use, and keep the result on disk where any folder is writable."""
    jit: Any = partial(numba.njit, nogil=True, error_model="numpy")
    try:
        return jit(cache=True)(function)
    except RuntimeError:
        return jit()(function)


@cache
def _announce() -> None:
    if multiprocessing.parent_process() is None:
        log.warning("Compiling this command's part of the engine. That happens only once on a machine.")


class _CompileNotice(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("tradebandit."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
