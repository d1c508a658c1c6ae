"""`tradebandit data`, and the flags that settle an ambiguous file."""

import sys
from typing import TYPE_CHECKING, Any

import click

from tradebandit.cli.flags import flags
from tradebandit.cli.output import json_option, offline_option, print_json
from tradebandit.console import log
from tradebandit.errors import TradebanditError
from tradebandit.settings.reading import ReadOptions

if TYPE_CHECKING:
    from tradebandit.data import Prices

read_options = flags(ReadOptions.declared())


@click.group()
def command() -> None:
    """Fetch, list and inspect prices."""


@command.command()
@click.argument("symbols", nargs=-1, required=True)
@click.option("--force", is_flag=True, help="Download again, and replace the cache even if it disagrees.")
@read_options
@offline_option
@json_option
def fetch(symbols: tuple[str, ...], force: bool, offline: bool, as_json: bool, **reading: Any) -> None:
    """Bring the cached prices of Yahoo SYMBOLS up to date."""
    from tradebandit.data import load_many

    fetched, errors = [], {}
    for result in load_many(symbols, ReadOptions(**reading), offline=offline, force=force):
        if isinstance(result, TradebanditError):
            errors[result.name] = str(result)
            continue
        fetched.append(_describe(result))
        if result.stale:
            errors[result.name] = result.stale
        for note in result.notes:
            if note != result.stale:
                log.warning("%s: %s", result.name, note)
        if not as_json:
            click.echo(_line(fetched[-1]))
    if as_json:
        print_json({"symbols": fetched, "errors": errors})
    if errors:
        raise TradebanditError("\n".join(errors.values()))


@command.command("list")
@json_option
def list_cached(as_json: bool) -> None:
    """List the cached symbols."""
    from tradebandit.data import cache

    cached = cache.contents()
    if as_json:
        print_json({"symbols": cached})
        return
    for about in cached:
        click.echo(f"{about['name']}: {about['error']}" if "error" in about else _line(about))
    if not cached:
        click.echo("Nothing is cached. Try: tradebandit data fetch NVDA")


@command.command()
@click.argument("source")
@click.option("--csv", "as_csv", is_flag=True, help="Print the bars as the engine sees them.")
@read_options
@offline_option
@json_option
def show(source: str, as_csv: bool, offline: bool, as_json: bool, **reading: Any) -> None:
    """Say how SOURCE is read: a Yahoo symbol, a file, a folder, sample:nasdaq or sample:sp500."""
    from tradebandit.data import load, load_many

    if as_csv and as_json:
        raise TradebanditError("--csv and --json are different outputs. Choose one.")
    options = ReadOptions(**reading)
    results = (
        [load(source, options, offline=offline)]
        if as_csv
        else list(load_many([source], options, offline=offline))
    )
    loaded = [one for one in results if not isinstance(one, TradebanditError)]
    for prices in loaded:
        for note in prices.notes:
            log.warning("%s", f"{prices.name}: {note}" if results[1:] else note)
        if as_csv:
            prices.bars.to_csv(sys.stdout, lineterminator="\n")
        elif not as_json:
            _print_reading(prices)
    if as_json and loaded:
        print_json({"symbols": list(map(_describe, loaded))} if results[1:] else _describe(loaded[0]))
    if errors := [str(one) for one in results if isinstance(one, TradebanditError)]:
        raise TradebanditError("\n".join(errors))


def _print_reading(prices: "Prices") -> None:
    about = _describe(prices)
    click.echo(_line(about))
    about["columns"] = ", ".join(f"{role} = {name}" for role, name in about.get("columns", {}).items())
    about["extra"] = ", ".join(prices.extra.columns)
    about |= {mark: repr(about[mark]) for mark in ("separator", "decimal") if about.get(mark)}
    for key in (*prices.reading, "bars_per_year", "currency", "exchange", "timezone"):
        if value := about[key]:
            click.echo(
                f"  {key.replace('_', ' '):<14} {f'{value:,.0f}' if isinstance(value, float) else value}"
            )


def _describe(prices: "Prices") -> dict[str, Any]:
    from tradebandit.data import fingerprint

    index = prices.bars.index
    facts = ("name", "source", "kind", "bars_per_year", "closes_only", "currency", "exchange", "timezone")
    return {
        **{fact: getattr(prices, fact) for fact in (*facts, "stale", "notes")},
        "bars": len(index),
        "first": index[0],
        "last": index[-1],
        **prices.reading,
        "fingerprint": fingerprint(prices),
    }


def _line(about: dict[str, Any]) -> str:
    from tradebandit.formats import stamp

    span = f"{about['bars']:,} bars, {stamp(about['first'])} to {stamp(about['last'])}"
    return f"{about['name']}: {span}{' (stale)' if about['stale'] else ''}"
