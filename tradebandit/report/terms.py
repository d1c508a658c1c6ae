"""The terms that an account traded on, in words. A saved run may predate some of the `settings`."""

from pathlib import PurePath
from typing import Any

from tradebandit.report.figures import spacing

OPTIMISTIC = "fills at the signal's own close (optimistic)"


def terms(settings: dict[str, Any]) -> list[str]:
    """For a heading: the fee and the interest always, and the rest where it is set.

    >>> terms({"fee_bps": 5.0, "commission": 1.0, "interest": 0.0, "whole_shares": True})
    ['fee 1 + 5 bps', 'whole shares', 'no interest']
    """
    said = [f"fee {charge}" if (charge := fee(settings)) else "no fee"]
    if slippage := settings.get("slippage_bps"):
        said.append(f"slippage {slippage:g} bps")
    if settings.get("whole_shares"):
        said.append("whole shares")
    if settings.get("short"):
        said.append("shorts allowed")
    if (leverage := settings.get("leverage", 1)) > 1:
        said.append(f"leverage up to {leverage:g}")
    said.append(f"interest {rate}" if (rate := interest(settings)) else "no interest")
    if paid := deposits(settings):
        said.append(paid)
    if settings.get("fill") == "close":
        said.append(OPTIMISTIC)
    return said


def fee(settings: dict[str, Any]) -> str:
    """
    >>> fee({"fee_bps": 0, "per_share": 0.005, "min_fee": 1})
    '0.005 a share (at least 1)'
    """
    units = {"commission": "", "per_share": " a share", "fee_bps": " bps"}
    parts = " + ".join(f"{settings[key]:,g}{unit}" for key, unit in units.items() if settings.get(key))
    if least := settings.get("min_fee"):
        return f"{parts} (at least {least:,g})" if parts else f"{least:,g}"
    return parts


def interest(settings: dict[str, Any]) -> str:
    rate = settings["interest"]
    if isinstance(rate, str):
        return f"from {PurePath(rate).name}"
    return f"{rate:g}% a year" if rate else ""


def deposits(settings: dict[str, Any]) -> str:
    if not (amount := settings.get("deposit")):
        return ""
    money = f"{abs(amount):,.2f}".removesuffix(".00")
    return f"{money} {'paid in' if amount > 0 else 'taken out'} every {spacing(settings['deposit_every'])}"
