"""One declaration of each setting, from which come its check, flag, keyword, reference and form field.

`--help` reads the declarations, so nothing here or in them imports NumPy or pandas until a value is checked.
"""

from tradebandit.settings import kinds
from tradebandit.settings.declaration import Declared, Setting, command_line, refuse_unknown, setting, takes
from tradebandit.settings.kinds import Kind, flag, several

__all__ = [
    "Declared",
    "Kind",
    "Setting",
    "command_line",
    "flag",
    "kinds",
    "refuse_unknown",
    "setting",
    "several",
    "takes",
]
