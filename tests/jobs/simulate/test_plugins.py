import pytest

from tradebandit.errors import TradebanditError
from tradebandit.jobs.simulate import check_plugin, simulate
from tradebandit.presets import FOLDER
from tradebandit.usercode import load_file

POLICY, MARKET = FOLDER / "moss_policy.py", FOLDER / "pricing_market.py"
QUICK = ["--rounds", 30, "--seeds", 3, "--no-report"]
ANSWER = "return best / best.sum(axis=0)"


@pytest.fixture
def edited(tmp_path):
    def edit(example, *changes):
        text = example.read_text()
        for old, new in zip(changes[::2], changes[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        (path := tmp_path / "mine.py").write_text(text)
        return path

    return edit


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """A package on the path, as pip would leave it."""
    (tmp_path / "acme_bandits.py").write_text(POLICY.read_text() + MARKET.read_text())
    (about := tmp_path / "acme_bandits-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: acme-bandits\nVersion: 1.0\n")
    (about / "entry_points.txt").write_text(
        "[tradebandit.policies]\nmoss = acme_bandits:Moss\nbroken = acme_bandits:Gone\n"
        "[tradebandit.markets]\npricing = acme_bandits:Pricing\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


@pytest.mark.parametrize("plugin", [POLICY, MARKET, "testbed", "groups", "portfolio", "movies", "traffic"])
def test_the_examples_and_every_market_conform(plugin):
    check_plugin(plugin)


def test_the_example_policy_learns_the_example_market():
    policies = ["random", str(POLICY), f"per-context:policy={POLICY}:alpha=0.1"]
    found = simulate(MARKET, policies, rounds=2000, seeds=20, report=False)["policies"]
    random, blind, aware = (found[name]["regret"] for name in policies)
    assert aware < random / 2 > blind
    assert found["random"]["oracle_reward"] == pytest.approx(5 / 7 * 0.125 + 2 / 7 * 0.25, abs=0.001)


def test_classes_are_checked_and_played_without_a_file():
    policy, market = load_file(POLICY)["Moss"], load_file(MARKET)["Pricing"]
    check_plugin(policy)
    check_plugin(market)
    found = simulate(market, [policy, POLICY], rounds=50, seeds=2, report=False)["policies"]
    assert found["Moss"] == found[str(POLICY)]


def test_a_market_without_true_means_has_no_regret(cli, edited):
    path = edited(
        MARKET, "def expected", "def unused", "        price = self", "        print(1)\n        price = self"
    )
    found = cli("simulate", path, "--set", "prices=2", *QUICK, "--json").json["policies"]
    assert list(found) == ["random", "ucb1", "recommended"]
    assert found["ucb1"]["regret"] is None
    assert "Regret" not in cli("simulate", path, *QUICK).out


def test_entry_points_are_listed_and_played(cli, installed):
    listing = cli("list", "--json").json
    assert listing["policies"]["moss"]["settings"] == {"alpha": 0.0}
    assert "fails to load" in listing["policies"]["broken"]["description"]
    assert listing["markets"]["pricing"]["settings"] == {"prices": 8, "weekday_budget": 0.5}
    by_name = cli("simulate", "pricing", "--policy", "moss", *QUICK, "--json").json
    by_file = cli("simulate", MARKET, "--policy", POLICY, *QUICK, "--json").json
    assert by_name["policies"]["moss"] == by_file["policies"][str(POLICY)]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        (("bound[self", "bound += np.random.rand(*bound.shape)\n        bound[self"), "from run to run"),
        ((ANSWER, "self.plays += 1\n        " + ANSWER), "changes its arrays in choose"),
        (("self.rewards", "self._rewards"), "cannot be saved"),
        (("self.plays.mean(axis=0)", "self.rewards.sum()"), "alone than among others"),
        (
            ("self.plays = np.zeros(", "self.plays = vars(self).get('plays', 0) + np.zeros("),
            "an earlier game",
        ),
    ],
)
def test_the_check_catches_a_broken_rule(edited, changes, fault):
    with pytest.raises(TradebanditError, match=fault):
        check_plugin(edited(POLICY, *changes))


def test_the_check_catches_a_market_that_mixes_its_seeds(edited):
    with pytest.raises(TradebanditError, match="alone than among others"):
        check_plugin(edited(MARKET, "budget = luck *", "budget = luck.mean() *"))


@pytest.mark.parametrize(
    ("example", "old", "new", "cause"),
    [
        (POLICY, ANSWER, "return 1 / 0", "mine.py, line 28: ZeroDivisionError"),
        (POLICY, ANSWER, "return (", "SyntaxError"),
        (POLICY, ANSWER, "return best.T", "shaped (arms, lanes), here (10, 3), not one shaped (3, 10)"),
        (POLICY, ANSWER, "return best", "no distribution"),
        (POLICY, ANSWER, "pass", "not NoneType"),
        (POLICY, "def learn(self, context,", "def learn(self,", "wrong form"),
        (POLICY, "def learn", "def study", "give Moss the method learn"),
        (POLICY, "Moss(Policy)", "Moss", "one subclass of Policy"),
        (MARKET, "count, day)", "count, 2)", "integers from 0 to 1"),
        (MARKET, ", groups=2", "", "groups set"),
        (MARKET, "self.game = ", "game = ", "self.game must be a Game"),
        (MARKET, "price, 0.0))", "price, np.nan))", "finite"),
        (MARKET, "price, 0.0))", "price, 0.0)[:1])", "reward must be an array shaped (lanes)"),
        (MARKET, "return Feedback(reward=", "return (", "must be a Feedback"),
        (MARKET, '{"group"}', '{"group", "losses"}', "losses must be an array"),
        (MARKET, "return prices *", "return nothing *", "mine.py, line 36: NameError"),
        (MARKET, "[context.group], 0)", "[0], 0)", "expected rewards must be an array"),
    ],
)
def test_a_plugins_mistake_gets_one_line(cli, edited, example, old, new, cause):
    path = edited(example, old, new)
    outcome = cli("simulate", *([path] if example == MARKET else ["testbed", "--policy", path]), *QUICK)
    assert (outcome.code, outcome.out) == (1, "")
    assert cause in outcome.err.splitlines()[-1]
