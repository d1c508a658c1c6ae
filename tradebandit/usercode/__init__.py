"""Users' own Python code."""

from tradebandit.usercode.running import MODULE_NAME, blame, load_file

__all__ = ["MODULE_NAME", "blame", "load_file"]
