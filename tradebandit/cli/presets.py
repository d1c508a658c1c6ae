"""`tradebandit presets`"""

from pathlib import Path

import click


@click.command("presets")
@click.argument("folder", default="strategies", type=click.Path(path_type=Path))
def command(folder: Path) -> None:
    """Copy the presets and example bots to FOLDER, to edit them.

    The default folder is strategies. A file that is already there is kept.
    """
    from tradebandit.presets import copy_presets

    for path, copied in copy_presets(folder).items():
        click.echo(f"{'Wrote' if copied else 'Kept'} {path}")
