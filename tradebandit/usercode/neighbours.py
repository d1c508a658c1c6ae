"""Let a user's file import those beside it."""

import sys
from pathlib import Path
from types import ModuleType


class Neighbours:
    """The modules beside one file. Only its own code sees them: another folder may have the same names."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.modules: dict[str, ModuleType] = {}
        self._depth = 0

    def __enter__(self) -> None:
        self._depth += 1
        if self._depth == 1:
            sys.path.insert(0, str(self.folder))
            self._hidden = {name: sys.modules.pop(name) for name in self.modules if name in sys.modules}
            self._count = len(sys.modules)
            sys.modules.update(self.modules)

    def __exit__(self, *error: object) -> None:
        self._depth -= 1
        if self._depth == 0:
            sys.path.remove(str(self.folder))
            for name in self.modules:
                sys.modules.pop(name, None)
            if len(sys.modules) > self._count:
                new = list(sys.modules)[self._count :]  # a dict keeps its order
                tops = {*new, *self.modules}
                beside = [name for name in new if name.partition(".")[0] in tops and self._holds(name)]
                self.modules |= {name: sys.modules.pop(name) for name in beside}
            sys.modules.update(self._hidden)

    def _holds(self, name: str) -> bool:
        top = self.folder / name.partition(".")[0]
        file = Path(getattr(sys.modules[name], "__file__", None) or top)
        return file == top.with_suffix(".py") or (file.is_relative_to(top) and file.exists())

    @property
    def files(self) -> list[str]:
        return [file for module in self.modules.values() if (file := getattr(module, "__file__", None))]


NEIGHBOURS: dict[str, Neighbours] = {}
"""By the name of each file that was loaded, and of each that it imported."""
