"""The forms that the dashboard has, and what each field offers to pick from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from tradebandit.bots.choosing import BUILT_IN
from tradebandit.data import cache
from tradebandit.data.finding import SAMPLES
from tradebandit.errors import TradebanditError
from tradebandit.jobs.settings import backtest, choose, paper, supervise, sweep
from tradebandit.plugins import describe
from tradebandit.settings import Setting, kinds
from tradebandit.settings.strategy import read_strategy
from tradebandit.supervisor.features import DEFAULT_FEATURES, FEATURES
from tradebandit.trading.agents import AGENTS
from tradebandit.trading.settings import PERIOD, PLAN, SOURCES, TRADING
from tradebandit.ui import files
from tradebandit.ui.forms import Filled, Form

LEFT_OUT = ("strategy", "save", "scheduler", "notify")
"""A strategy file fills the form instead, and only a saved run can be shown. The rest reach other hosts."""


def _form(
    key: str, title: str, action: str, command: str, leading: list[Setting], rest: Mapping[str, Setting]
) -> Form:
    fields = {one.name: one for one in (*leading, *rest.values()) if one.name not in LEFT_OUT}
    return Form(key, title, action, command, fields, tuple(one.name for one in leading))


_RECORDS = replace(SOURCES, help="Files with a column of returns or equity a strategy, or saved backtests.")
_ACCOUNT = Setting("name", None, kinds.NAME, "What to call the account.", PLAN)
_NETWORK = Setting("name", None, kinds.NAME, "The network whose verdicts to review.", PERIOD)
_SOURCE = Setting("sources", None, kinds.SOURCE, "The prices that the robot trades.", supervise.ROBOT)
_SWEEP_FIRST = ("bots", "params", "where", "rank_by", "start", "walk_forward")
_SWEEP = {name: sweep.SETTINGS[name] for name in (*_SWEEP_FIRST, *sweep.SETTINGS)}
# With --fill, so that a backtest at the close is refused, and not quietly traded at the open.
_PAPER = {name: one for name, one in paper.SETTINGS.items() if name != "as_of"} | {"fill": TRADING["fill"]}
NEW = [
    _form("backtest", "Backtest", "Run the backtest", "backtest", [SOURCES], backtest.SETTINGS),
    _form("sweep", "Sweep", "Run the sweep", "sweep", [SOURCES], _SWEEP),
    _form("choose", "Choose", "Choose among them", "choose", [_RECORDS], choose.SETTINGS),
    _form("paper", "Paper account", "Open the account", "paper init", [_ACCOUNT, SOURCES], _PAPER),
]
"""Those of the page "New run"."""
TRAIN = _form("train", "Training", "Train", "supervise train", [_SOURCE], supervise.SETTINGS)
REVIEW = _form("review", "Review", "Review", "supervise stats", [_NETWORK], supervise.PERIOD)
PREDICT = _form("predict", "Prediction", "Predict now", "supervise run", [], {})
FORMS = {form.key: form for form in (*NEW, TRAIN, REVIEW, PREDICT)}
UNFOLDED = (PLAN, sweep.GRID, PERIOD)
"""The groups of fields that are in sight from the start."""


@dataclass(frozen=True)
class Pick:
    value: str
    about: str = ""
    own: bool = False
    """Whether it is a file of the workspace."""
    label: str = ""


def picks() -> dict[str, list[Pick]]:
    """By field."""
    data = [Pick(name, own=True) for name in files.data_files()]
    symbols = [Pick(symbol, "Cached from Yahoo") for symbol in cache.symbols()[: files.MOST_OFFERED]]
    sources = [*(Pick(name, about) for name, about in SAMPLES.items()), *symbols, *data]
    bots = [Pick(name, own=True) for name in files.bot_files()]
    bots += [Pick(name, describe(bot.function)) for name, bot in BUILT_IN.items()]
    unused = [name for name in FEATURES if not any(one.startswith(name) for one in DEFAULT_FEATURES)]
    return {
        "sources": sources,
        "benchmark": sources,
        "trades": data,
        "bots": [*bots, Pick("portfolios", "A varied set of the portfolios")],
        "bot": [one for one in bots if one.own or not BUILT_IN[one.value].is_portfolio],
        "agent": [Pick(name, about) for name, about in AGENTS.items()],
        "spacing": [Pick(step) for step in ("1", "7", "18", "week-end", "month-end", "quarter-end")],
        "features": [Pick(name) for name in (*DEFAULT_FEATURES, *unused)],
    }


def presets(form: Form) -> dict[str, Filled]:
    """The strategy files that suit `form`, each as it fills it."""
    found = {}
    for name, path in files.code_files(".toml").items():
        try:
            written = read_strategy(path, {**form.settings, **dict.fromkeys(LEFT_OUT)})
            filled = form.filled(written)
            for key, value in filled.given.items():
                if not form.settings[key].kind.files:  # a wrong path is shown beside its field
                    form.settings[key].check(value)
        except TradebanditError:
            continue  # it is another job's, or no strategy at all
        found[name if Path(name).stem in found else Path(name).stem] = filled
    return found
