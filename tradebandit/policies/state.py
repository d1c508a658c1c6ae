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
