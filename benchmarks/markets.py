"""Wall time and peak memory of one cGPMW run and one movies run, through the command. Linux and macOS.

    python benchmarks/markets.py --network SiouxFalls_net.tntp --movielens ml-100k [--repeats 3]

Start-up, reading, kernel fitting and the report are all included. A short run comes first, so that nothing
is compiled in a timed one. Without the two paths it runs on the smaller generated data.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time


def measure(arguments, home):
    """Seconds and gigabytes."""
    command = [sys.executable, "-m", "tradebandit", "simulate", *arguments]
    began = time.perf_counter()
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, env=os.environ | {"TRADEBANDIT_HOME": home}
    ) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed.")
    return time.perf_counter() - began, usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--network")
    parser.add_argument("--movielens")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    jobs = [
        (["traffic", "--policy", "cgpmw", "--seeds", "1"], options.network, "20 s and 2 GB"),
        (["movies"], options.movielens, "30 s"),
    ]
    with tempfile.TemporaryDirectory() as home:
        for arguments, data, target in jobs:
            measure([*arguments, "--rounds", "2", "--seeds", "1"], home)
            whole = [*arguments, "--data", data] if data else arguments
            seconds, gigabytes = zip(*(measure(whole, home) for _ in range(options.repeats)), strict=True)
            print(f"simulate {' '.join(whole)}")
            print(f"  {min(seconds):.1f} to {max(seconds):.1f} s, {max(gigabytes):.2f} GB (target: {target})")


if __name__ == "__main__":
    main()
