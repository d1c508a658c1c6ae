"""What a policy has learnt."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tradebandit.engine import Policy


def learnt(policy: Policy, prefix: str = "") -> dict[str, NDArray[Any]]:
    """Its own arrays without a leading underscore, and those of the policies in it, by path."""
    arrays = {}
    for name, value in vars(policy).items():
        if name[0] == "_":
            continue
        if isinstance(value, np.ndarray):
            arrays[prefix + name] = value
        elif isinstance(value, Policy):
            arrays |= learnt(value, f"{prefix}{name}.")
        elif isinstance(value, list | tuple):
            for index, item in enumerate(value):
                if isinstance(item, Policy):
                    arrays |= learnt(item, f"{prefix}{name}.{index}.")
    return arrays


def restore(policy: Policy, arrays: dict[str, np.ndarray]) -> None:
    """Give a policy that has just been started what one like it had learnt."""
    blank = learnt(policy)
    for path, saved in arrays.items():
        array = blank.get(path, np.empty(0))
        if array.size and array.flags.writeable and (array.shape, array.dtype) == (saved.shape, saved.dtype):
            array[...] = saved  # in place, since the policy may keep views of it
            continue
        *way, name = path.split(".")
        owner: Any = policy
        for step in way:
            owner = owner[int(step)] if step.isdigit() else getattr(owner, step)
        setattr(owner, name, saved.copy())
