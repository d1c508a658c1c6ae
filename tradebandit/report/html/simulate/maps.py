"""Heat maps for portfolios, groups and movies, and the weights of the movies' experts."""

from typing import Any

import pandas as pd

from tradebandit.report.html import charts, palette
from tradebandit.report.html.page import Chart, Figure, side_by_side
from tradebandit.report.html.simulate.saved import Saved


def blocks(saved: Saved) -> list[Chart]:
    return [*_portfolio(saved), *_weights(saved), *_genres(saved), *_groups(saved)]


def _views(
    tabs: dict[str, pd.DataFrame],
    x: dict[str, str],
    y: dict[str, str],
    value: str,
    unit: str,
    form: str,
    height: int = 380,
    **more: Any,
) -> dict[str, Figure]:
    """One colour scale for all the tabs. `x` and `y` each map a column to its title."""
    every = pd.concat(rows[value] for rows in tabs.values())
    limits: dict[str, Any] = {
        "zmin": float(every.quantile(0.02)),
        "zmax": float(every.quantile(0.995)),
    } | more
    views = {}
    for tab, rows in tabs.items():
        steps = [rows[column].unique() for column in (*x, *y)]
        grid = rows.pivot(index=[*y], columns=[*x], values=value).loc[steps[1], steps[0]]
        trace, axes = charts.heat(grid, unit, form, **limits), []
        for key, values, title in zip("xy", steps, [*x.values(), *y.values()], strict=True):
            if isinstance(values[0], str):
                axes.append(
                    charts.name_axis(list(values), title, autorange="reversed" if key == "y" else True)
                )
            else:
                trace[key] = values
                axes.append(
                    charts.axis(
                        title,
                        hover=".3~r",
                        showgrid=False,
                        zeroline=False,
                        dtick=1 if len(values) < 15 else None,
                    )
                )
        views[tab] = charts.figure([trace], axes[0], axes[1], height)
    return views


def _best_first(saved: Saved, tabs: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    def reward(rows: pd.DataFrame) -> float:
        return saved.cases[rows["case"].iloc[0]]["policies"][rows["policy"].iloc[0]]["mean_reward"] or 0

    return dict(sorted(tabs.items(), key=lambda tab: -reward(tab[1])))


def _portfolio(saved: Saved) -> list[Chart]:
    needed = "growth", "interest", "reward", "stock_share"
    if not (tabs := _best_first(saved, saved.tabs("heatmap.parquet", *needed))):
        return []
    tabs |= {
        f"oracle, {case}".strip(", "): rows for case, rows in saved.tabs("oracle.parquet", *needed).items()
    }
    axes = {"growth": "Market growth, %"}, {"interest": "Interest rate, %"}
    later = "over the later half of the rounds. The oracle knows the true means."
    return side_by_side([
        Chart("Reward by context", f"The mean {later}", _views(tabs, *axes, "reward", "Mean reward", ".2f")),
        Chart(
            "Arm chosen by context",
            f"The mean share of stocks {later}",
            _views(tabs, *axes, "stock_share", "Share of stocks", ".0%", scale=palette.HEAT, zmin=0, zmax=1),
        ),
    ])  # fmt: skip


def _weights(saved: Saved) -> list[Chart]:
    views = {}
    for tab, rows in saved.tabs("weights.parquet", "round", "expert", "weight").items():
        experts = list(rows.groupby("expert", sort=False))
        spare = dict(zip((name for name, _ in experts), palette.BOTS, strict=False))
        layers = [(name, own["weight"], saved.colours.get(name) or spare[name]) for name, own in experts]
        views[tab] = charts.stack(experts[0][1]["round"], layers, charts.axis("Round", showgrid=False))
    return (
        [Chart("Weights", "How much say Exp4 gave each expert, as a mean over seeds.", views)]
        if views
        else []
    )


def _genres(saved: Saved) -> list[Chart]:
    if not (
        tabs := _best_first(saved, saved.tabs("genres.parquet", "genre", "age_group", "reward", "share"))
    ):
        return []
    every = dict(zip(["all ratings"], saved.tabs("tastes.parquet", "genre", "reward").values(), strict=False))
    axes = {"age_group": "Age"}, {"genre": ""}
    return side_by_side([
        Chart(
            "Reward by genre and age",
            "A reward is the rating divided by 5. A policy has none where it never offered the genre.",
            _views(every | tabs, *axes, "reward", "Mean reward", ".2f", 500),
        ),
        Chart(
            "Genres offered by age",
            "The share of each age group's rounds in which the policy offered each genre.",
            _views(tabs, *axes, "share", "Share of rounds", ".0%", 500),
        ),
    ])  # fmt: skip


def _groups(saved: Saved) -> list[Chart]:
    if not (tabs := saved.tabs("tastes.parquet", "group", "film", "mean")):
        return []
    views = _views(tabs, {"film": "Film"}, {"group": "Group"}, "mean", "Mean reward", ".2f", 320)
    caption = "The true mean rewards in the first seed. Where the groups' best films differ, context pays."
    return [Chart("Tastes", caption, views)]
