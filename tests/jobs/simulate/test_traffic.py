import numpy as np
import pytest

from tradebandit.engine import play, start
from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate import simulate
from tradebandit.jobs.simulate.traffic import Traffic


def run(policy=None, seeds=1, **settings):
    return simulate("traffic", policy, seeds=seeds, report=False, **settings)


@pytest.mark.parametrize("text", ["random", "ucb1", "thompson", "hedge", "exp4", "per-context", "linucb"])
def test_a_common_policy_is_offered_only_the_routes_that_a_driver_has(text):
    scenario = Traffic()
    routes, chances = scenario.drivers.routes, []
    market = scenario.market(np.array([0]), 8)
    start(market, policy := scenario.policy(text, market))
    play(market, policy, range(8), lambda context, choice, paid: chances.append(choice.probabilities))
    has = np.arange(5)[:, None] < routes
    assert set(routes) == {1, 2, 3, 4, 5}
    assert not np.any(np.array(chances)[:, ~has])
    if text == "random":
        assert chances[0] == pytest.approx(has / routes)


def test_the_command_labels_generated_data_and_saves_the_map(cli):
    result = cli(
        "simulate", "traffic", "--policy", "none,recommended", "--seeds", 2, "--json", "--no-report"
    ).json
    none, recommended = result["policies"].values()
    assert recommended["final_loss"] < recommended["loss"] < none["loss"] / 3
    assert recommended["regret"] < none["regret"]
    assert "generated" in " ".join(result["notes"]) and "TransportationNetworks" in " ".join(result["notes"])


def test_the_saved_tables_agree_with_the_figures():
    result = run("hedge", seeds=2, rounds=40)
    figures, links, series = (
        result["policies"]["hedge"],
        *map(result.run.table, ("links.parquet", "series.parquet")),
    )
    assert links.congestion.mean() == pytest.approx(figures["congestion"])
    assert links.final_congestion.mean() == pytest.approx(figures["final_congestion"])
    assert series[series.measure == "loss"]["mean"][-30:].mean() == pytest.approx(figures["final_loss"])
    roads = result.run.table("roads.parquet")
    assert roads.link.tolist() == links.link.tolist()
    assert 4 * np.hypot(roads.head_x - roads.tail_x, roads.head_y - roads.tail_y).to_numpy() == pytest.approx(
        roads.free_time
    )


def test_those_who_do_not_learn_follow_the_other_policy():
    def loss(policy, **settings):
        return run(policy, rounds=20, **settings)["policies"][policy]["loss"]

    assert loss("recommended", learners=0) == loss("none")
    assert loss("hedge", learners="30%", others="hedge") == loss("hedge")
    assert loss("recommended") < loss("recommended", learners="30%") < loss("none")


@pytest.mark.parametrize("from_file", [False, True])
def test_braess_paradox(request, from_file):
    data = request.getfixturevalue("real_data") / "traffic" / "Braess_net.tntp" if from_file else None
    cases = run("best-reply", study="braess", rounds=300, data=data)["cases"]
    assert [case["policies"]["best-reply"]["final_loss"] for case in cases] == pytest.approx([92, 83])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learners": 999}, "count up to 240"),
        ({"learners": "150%"}, "share like"),
        ({"others": "hegde"}, "Did you mean 'hedge'"),
        ({"close": "1-9"}, "no link '1-9'"),
        ({"scale": 0}, "scale must be"),
        ({"drivers": 1000}, "the limit is 200,000"),
        ({"network": "paris"}, "Unknown network"),
        ({"policy": "recommended:haste=2"}, "haste must be"),
    ],
)
def test_a_bad_setting_is_refused(settings, message):
    with pytest.raises(TradebanditError, match=message):
        run(**settings)


@pytest.mark.parametrize(
    ("policy", "loss", "final"), [("none", 1926, 1923), ("gpmw", 2553, 1778), ("cgpmw", 1330, 705)]
)
def test_sioux_falls_matches_the_published_losses(real_data, policy, loss, final):
    figures = run(policy, data=real_data / "traffic" / "SiouxFalls_net.tntp")["policies"][policy]
    assert (figures["loss"], figures["final_loss"]) == pytest.approx((loss, final), rel=0.15)


def test_recommended_halves_the_published_loss(real_data):
    result = run("recommended", data=real_data / "traffic" / "SiouxFalls_net.tntp")
    assert result["facts"]["drivers"] == 528
    assert result["policies"]["recommended"]["loss"] < 665
    assert result["policies"]["recommended"]["final_loss"] < 350


def test_anaheim_runs(real_data):
    result = run("none,recommended", rounds=60, data=real_data / "traffic" / "Anaheim_net.tntp")
    none, recommended = result["policies"].values()
    assert recommended["final_loss"] < none["final_loss"]
    assert not result["facts"]["true_map"]
