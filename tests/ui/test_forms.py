import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tradebandit as tb
from tests.generated import random_bars
from tradebandit.ui import offered
from tradebandit.ui.forms import Filled
from tradebandit.ui.offered import FORMS

BACKTEST = FORMS["backtest"]


@pytest.fixture(autouse=True)
def files(home, tmp_path, monkeypatch):
    monkeypatch.chdir(home)
    for name in (
        "mine.py",
        "bots/deep/one.py",
        "uploads/left.py",
        ".venv/tool.py",
        "../far.py",
        "../far.csv",
    ):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text("def mine(bars):\n    return bars.close > 0\n")
    (home / "paper/one").mkdir(parents=True)
    (home / "paper/one/journal.sqlite").touch()
    (home / "linked").mkdir()
    for name in ("linked.py", "linked.csv", "linked/one.csv"):
        (home / name).symlink_to(tmp_path / f"far.{name.rpartition('.')[2]}")
    random_bars(200).to_csv(home / "my prices.csv")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(("sources", text) for text in ("../far.csv", "SPY,/far.csv", "~/far.csv", "linked.csv", "linked")),
        *(("sources", text) for text in (".venv/tool.py", "paper/one/journal.sqlite", "paper/one", "a\0b")),
        ("benchmark", "../far.csv"),
        ("interest", "../far.csv"),
        ("extra", "a=SPY\nb=../far.csv"),
        *(("bots", text) for text in ("../far.py", "rsi,../far.PY:3", "linked.py", "uploads/left.py")),
        *(("bots", text) for text in (".venv/tool.py", "bots/../../far.py", "mine.py:x/../../far.py")),
        ("agent", "../far.py"),
        ("agent", "per-context:policy=../far.py"),
    ],
)
def test_a_path_out_of_bounds_is_refused_beside_its_field(name, text):
    assert list(Filled(BACKTEST, {"sources": "SPY", name: text}).errors) == [name]


def test_the_workspaces_own_files_and_the_presets_pass(home):
    bots = f"mine.py:3,bots/deep/one.py,{home / 'mine.py'},strategies/breakout.py,rsi"
    filled = Filled(BACKTEST, {"sources": "my prices.csv, SPY ^GSPC", "bots": bots, "interest": "4%"})
    assert not filled.errors
    assert filled.call()["arguments"] == ["my prices.csv", "SPY", "^GSPC"]
    own = [pick.value for pick in offered.picks()["bots"] if pick.own]
    assert [name for name in own if not name.startswith("strategies/")] == ["mine.py", "bots/deep/one.py"]


def test_a_strategy_file_fills_the_form_and_is_held_to_the_same_bounds(home):
    (home / "bots/plan.toml").write_text('sources = "SPY"\nbots = ["deep/one.py:3", "rsi"]\nshort = true\n')
    (home / "far.toml").write_text('sources = "SPY"\nbots = "../far.py"\n')
    presets = offered.presets(BACKTEST)
    assert presets["plan"].command == "tradebandit backtest SPY --bots bots/deep/one.py:3,rsi --short"
    assert list(presets["far"].errors) == ["bots"]
    assert "thesis" in presets and "thesis-spacing" not in presets


def test_the_command_line_the_call_and_the_refilled_form_give_the_same_run(cli):
    typed = {
        "sources": "'my prices.csv'",
        "bots": "mine.py, rsi",
        "seeds": "3",
        "fee_bps": "7",
        "short": "on",
    }
    filled = BACKTEST.posted(typed | {"agent": "adahedge", "start": "2000-03"})
    assert "--no-look-ahead-check" in filled.command

    def called(filled):
        return tb.backtest(*filled.call()["arguments"], **filled.call()["keywords"], report=False).run.result

    first = called(filled)
    printed = cli(*shlex.split(filled.command)[1:], "--no-report", "--json").json
    assert printed == first | {"run_dir": printed["run_dir"], "report": None}
    assert called(BACKTEST.filled(first["settings"])) == first


@pytest.mark.parametrize(
    ("message", "setting", "field"),
    [
        ("Too late.", "end", "end"),
        ("Say which with --date-order.", None, "date_order"),
        ("/somewhere/mine.py, line 2: ZeroDivisionError", None, "bots"),
        ("SPY is not cached.", None, "sources"),
        ("The disk is full.", None, ""),
    ],
)
def test_a_jobs_message_finds_its_field(message, setting, field):
    filled = Filled(BACKTEST, {"sources": "SPY", "bots": "mine.py:5"})
    filled.blame(message, setting)
    assert filled.errors == {field: message}


@given(st.text() | st.text("ab.,:=/~\n py"))
def test_any_text_in_every_field_gives_a_command_and_plain_messages(text):
    for form in FORMS.values():
        filled = form.posted(dict.fromkeys(form.settings, text))
        assert filled.command.startswith(f"tradebandit {form.command}")
        assert filled.errors.keys() <= form.settings.keys()
