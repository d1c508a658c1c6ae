"""Put bars on one rising, naive clock, and tell their size."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

HOUR = np.timedelta64(3600 * 10**9, "ns")
DAY = 24 * HOUR
FRIDAY, SATURDAY, SUNDAY = 4, 5, 6
LONG_WEEKEND = pd.Timedelta(days=4)
DAILY = 200
"""More bars a year than this are days or shorter."""


@dataclass(frozen=True)
class Pace:
    name: str
    bars_per_year: float
    intraday: bool = False


def arrange(
    wall: np.ndarray, offset: np.ndarray | None
) -> tuple[np.ndarray | slice, pd.DatetimeIndex, list[str]]:
    """The order that sorts rows, their index, and notes, from the times as written and their UTC offsets."""
    ticks = wall.view("i8") if offset is None else wall.view("i8") - offset.view("i8")
    order = slice(None) if (ticks[1:] >= ticks[:-1]).all() else np.argsort(ticks, kind="stable")
    times, offset = wall[order], None if offset is None else offset[order]
    notes = []
    if not _is_intraday(_steps(ticks[order])):
        days = times.astype("M8[D]").astype("M8[ns]")
        eve = _on_the_eve(times - days, _weekday(days), offset)
        if eve.any():
            notes.append("The bars are stamped on the eve of their trading day, and were moved to that day.")
        times = days + eve * DAY
        by_day = np.argsort(times, kind="stable")
        order, times = np.arange(len(times))[order][by_day], times[by_day]
    elif offset is not None and np.ptp(offset.view("i8")):
        # A market that is open while clocks go back would have one hour twice.
        repeats = (np.diff(times) <= 0 * HOUR) & (offset[1:] != offset[:-1])
        for row in np.flatnonzero(repeats | (np.abs(offset[1:] - offset[0]) > 2 * HOUR))[:1] + 1:
            times = np.append(times[:row], times[row:] + offset[row - 1] - offset[row:])
            hours = offset[row - 1] / HOUR
            notes.append(f"From {pd.Timestamp(times[row]).date()} on, times stay at UTC{hours:+g}.")
    return order, pd.DatetimeIndex(times, name="date", copy=False), notes


def utc_offsets(
    wall: np.ndarray, offset: np.ndarray | None, order: np.ndarray | slice, index: pd.Index
) -> pd.Series | None:
    """How far the clock of `index` is ahead of UTC, from each moment (in UTC) at which that changes."""
    if offset is None:
        return None
    moments = (wall - offset)[order]
    ahead = index.to_numpy() - moments if is_intraday(index) else offset[order]
    changes = np.append(True, ahead[1:] != ahead[:-1])
    return pd.Series(ahead[changes], moments[changes])


def pace_of(index: pd.DatetimeIndex) -> Pace:
    times = index.to_numpy()
    steps = _steps(times)
    dates = times.view("i8") // DAY.astype("i8")
    firsts = np.flatnonzero(np.append(True, dates[1:] != dates[:-1]))
    weekdays = _weekday(dates[firsts])
    # Currencies open on Sunday night and some exchanges trade on Sundays, but none of them on Saturday too.
    at_weekends = min((weekdays == SATURDAY).mean(), (weekdays == SUNDAY).mean()) > 0.05
    if _is_intraday(steps):
        step = np.median(steps[steps < 20 * HOUR])
        counts = np.diff(firsts, append=len(times))
        per_day = float(np.median(counts[1:-1]) if len(counts) > 2 else counts.max())
        if steps.max() == step and (len(counts) > 1 or index[0] == index[0].normalize()):
            per_day, at_weekends = DAY / step, True  # It was never seen to close.
        return Pace(_spell(step), round(per_day) * (365.0 if at_weekends else 252.0), intraday=True)
    days = np.median(steps) / DAY if len(steps) else 1
    if 2 <= days < 5 and len(steps) >= 10:
        return Pace(f"{days:.0f} days", float(round(365.25 / (steps.mean() / DAY))))
    if days < 5:
        return Pace("1 day", 365.0 if at_weekends else 252.0)
    if days < 10:
        return Pace("1 week", 52.0)
    if 25 < days < 35:
        return Pace("1 month", 12.0)
    return Pace(f"{days:.0f} days", float(round(365.25 / days) or 365.25 / days))


def is_intraday(times: pd.Index | np.ndarray) -> bool:
    return _is_intraday(_steps(np.asarray(times)))


def is_overdue(newest: pd.Timestamp, bars_per_year: float, today: pd.Timestamp) -> bool:
    """Whether a file should have a bar after its `newest` by now. It has no calendar, so it gets leeway."""
    bar = pd.Timedelta(days=1 if bars_per_year > DAILY else 2 * 366 / bars_per_year)
    return today.normalize() - newest.normalize() >= bar + LONG_WEEKEND


def _steps(times: np.ndarray) -> np.ndarray:
    """The time between bars, for enough of the first ones to tell their size."""
    return np.diff(times[:200_000].view("M8[ns]"))


def _is_intraday(steps: np.ndarray) -> bool:
    steps = steps[steps > 0 * HOUR]
    return bool(len(steps) and (steps < 19 * HOUR).mean() > 0.3)


def _on_the_eve(clock: np.ndarray, weekday: np.ndarray, offset: np.ndarray | None) -> np.ndarray:
    """Seen from further west, a day begins on the date before, and weeks run from Sunday to Thursday."""
    late = clock >= 21 * HOUR
    if offset is not None:
        # The zone in which a stamp is midnight. Markets that do trade on Sundays lie from UTC+2 on.
        zone = (DAY - clock + offset) / HOUR
        exists = np.where(offset < 2 * HOUR, zone <= 13, np.isin(zone, [*range(3, 12), 5.5, 9.5]))
        late |= exists & (clock > 0 * HOUR)
    return late & (SUNDAY in weekday[late] and FRIDAY not in weekday[late])


def _weekday(days: np.ndarray) -> np.ndarray:
    return (days.astype("M8[D]").view("i8") + 3) % 7


def _spell(step: np.timedelta64) -> str:
    seconds = step / np.timedelta64(1, "s")
    units = ((3600, "hour"), (60, "minute"))
    size, unit = next(((size, unit) for size, unit in units if seconds % size == 0), (1, "second"))
    return f"{seconds / size:g} {unit}{'' if seconds == size else 's'}"
