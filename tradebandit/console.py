"""Warnings and progress, always on stderr, so that stdout holds only results."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger("tradebandit")
progress_listener: ContextVar[Callable[[str, float], None] | None] = ContextVar("listener", default=None)
"""Where one is set, it is told each stage's label and the share of it that is done, in place of a bar."""


@contextmanager
def progress(label: str, total: float) -> Iterator[Callable[[float], None]]:
    """Show a bar with the time left on a terminal. Call what is yielded with each amount of work done."""
    if listener := progress_listener.get():
        so_far = 0.0

        def advance(done: float) -> None:
            nonlocal so_far
            so_far += done
            listener(label, so_far / total if total else 0.0)

        advance(0)
        yield advance
    elif sys.stderr.isatty():
        from rich.console import Console
        from rich.markup import escape
        from rich.progress import Progress

        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(escape(label), total=total)
            yield lambda done: bar.advance(task, done)
    else:
        yield lambda done: None
