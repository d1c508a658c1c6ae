"""What a backtest's report adds to the command, and what it weighs: python benchmarks/reports.py"""

import synthetic
from harness import COMMAND, in_turns, print_table, scratch_workspace


def rows(folder):
    synthetic.minutes(1_000_000).to_parquet(folder / "minutes.parquet")
    (universe := folder / "universe").mkdir()
    for seed in range(500):
        synthetic.noise(seed, 0.0003).to_parquet(universe / f"S{seed}.parquet")
    jobs = {
        "`sample:nasdaq`": ["sample:nasdaq"],
        "A lone bot with exits": ["sample:nasdaq", "--bots", "ma-cross:10:50:trail=3atr:take=0.2"],
        "A rotation over 500 symbols and 20 years": [universe, "--bots", "momentum:top=30"],
        "A million minute bars": [folder / "minutes.parquet", "--seeds", 10],
    }
    for label, arguments in jobs.items():
        command = [*COMMAND, "backtest", *arguments]
        (with_it, _), (without, _) = in_turns([command, [*command, "--no-report"]], 7)
        yield (
            label,
            f"{with_it - without:.2f}",
            f"{max((folder / 'reports').iterdir()).stat().st_size / 1e6:.1f}",
        )


if __name__ == "__main__":
    with scratch_workspace() as folder:
        print_table(["Backtest", "Seconds added", "MB"], rows(folder))
