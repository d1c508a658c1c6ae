"""`tradebandit report` and `tradebandit runs`."""

import json
import webbrowser
from pathlib import Path

import pytest

import tradebandit as tb
from tradebandit.report import catalogue


@pytest.fixture
def two():
    flags = {"start": "2018-01-01", "seeds": 5, "report": False}
    return [tb.backtest("sample:nasdaq", fee_bps=fee, **flags) for fee in (5, 50)]


def test_report_finds_a_run_however_it_is_named(cli, two):
    first, second = (result.run_dir for result in two)
    for text in (
        first,
        first / "result.json",
        first.name,
        first.name[-10:].upper(),
        f"reports/{first.name}.html",
    ):
        drawn = cli("report", text, "--json").json
        assert Path(drawn["run_dir"]) == first
        assert Path(drawn["report"]).is_file()
    assert Path(cli("report", "latest").out.strip()).stem == second.name


def test_report_opens_the_page(cli, two, monkeypatch):
    shown = []
    monkeypatch.setattr(webbrowser, "open", shown.append)
    assert [Path(cli("report", "--open").out.strip()).as_uri()] == shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["report", "nasdaq"], "2 runs match"),
        (["report", "nothing"], "No saved run is called"),
        (["runs", "latest"], "Name two runs"),
    ],
)
def test_mistakes_get_a_short_message(cli, two, arguments, message):
    outcome = cli(*arguments)
    assert outcome.code == 1
    assert message in outcome.err


def test_an_empty_workspace_says_so(cli):
    assert "No runs are saved" in cli("runs").out
    assert cli("runs", "--json").json["runs"] == []
    assert "has none" in cli("report", "latest").err


def test_runs_lists_the_newest_first(cli, two):
    listed = cli("runs", "--json").json["runs"]
    assert [(run["name"], run["sentence"]) for run in listed] == [
        (r.run_dir.name, r["sentence"]) for r in two[::-1]
    ]
    assert two[0].run_dir.name in cli("runs").out


@pytest.mark.parametrize("file", ["run.json", "result.json"])
@pytest.mark.parametrize("text", ["{", "{}", "[]", json.dumps({"format": 99})])
def test_a_damaged_run_hides_no_other(cli, two, file, text):
    (two[0].run_dir / file).write_text(text)
    assert cli("runs", "--json").json["runs"][0]["name"] == two[1].run_dir.name
    outcome = cli("report", two[0].run_dir)
    assert outcome.code == 1
    assert two[0].run_dir.name in outcome.err


def test_two_runs_side_by_side(cli, two):
    names = [result.run_dir.name for result in two]
    compared = cli("runs", *names, "--json").json
    medians = [result["agent"]["seeds"]["total_return"]["p50"] for result in two]
    assert compared["settings"] == {"fee_bps": [5, 50]}
    assert compared["same_data"] is True
    assert compared["figures"]["agent.seeds.total_return.p50"] == medians
    row = next(
        line for line in cli("runs", "compare", *names).out.splitlines() if "median total_return" in line
    )
    assert row.split()[-2:] == [f"{median:+.1%}" for median in medians]


def test_a_simulation_is_summed_up_by_its_best_and_worst_policy(cli):
    figures = tb.simulate("testbed", "random,ucb1", rounds=300, seeds=2, report=False)["policies"]
    best, worst = (f"{figures[name]['mean_reward']:.3f}" for name in ("ucb1", "random"))
    said = cli("runs", "--json").json["runs"][0]["sentence"]
    assert said == f"ucb1 had the highest mean reward, {best}, against {worst} for random."


def test_only_runs_of_one_kind_compare(cli, result_of):
    assert "one kind" in cli("runs", result_of("backtest").run_dir, result_of("sweep").run_dir).err
    assert "different prices" in cli("runs", result_of("backtest").run_dir, result_of("basket").run_dir).out


@pytest.mark.parametrize(
    ("pair", "figure"),
    [
        (("sweep", "one cell"), "best, median sharpe"),
        (("paper", "new paper"), "account total_return"),
        (("training", "record"), "profit with"),
        (("testbed", "adversary"), "random mean_reward"),
    ],
)
def test_every_kind_compares(cli, result_of, pair, figure):
    assert figure in cli("runs", *(result_of(name).run_dir for name in pair)).out


def test_a_renamed_run_is_found_by_its_title_and_a_deleted_one_takes_its_report(cli, two):
    first, second = (result.run for result in two)
    catalogue.rename(first, "  Cheap   fees ")
    assert cli("runs", "cheap fees", "latest", first.path, "--json").json["settings"] == {
        "fee_bps": [5, 50, 5]
    }
    assert cli("report", "latest").code == 0
    catalogue.delete(second)
    assert [run["title"] for run in cli("runs", "--json").json["runs"]] == ["Cheap fees"]
    assert not list(first.path.parents[1].rglob(f"{second.path.name}*"))


def test_a_setting_that_an_old_run_lacks_differs_only_if_the_other_set_it(cli):
    fixtures = Path(__file__).parents[1] / "fixtures"
    old = fixtures / "workspace/backtests/format-1-backtest"
    new = tb.backtest(
        fixtures / "paper/prices.csv", bots="long,ma-cross", seeds=5, commission=1, report=False
    )
    assert set(cli("runs", old, new.run_dir, "--json").json["settings"]) == {"sources", "commission"}
