import threading
from pathlib import Path

import numpy as np
import pytest

from tradebandit.engine import workers
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate import playing, simulate
from tradebandit.jobs.simulate.costs import read_costs
from tradebandit.jobs.simulate.portfolio import Portfolio
from tradebandit.jobs.simulate.registry import MARKETS
from tradebandit.plugins import parameters
from tradebandit.policies import DRIVERS, POLICIES
from tradebandit.runs import SavedRun


def figures(name, *arguments, **settings):
    result = simulate(*arguments, report=False, **settings)
    return {policy: found[name] for policy, found in result["policies"].items()}


@pytest.mark.parametrize("policy", ["ucb1", "thompson"])
def test_regret_on_steady_arms_grows_like_a_logarithm(policy):
    run = simulate("testbed", policy, rounds=20_000, seeds=100, means=(0.2, 0.5, 0.8), report=False).run
    regret = run.table("series.parquet").query("measure == 'regret'").set_index("round")["mean"]
    # A logarithm adds as much in each decade; √T would add 3.2 times as much in the later one.
    assert 0.6 < (regret[20_000] - regret[2000]) / (regret[2000] - regret[200]) < 1.6


def test_an_adversary_gives_the_leader_linear_regret_and_exponential_weights_a_root():
    result = simulate("testbed", "follow-the-leader,hedge,exp3", seeds=50, kind="adversary", report=False)
    growth = [found["regret_growth"] for found in result["policies"].values()]
    assert growth == pytest.approx([1, 0.5, 0.5], abs=0.07)
    assert result["policies"]["follow-the-leader"]["regret"] == pytest.approx(5000, abs=1)


def test_the_portfolio_reaches_the_published_figures():
    earned = figures("mean_reward", "portfolio", "lipschitz,linucb,recommended", seeds=20)
    assert earned["lipschitz"] == pytest.approx(0.575, abs=0.015)
    assert 0.70 < earned["linucb"] < earned["recommended"] < 0.742


def test_knowing_the_group_helps_only_while_groups_are_few():
    few, many = (figures("regret", "groups", "ucb1,per-context", rounds=3000, groups=n) for n in (4, 10_000))
    assert few["per-context"] < 0.8 * few["ucb1"]
    assert many["per-context"] == pytest.approx(many["ucb1"], rel=0.02)


@pytest.mark.parametrize("market", ["testbed", "groups", "portfolio"])
@pytest.mark.parametrize("policy", ["exp4", "exp4:experts=random+thompson", "recommended"])
def test_exp4_and_the_recommended_policy_beat_random_play(market, policy):
    regret = figures("regret", market, ["random", policy], rounds=600, seeds=30)
    assert regret[policy] < 0.9 * regret["random"]


@pytest.mark.parametrize(
    ("market", "study"),
    [(name, study) for name in ("testbed", "groups", "portfolio") for study in MARKETS.find(name).studies],
)
def test_a_study_saves_every_case(cli, market, study):
    printed = cli("simulate", market, "--study", study, "--rounds", 12, "--seeds", 2, "--no-report")
    labels = [case.label for case in MARKETS.find(market).studies[study].cases]
    assert all(f"{market}, {label}: 12 rounds" in printed.out for label in labels)


def test_a_study_applies_each_cases_settings():
    result = simulate("groups", "ucb1", study="many-groups", rounds=5, seeds=2, films=3, report=False)
    assert [case["facts"]["groups"] for case in result["cases"]] == [4, 10, 30, 100, 300, 1000, 10_000]
    assert {case["facts"]["films"] for case in result["cases"]} == {3}
    assert result.run.table("series.parquet")["case"].nunique() == 7


def test_json_holds_means_and_ranges_that_the_saved_tables_bear_out(cli):
    flags = ["--policy", "UCB1:c=1, random", "--rounds", 400, "--seeds", 30, "--set", "means=0.1,0.9"]
    printed = cli("simulate", "testbed", *flags, "--json", "--no-report").json
    assert list(printed["policies"]) == ["UCB1:c=1", "random"]
    assert printed["policies"]["random"]["regret"] == pytest.approx(160)
    found, run = printed["policies"]["UCB1:c=1"], SavedRun(Path(printed["run_dir"]))
    seeds = run.table("seeds.csv").query("policy == 'UCB1:c=1'")
    assert found["mean_reward"] == pytest.approx(seeds["mean_reward"].mean())
    assert found["seeds"]["regret"]["p95"] == pytest.approx(seeds["regret"].quantile(0.95))
    series = run.table("series.parquet").query("policy == 'UCB1:c=1'").set_index(["measure", "round"])["mean"]
    assert series["regret", 400] == pytest.approx(found["regret"])
    assert series["mean_reward"].mean() == pytest.approx(found["mean_reward"])


def test_batches_change_no_figure(monkeypatch):
    whole = figures("seeds", "portfolio", "linucb", rounds=50, seeds=7)["linucb"]
    monkeypatch.setattr(Portfolio, "seeds_per_batch", 3)
    split = figures("seeds", "portfolio", "linucb", rounds=50, seeds=7)["linucb"]
    assert split["regret"] == pytest.approx(whole["regret"])


def test_heat_maps_show_stocks_in_a_boom_and_bonds_in_a_slump(monkeypatch):
    monkeypatch.setattr(Portfolio, "seeds_per_batch", 20)
    run = simulate("portfolio", "linucb", rounds=1500, seeds=40, report=False).run
    for table in map(run.table, ["heatmap.parquet", "oracle.parquet"]):
        assert len(table) == 400
        assert table.query("growth > 12")["stock_share"].mean() > 0.45
        assert table.query("growth < -5")["stock_share"].mean() < 0.05
        assert table.query("growth < -5")["reward"].mean() == pytest.approx(0.62, abs=0.02)


def test_frames_hold_bands_probabilities_and_posteriors():
    run = simulate("testbed", "ucb1,softmax,thompson", rounds=500, seeds=2, arms=3, report=False).run
    last = run.table("frames.parquet").query("round == 500").set_index("policy")
    ucb1, softmax, thompson = (last.loc[name] for name in ("ucb1", "softmax", "thompson"))
    assert ucb1["plays"].sum() == 499
    assert np.allclose(ucb1["radius"], np.sqrt(2 * np.log(499) / ucb1["plays"]))
    weights = np.exp(softmax["estimate"] / 0.1)
    assert np.allclose(softmax["probability"], weights / weights.sum())
    assert (thompson["alpha"] + thompson["beta"]).sum() == 499 + 6


@pytest.mark.parametrize(
    "text",
    [
        "0.5,0\n0,1\n1,0.25\n",
        "\ufeffMy costs\r\n\r\nleft;right\r\n0,5;0\r\n0;1\r\n;\r\n1;0,25\r\n",
        ",a,b\n0,0.5,0\n1,0,1\n2,1,0.25",
        "Round\ta\tb\n1\t.5\t0\n2\t0\t1\n3\t1\t2.5e-1\n",
        " 0.5   0\n 0  1 \n1 0.25\n",
    ],
)
def test_a_table_of_costs_is_played_as_written(tmp_path, text):
    (path := tmp_path / "costs.csv").write_bytes(text.encode())
    assert read_costs(path).tolist() == [[0.5, 0], [0, 1], [1, 0.25]]
    # The leader pays 0.25, 1 and 1; the better arm pays 1.25.
    assert figures("regret", "testbed", "follow-the-leader", data=path) == {"follow-the-leader": 1.0}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a,b\n0,1\n0,x\n", "line 3: 'x'"),
        ("0,1\n0,7\n", "line 2: '7'"),
        ("0,1\n0,1,0\n", "line 2"),
        ("", "needs a row"),
    ],
)
def test_a_bad_table_of_costs_is_named_with_its_line(tmp_path, text, cause):
    (path := tmp_path / "costs.csv").write_text(text)
    with pytest.raises(TradebanditError, match=f"costs.csv.*{cause}"):
        simulate("testbed", data=path, report=False)


def test_flags_win_over_a_strategy_file(cli, tmp_path):
    (path := tmp_path / "mine.toml").write_text(
        'policy = ["random"]\nrounds = 9\nseeds = 4\nmeans = [0, 1]\n'
    )
    printed = cli("simulate", "testbed", "--strategy", path, "--rounds", 20, "--json", "--no-report").json
    assert (printed["seeds"], printed["policies"]["random"]["regret"]) == (4, 10)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("testbad", "Did you mean 'testbed'"),
        ("groups --policy ucb1,hedge", "hedge needs losses"),
        ("testbed --policy linucb", "linucb needs features"),
        ("testbed --policy ,", "at least one policy"),
        ("testbed --policy softmax:initial=1e300", "initial value must be from"),
        ("testbed --rounds 0", "rounds must be a whole number from 1"),
        ("testbed --seeds 1000000000", "seeds must be a whole number from 1"),
        ("testbed --set arms=1", "arms must be from 2"),
        ("testbed --set arms=0", "arms must be from 2"),
        ("testbed --set means=0.5,2", "from 0 to 1"),
        ("testbed --set arm=3", "Did you mean 'arms'"),
        ("testbed --set rounds=3", "--rounds"),
        ("testbed --study grow", "Did you mean 'growth'"),
        ("testbed --data nowhere.csv", "no file nowhere.csv"),
        ("groups --data x", "reads no file"),
        ("groups --set groups=1e9", "Groups times films"),
        ("portfolio --policy lipschitz:cells=100000", "memory"),
    ],
)
def test_a_mistake_gets_one_line_and_saves_nothing(cli, home, arguments, cause):
    outcome = cli("simulate", *arguments.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (1, "", 1)
    assert cause in outcome.err
    assert not list(home.glob("backtests/*"))


def test_list_shows_everything(cli):
    listing = cli("list", "--json").json
    assert list(listing["policies"]) == [*POLICIES, *DRIVERS]
    assert list(listing["markets"]) == ["testbed", "groups", "portfolio", "movies", "traffic"]
    assert all(entry["description"] for entries in listing.values() for entry in entries.values())
    assert all(
        word in cli("list").out for word in ("ma-cross", "recommended", "tau=0.1", "--study many-groups")
    )


def test_a_huge_job_is_refused_with_its_size(cli):
    outcome = cli("simulate", "testbed", "--rounds", 100_000_000, "--seeds", 100_000)
    assert outcome.code == 1 and "100,000,000 rounds × 100,000 seeds × 9 policies × 10 arms" in outcome.err


@pytest.mark.parametrize("market", ["testbed", "groups", "portfolio", "traffic"])
def test_an_odd_strategy_file_gives_a_result_or_a_message(tmp_path, market):
    for key in parameters(MARKETS.find(market)):
        for value in ("[[1], [2, 3]]", "{a = 1}", "2020-01-01", "true", "-1", "nan", "1e30", '""', "[]"):
            (path := tmp_path / "odd.toml").write_text(f"{key} = {value}\n")
            with pytest.raises(
                TradebanditError, match="no-such-policy|arms|" + key.replace("_", ".").rstrip("s")
            ):
                simulate(market, "no-such-policy", strategy=path, report=False)


def test_other_processes_give_the_same_bits(monkeypatch):
    flags = {"rounds": 30, "seeds": 2500, "report": False}
    alone = simulate("testbed", "thompson,exp3", workers=1, **flags)
    here, elsewhere = playing.play_batch, threading.Event()
    send = workers._Queue._send

    def once_a_worker_has_the_rest(*arguments):
        assert elsewhere.wait(120)
        return here(*arguments)

    monkeypatch.setattr(workers._Queue, "_send", lambda *given: send(*given) or elsewhere.set())
    monkeypatch.setattr(playing, "play_batch", once_a_worker_has_the_rest)
    shared = simulate("testbed", "thompson,exp3", workers=2, **flags)
    assert shared.run.result == alone.run.result
    for table in ("seeds.csv", "series.parquet", "frames.parquet"):
        assert shared.run.table(table).equals(alone.run.table(table))
