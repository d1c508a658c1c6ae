"""Run tasks on a Dask cluster. A task is a function of what all share, and results come in any order."""

from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any

from tradebandit.engine.workers import Done, Shared
from tradebandit.errors import TradebanditError, import_extra

PATIENCE = 15
"""Seconds to wait for a scheduler, and for a worker while it has none."""
RESUME = "The finished cells are kept: run the sweep again to resume it."


@cache
def edition() -> str:
    """The version, and a digest of the code: two checkouts can share a version's number."""
    files = sorted(Path(__file__).parents[2].rglob("*.py"), key=Path.as_posix)
    code = "".join(file.read_text("utf-8") for file in files if file.parent.name != "strategies")
    return f"{version('tradebandit')} ({sha256(code.encode()).hexdigest()[:8]})"


def run_on_cluster(
    shared: Shared, tasks: Iterator[Callable[[Shared], Done]], address: str
) -> Generator[Done]:
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise TradebanditError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`."
        ) from error
    with client:
        try:
            yield from _run_on(distributed, client, shared, tasks, address)
        except TradebanditError:
            raise
        except Exception as error:
            raise TradebanditError(
                f"The cluster failed ({type(error).__name__}: {str(error)[:200]}).\n"
                f"Every worker needs this version of tradebandit. {RESUME}"
            ) from error


def _run_on(distributed: Any, client: Any, shared: Any, tasks: Iterator[Any], address: str) -> Generator[Any]:
    def threads(problem: str) -> int:
        if not (count := sum(client.nthreads().values())):
            try:
                client.wait_for_workers(1, timeout=PATIENCE)
            except TimeoutError:
                raise TradebanditError(f"{problem} Start one with `dask worker {address}`.") from None
        return max(count, 1)

    threads("The cluster has no workers.")
    client.run(_require_edition, edition())
    # Submitted and not scattered, so that it outlives the workers that hold it.
    held = client.submit(_unchanged, shared, pure=False)
    running: set[Any] = set()
    while True:
        # A few tasks a thread keep every worker busy, and the scheduler's memory small.
        room = 3 * threads(f"The cluster has lost its last worker. {RESUME}") - len(running)
        more = islice(tasks, max(room, 0))
        running |= {client.submit(_run_checked, task, held, edition(), pure=False) for task in more}
        if not running:
            return
        # Both waits are short, since either would last for ever once the last worker has died.
        with client.as_current(), suppress(TimeoutError):
            finished = distributed.wait(running, timeout=1, return_when="FIRST_COMPLETED").done
            results = client.sync(_gathered, client, list(finished), callback_timeout=PATIENCE)
            running -= finished
            yield from results


async def _gathered(client: Any, futures: list[Any]) -> list[Any]:
    return await client.gather(futures, asynchronous=True)


def _unchanged(shared: Any) -> Any:
    return shared


def _require_edition(wanted: str) -> None:
    if edition() != wanted:
        raise TradebanditError(
            f"A Dask worker has another version of tradebandit, {edition()}, which could give other figures. "
            f"Install this one, {wanted}, on every worker, and start them again."
        )


def _run_checked(task: Callable[[Any], Done], shared: Any, wanted: str) -> Done:
    """A worker may join at any time."""
    _require_edition(wanted)
    return task(shared)
