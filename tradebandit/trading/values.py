"""The checks of `settings.kinds`, for the jobs that do not declare their own settings yet."""

from typing import Any

from tradebandit.errors import TradebanditError
from tradebandit.settings import kinds
from tradebandit.settings.kinds import last_instant, number, several, whole

__all__ = ["last_instant", "number", "several", "whole"]

Check = Any
switch, text = kinds.SWITCH, kinds.NAME


def moment(name: str, value: Any) -> Any:
    return (kinds.LAST_DATE if name == "end" else kinds.DATE)(name, value)


def refusal(name: str, wanted: str, value: Any) -> TradebanditError:
    return TradebanditError(f"{kinds.flag(name)} must be {wanted}, not {value!r}.", name)
