"""One cGPMW run and one movies run: python benchmarks/markets.py [NETWORK_net.tntp MOVIELENS_FOLDER]

Start-up, reading, kernel fitting and the report are all included. Without the two paths it runs on the
smaller generated data. A second table compares one core with all.
"""

import sys

from harness import COMMAND, best_run, in_turns, print_table, scratch_workspace


def rows(network=None, movielens=None):
    for job, data in ((["traffic", "--policy", "cgpmw", "--seeds", "1"], network), (["movies"], movielens)):
        seconds, megabytes = best_run([*COMMAND, "simulate", *job, *(["--data", data] if data else [])], 2)
        yield f"`simulate {' '.join(job)}`", f"{seconds:.1f}", f"{megabytes:,.0f}"


def on_all_cores():
    for job in (["testbed", "--seeds", "1000"], ["traffic"]):
        commands = [[*COMMAND, "simulate", *job, "--no-report", *flags] for flags in (["--workers", "1"], [])]
        (one, _), (every, _) = in_turns(commands, 1)
        yield f"`simulate {' '.join(job)}`", f"{one:.1f}", f"{every:.1f}"


if __name__ == "__main__":
    with scratch_workspace():
        print_table(["Command", "Seconds", "Peak MB"], rows(*sys.argv[1:]))
        print_table(["Command", "Seconds on one core", "On all"], on_all_cores())
