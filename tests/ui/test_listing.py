import tradebandit as tb
from tests.generated import random_bars
from tradebandit.report import catalogue
from tradebandit.ui import listing


def test_a_renamed_run_is_still_found_by_each_of_its_symbols(home):
    files = [home / f"FUND{seed}.csv" for seed in range(9)]
    for seed, file in enumerate(files):
        random_bars(60, seed).to_csv(file)
    catalogue.rename(tb.backtest(*files, bots="equal", report=False).run, "Pension")
    assert [row.title for row in listing.matching(listing.rows(), "fund8", "")] == ["Pension"]
