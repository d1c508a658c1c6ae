"""The options that settle an ambiguous file."""

from tradebandit.settings.reading import DATE_ORDERS, ReadOptions

__all__ = ["DATE_ORDERS", "DEFAULTS", "ReadOptions"]

DEFAULTS = ReadOptions()
