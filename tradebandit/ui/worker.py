"""One job in a process of its own: a call of the Python API comes on stdin, and events leave on stdout."""

import json
import os
import signal
import sys
from pkgutil import resolve_name
from typing import Any

from tradebandit.console import progress_listener
from tradebandit.errors import TradebanditError


def main() -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a server in the background ignores it
    # Whatever a bot prints then joins the warnings, and cannot pass for an event.
    events = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)

    def tell(**event: Any) -> None:
        print(json.dumps(event), file=events)

    progress_listener.set(lambda stage, done: tell(stage=stage, done=done))
    job = json.load(sys.stdin)
    try:
        function = resolve_name(job["call"])
        tell(stage="Reading", done=0)
        result = function(*job["arguments"], **job["keywords"])
    except (TradebanditError, OSError) as error:
        tell(error=str(error), setting=getattr(error, "setting", None))
    except KeyboardInterrupt:
        return
    else:
        if isinstance(result, dict) and (errors := result.get("errors")):
            tell(error="\n".join(f"{name}: {error}" for name, error in errors.items()))
        else:
            tell(succeeded=True, run=result.run_dir.name if hasattr(result, "run_dir") else None)


if __name__ == "__main__":
    main()
