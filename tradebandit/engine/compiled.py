"""How the few hot steps are compiled.

numba's cache misses an edit to a callee in another file. So a `kernel` calls only kernels in its own file,
and a `folder_kernel`, which is cached under a hash of its whole folder, calls any `step` in that folder.
`fastmath` stays off, because it would make a lane's bits depend on its place in the batch.
"""

import gc
import inspect
import multiprocessing
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zlib import crc32

import numba
from numba.core import caching, codegen, compiler, event
from numba.extending import register_jitable

from tradebandit.console import log

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function, **options: Any) -> Function:
    """Compile `function` on first use, and keep the result on disk where any folder is writable."""
    jit: Any = numba.njit
    compiled = jit(nogil=True, **{"pipeline_class": _KernelCompiler, **_OPTIONS, **options})(function)
    try:
        compiled._cache = _MendingCache(function)
    except RuntimeError:
        log.debug("No folder is writable, so %s is compiled on every run.", function.__name__)
    return compiled


def folder_kernel(function: Function) -> Function:
    """A kernel that is made of steps. Like them, it allocates nothing."""
    function.__qualname__ += f"_{_folder_hash(Path(inspect.getfile(function)).parent):x}"
    return kernel(function, _nrt=False, pipeline_class=_FolderCompiler)


def step(function: Function) -> Function:
    """Plain Python that a `folder_kernel` may call. It allocates nothing, so it counts no references."""
    return register_jitable(_nrt=False, pipeline_class=_StepCompiler, **_OPTIONS)(function)


@cache
def _folder_hash(folder: Path) -> int:
    return crc32(b"".join(file.read_bytes() for file in sorted(folder.glob("*.py"))))


class _StepLibrary(codegen.JITCodeLibrary):
    """A step runs only as part of a kernel, so by itself it is neither optimised nor assembled."""

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()  # what its callers link in
        for shared, own in zip(self._shared_module.functions, self._final_module.functions, strict=True):
            if not own.is_declaration:
                shared.linkage, own.linkage = "linkonce_odr", "available_externally"


class _FolderLibrary(codegen.JITCodeLibrary):
    """A kernel's steps are private to it, so a call passes only the parts of a panel that are read."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        super()._optimize_final_module()


class _KernelCompiler(compiler.Compiler):
    def compile_extra(self, function: Any) -> Any:
        """Compiling makes many objects and little garbage, so it is not searched for meanwhile."""
        collects = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if collects:
                gc.enable()


class _StepCompiler(_KernelCompiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        super().__init__(typing, target, _StepLibrary(target.codegen(), "step"), *others)


class _FolderCompiler(_KernelCompiler):
    def __init__(self, typing: Any, target: Any, library: Any, *others: Any) -> None:
        library = _FolderLibrary(target.codegen(), "kernel")
        library.enable_object_caching()
        super().__init__(typing, target, library, *others)


class _MendingCache(caching.FunctionCache):
    """Compiles again where a power cut has left a file empty or torn."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:
            self.flush()
            return None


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
