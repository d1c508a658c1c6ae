"""One cGPMW run and one movies run: python benchmarks/markets.py [NETWORK_net.tntp MOVIELENS_FOLDER]

Start-up, reading, kernel fitting and the report are all included. Without the two paths it runs on the
smaller generated data.
"""

import sys

from harness import COMMAND, best_run, print_table, scratch_workspace


def rows(network=None, movielens=None):
    for job, data in ((["traffic", "--policy", "cgpmw", "--seeds", "1"], network), (["movies"], movielens)):
        seconds, megabytes = best_run([*COMMAND, "simulate", *job, *(["--data", data] if data else [])], 2)
        yield f"`simulate {' '.join(job)}`", f"{seconds:.1f}", f"{megabytes:,.0f}"


if __name__ == "__main__":
    with scratch_workspace():
        print_table(["Command", "Seconds", "Peak MB"], rows(*sys.argv[1:]))
