"""What a user should know about the accounts that a job has made ready."""

from collections.abc import Sequence

import pandas as pd

from tradebandit.schedule import WEEKLY
from tradebandit.trading.interest import LIKE_A_FRACTION
from tradebandit.trading.setup import Setup
from tradebandit.trading.wording import some_names


def setup_notes(setups: Sequence[Setup]) -> list[str]:
    settings, bots = setups[0].settings, setups[0].bots
    prices = [one for setup in setups for one in setup.universe.prices]
    notes = list(dict.fromkeys(note for setup in setups for note in setup.notes))
    currencies = {one.currency and one.currency.upper() for one in prices}
    if len(currencies) > 1 and None in currencies:
        notes.append("Not every source states its currency; they are added up as if they had the same.")
    elif len(currencies) > 1:
        notes.append("Different currencies are added up as if exchange rates never moved.")
    last = max(setup.universe.index[-1] for setup in setups)
    if ended := [one.name for one in setups if last - one.universe.index[-1] > pd.Timedelta(days=7)]:
        notes.append(f"These end before the basket does, and keep their last value: {some_names(ended)}.")
    if settings.fill == "open" and any(one.closes_only and one.bars_per_year <= WEEKLY for one in prices):
        notes.append(
            "With weekly or monthly closes alone, each order waits a whole bar. --fill close trades at the "
            "signal's own close, as papers do."
        )
    if settings.whole_shares and (unknown := [one.name for one in prices if one.quoted_scale is None]):
        notes.append(
            f"Whole shares of {some_names(unknown)} are counted at the file's prices, since it does not tell "
            "those quoted on the day."
        )
    if isinstance(settings.interest, float) and 0 < settings.interest / 100 <= LIKE_A_FRACTION:
        notes.append(
            f"--interest is in percent, so this is {settings.interest:g}% a year. For "
            f"{100 * settings.interest:g}%, write {100 * settings.interest:g}."
        )
    if dropped := [
        bot.name for place, bot in enumerate(bots) if any(one.answers[place].dropped_shorts for one in setups)
    ]:
        notes.append(
            f"The negative targets of {some_names(dropped)} are held as cash. --short would sell short."
        )
    if unchecked := [bot.name for bot in bots if bot.ready_made]:
        notes.append(
            f"Unchecked: {some_names(unchecked)} came ready-made, so a look ahead in it cannot be seen."
        )
    return notes
