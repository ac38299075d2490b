"""Times compatdata against a real `tf.compat.v1` Session, hand-written TF2 and real TF 1.15.

Each side has its own process. They take turns, so that a slow moment of the machine hits them all.
"""

import argparse
import contextlib
import itertools
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from workloads import WORKLOADS

from compatdata.tools.run import tuning

# These get the settings that `compatdata run` chooses.
TUNED = ("compatdata", "tuned session")
Timings = dict[str, list[float]]


class Side:
    def __init__(self, name: str, python: str = sys.executable, **variables: str) -> None:
        self._process = subprocess.Popen(
            [python, "-W", "ignore", str(Path(__file__).with_name("worker.py")), name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=None if os.environ.get("BENCHMARK_STDERR") else subprocess.DEVNULL,
            text=True,
            env={**os.environ, **variables},
        )

    def ask(self, *request: Any) -> Any:
        assert self._process.stdin and self._process.stdout
        print(json.dumps(request), file=self._process.stdin, flush=True)
        answer = self._process.stdout.readline()
        if not answer:
            sys.exit(f"A worker failed at {request}. Set BENCHMARK_STDERR=1 to see why.")
        return json.loads(answer)

    def close(self) -> None:
        self._process.communicate()


@contextlib.contextmanager
def started(pythons: Mapping[str, str]) -> Iterator[dict[str, Side]]:
    with contextlib.ExitStack() as stack:
        yield {
            name: stack.enter_context(
                contextlib.closing(Side(name, python, **tuning.settings() if name in TUNED else {}))
            )
            for name, python in pythons.items()
        }


def interleaved(entrants: Mapping[str, tuple[Side, str]], rounds: int, seconds: float) -> Timings:
    first, *others = (side.ask("build", workload) for side, workload in entrants.values())
    for results in others:
        np.testing.assert_allclose(results, first, rtol=1e-3, err_msg="The sides do other work.")
    timings: Timings = {name: [] for name in entrants}
    for _ in range(rounds + 1):
        for name, (side, workload) in entrants.items():
            timings[name].append(side.ask("time", workload, seconds))
    return {name: values[1:] for name, values in timings.items()}  # The first round warms up.


def speedups(timings: Timings, name: str, baseline: str = "session") -> list[float]:
    return [theirs / ours for theirs, ours in zip(timings[baseline], timings[name], strict=True)]


def spread(ratios: Sequence[float]) -> str:
    low, middle, high = np.percentile(ratios, [25, 50, 75])
    return f"{middle:.2f} ({low:.2f}-{high:.2f})"


def report(title: str, timings: Timings, baseline: str = "session") -> None:
    ratios = [f"{n} {spread(speedups(timings, n, baseline))}" for n in timings if n != baseline]
    microseconds = statistics.median(timings[baseline]) * 1e6
    print(f"{title:21} {baseline} {microseconds:8.0f} µs | {' | '.join(ratios)}", flush=True)


def steady_state(sides: Mapping[str, Side], rounds: int, seconds: float) -> dict[str, Timings]:
    print("Times as fast as the baseline: median (quartiles) of the rounds.")
    results = {}
    for name, workload in WORKLOADS.items():
        entrants = {n: (side, name) for n, side in sides.items() if n != "tf2" or workload.tf2}
        results[name] = interleaved(entrants, rounds, seconds)
        report(name, results[name])
    for group, baseline in itertools.product(("small", "model"), ("session", "tuned session")):
        some = [results[name] for name, workload in WORKLOADS.items() if workload.group == group]
        if baseline in sides:
            medians = [statistics.median(speedups(each, "compatdata", baseline)) for each in some]
            mean = statistics.geometric_mean(medians)
            print(f"{group} steps against the {baseline}, geometric mean: {mean:.2f}")
    theirs, ours = (sides[name].ask("peak") / 2**20 for name in ("session", "compatdata"))
    print(f"peak memory: session {theirs:.0f} MiB, compatdata {ours:.0f} MiB")
    pair = {name: (sides[name], "run_steps") for name in ("session", "compatdata")}
    report("100 steps with XLA", interleaved(pair, rounds, seconds))
    pair = {name: (sides["tf2"], name) for name in ("own", "native")}
    report("traced get_next", interleaved(pair, rounds, seconds), "own")
    return results


def first_runs(sides: Mapping[str, Side]) -> None:
    for op_count, repeats in ((5_000, 9), (50_000, 3)):
        timings: Timings = {"session": [], "compatdata": []}
        for _ in range(repeats):
            losses = []
            for name, values in timings.items():
                seconds, loss, ops = sides[name].ask("first_run", op_count)
                values.append(seconds)
                losses.append(loss)
            np.testing.assert_allclose(*losses, rtol=1e-5)
        report(f"first run, {ops} ops", timings)


def peak_memory() -> None:
    with started(dict.fromkeys(["session", "compatdata"], sys.executable)) as sides:
        theirs, ours = (side.ask("peak_memory", 2**30) / 2**20 for side in sides.values())
    print(f"peak memory, feeding 1 GiB: session {theirs:.0f} MiB, compatdata {ours:.0f} MiB")


def changing_shapes(rounds: int) -> None:
    """This has its own processes, since oneDNN's kernels for each shape stay in memory."""
    names = ["session", "compatdata", "untuned compatdata"]
    with started(dict.fromkeys(names, sys.executable)) as sides:
        entrants = {name: (side, "changing shapes") for name, side in sides.items()}
        report("changing shapes", interleaved(entrants, rounds, seconds=1))
        peaks = (f"{name} {side.ask('peak') / 2**20:.0f} MiB" for name, side in sides.items())
        print(f"peak memory: {', '.join(peaks)}")


def draw_chart(results: Mapping[str, Timings], path: str) -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots(figsize=(7, 5.2), layout="constrained")
    for offset, name, label in (
        (-0.2, "compatdata", "compatdata"),
        (0.2, "tf2", "hand-written TF2"),
    ):
        ratios = [speedups(timings, name) for timings in results.values() if name in timings]
        low, middle, high = np.percentile(ratios, [25, 50, 75], axis=1)
        places = np.flatnonzero([name in timings for timings in results.values()]) + offset
        axes.barh(places, middle, 0.38, xerr=[middle - low, high - middle], label=label)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks(range(len(results)), list(results))
    axes.set_xlabel("times as fast as a tf.compat.v1 Session")
    axes.invert_yaxis()
    axes.legend()
    figure.savefig(path, dpi=110)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tf1", metavar="PYTHON", help="an interpreter with TensorFlow 1.15")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.25, help="for each side in each round")
    parser.add_argument("--only", choices=["steps", "first-run", "memory", "shapes", "server"])
    parser.add_argument("--chart", metavar="PNG", help="draw the ratios (needs matplotlib)")
    options = parser.parse_args()

    pythons = dict.fromkeys(["session", "compatdata", "tf2"], sys.executable)
    if tuning.settings():
        pythons |= dict.fromkeys(["tuned session", "untuned compatdata"], sys.executable)
    with started({**pythons, "tf1.15": options.tf1} if options.tf1 else pythons) as sides:
        if options.only in (None, "steps"):
            results = steady_state(sides, options.rounds, options.seconds)
            if options.chart:
                draw_chart(results, options.chart)
        if options.only == "server":  # Only when asked, as a server is open to the network.
            pair = {name: (sides[name], "server") for name in ("session", "compatdata")}
            report("on a server", interleaved(pair, options.rounds, options.seconds))
        if options.only in (None, "first-run"):
            first_runs(sides)
    if options.only in (None, "memory"):
        peak_memory()
    if options.only in (None, "shapes"):
        changing_shapes(options.rounds)


if __name__ == "__main__":
    main()
