from pathlib import Path

import numpy as np

from tradebandit.engine import Floats


def read_costs(path: Path) -> Floats:
    return np.loadtxt(path, delimiter=",")
