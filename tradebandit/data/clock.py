"""The one place that reads the time."""

import pandas as pd


def now() -> pd.Timestamp:
    """This moment, in UTC."""
    return pd.Timestamp.now("UTC")
