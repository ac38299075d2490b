"""`compatdata verify`: runs a program on two sides, each in its own process, and compares."""

import contextlib
import itertools
import math
import os
import pickle
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from compatdata.testing import _probe
from compatdata.testing._differences import Comparison
from compatdata.tools import sources
from compatdata.tools.progress import Progress

SAME, DIFFERENT = 0, 1

_OTHER_CAUSES = (
    "A script also differs from itself if it reads files left by its first run, or if one run\n"
    "races: a value fetched with its own update, or get_next with its iterator's initializer."
)
_NUMBER = re.compile(r"((?<![\w.])[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


class CannotCompare(Exception):
    """There is no verdict; the message says why."""


@dataclass
class Program:
    script: str
    arguments: Sequence[str]
    packages: Sequence[str] = ()
    max_runs: int = 0


class _Side:
    """One process. All that it produces goes to files, so memory does not grow with the run."""

    def __init__(self, title: str, folder: Path) -> None:
        self.title, self._scratch = title, folder / "tmp"
        self._log, self.stdout, self._stderr = (folder / f"{title}.{n}" for n in "abc")
        self.unwatched_runs = 0

    @contextlib.contextmanager
    def started(self, python: str, side: str, program: Program) -> Iterator[None]:
        # Both sides get the same, empty, temporary folder.
        shutil.rmtree(self._scratch, ignore_errors=True)
        self._scratch.mkdir()
        self._log.touch()
        environment = {**os.environ, "PYTHONHASHSEED": "0", "TMPDIR": str(self._scratch)}
        command = [python, "-m", "compatdata.tools.verify_side", side, " ".join(program.packages)]
        if side == "tf1":
            command = [python, _probe.__file__]
            environment.pop("PYTHONPATH", None)  # It is this interpreter's.
            environment.pop("TF2_BEHAVIOR", None)  # Importing TF2 sets it, and TF1 obeys it.
        command += [str(self._log), str(program.max_runs), program.script, *program.arguments]
        with self.stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            try:
                self._process = subprocess.Popen(
                    command, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, env=environment
                )
            except OSError as problem:
                raise CannotCompare(f"{python} cannot be started: {problem.strerror}.") from None
        try:
            yield
        finally:
            self._process.kill()
            self._process.wait()

    def runs(self) -> Iterator[_probe.Run]:
        """Each run as it is logged, until the process has ended."""
        with self._log.open("rb") as log:
            while True:
                start, ended = log.tell(), self._process.poll() is not None
                try:
                    record = pickle.load(log)
                except (EOFError, pickle.UnpicklingError):
                    if ended:
                        return
                    log.seek(start)
                    time.sleep(0.05)
                    continue
                if isinstance(record, int):
                    self.unwatched_runs = record
                else:
                    yield record

    def finish(self) -> int:
        """Wait for the end, and return the number of runs."""
        with Progress(f"{self.title}: run") as progress:
            return sum(1 for _ in progress.count(self.runs()))

    def failure(self) -> str | None:
        status = self._process.wait()
        if not status:
            return None
        with self._stderr.open("rb") as stderr:
            stderr.seek(max(0, self._stderr.stat().st_size - 4000))
            last_lines = (
                stderr.read()
                .decode(errors="replace")
                .split("Traceback (most recent call last):\n")[-1]
                .splitlines()[-12:]
            )
        return "\n  ".join([f"The {self.title} run ended with status {status}:", *last_lines])

    def run_to_the_end(self, python: str, side: str, program: Program) -> int:
        with self.started(python, side, program):
            count = self.finish()
        if failure := self.failure():
            raise CannotCompare(failure)
        return count


@contextlib.contextmanager
def _folder(*scripts: str) -> Iterator[Path]:
    for script in scripts:
        if not os.path.exists(script):
            raise CannotCompare(f"{script} does not exist.")
    with tempfile.TemporaryDirectory(prefix="compatdata-verify-") as folder:
        yield Path(folder)


def verify_runs(program: Program, tf1_python: str | None, rtol: float, atol: float) -> int:
    """Compare every Session.run under the drop-in with `tf.compat.v1`'s, or with real TF1's."""
    if tf1_python and sources.is_notebook(program.script):
        raise CannotCompare("--reference takes a script. Export the notebook as one first.")
    with _folder(program.script) as folder:
        reference, ours = _Side("reference", folder), _Side("compatdata", folder)
        where = (tf1_python, "tf1") if tf1_python else (sys.executable, "compat.v1")
        total = reference.run_to_the_end(*where, program)
        if not total:
            raise CannotCompare(f"{program.script} made no Session.run on its main thread.")

        comparison, difference = Comparison(rtol, atol), None
        with (
            ours.started(sys.executable, "drop-in", program),
            Progress("compatdata: run", total) as progress,
        ):
            for expected, actual in progress.count(
                itertools.zip_longest(reference.runs(), ours.runs())
            ):
                if difference := comparison.compare_runs(expected, actual):
                    break
            failure = ours.failure() if actual is None or not difference else None
    if difference or failure:
        print("\n".join(filter(None, ["DIFFERENT", difference, failure or _OTHER_CAUSES])))
        return DIFFERENT
    if not comparison.tensors:
        raise CannotCompare(f"{program.script} fetched no value. Fetch a loss or a variable.")
    print(
        f"SAME: {comparison.runs} runs and {comparison.tensors} tensors compared; largest error "
        f"{comparison.largest_error:.3g} (rtol {rtol:g}, atol {atol:g})."
    )
    if comparison.runs == program.max_runs:
        print("Stopped there, as --max-runs asks.")
    if ours.unwatched_runs:
        print(f"Not compared: {ours.unwatched_runs} runs on other threads, whose order is a race.")
    return SAME


def verify_output(program: Program, migrated: str, rtol: float, atol: float) -> int:
    """Compare what a legacy script prints with what its rewrite prints under plain Python."""
    with _folder(program.script, migrated) as folder:
        old, new = _Side("legacy", folder), _Side("migrated", folder)
        old.run_to_the_end(sys.executable, "drop-in", program)
        with new.started(sys.executable, "plain", Program(migrated, program.arguments)):
            new.finish()
        if failure := new.failure():
            print(f"DIFFERENT\n{failure}")
            return DIFFERENT
        lines, numbers, largest = 0, 0, 0.0
        for lines, (want, got) in enumerate(itertools.zip_longest(_lines(old), _lines(new)), 1):
            errors = _errors(want, got, rtol, atol) if want and got else None
            if errors is None:
                print(f"DIFFERENT\nOutput line {lines}")
                print(f"  legacy:   {want or '(nothing)'}\n  migrated: {got or '(nothing)'}")
                return DIFFERENT
            numbers, largest = numbers + len(errors), max([largest, *errors])
    if not lines:
        raise CannotCompare("Neither program printed anything.")
    print(
        f"SAME: {lines} lines and {numbers} numbers compared; largest error {largest:.3g} "
        f"(rtol {rtol:g}, atol {atol:g})."
    )
    return SAME


def _lines(side: _Side) -> Iterator[str]:
    with side.stdout.open(errors="replace") as stdout:
        yield from (line.rstrip() for line in stdout if line.strip())


def _errors(expected: str, actual: str, rtol: float, atol: float) -> list[float] | None:
    """The error of each number in a line, or None if the lines differ. Integers must be equal."""
    want, got = _NUMBER.split(expected), _NUMBER.split(actual)
    # NumPy pads the numbers in an array to a common width.
    if [text.split() for text in want[::2]] != [text.split() for text in got[::2]]:
        return None
    errors = []
    for left, right in zip(want[1::2], got[1::2], strict=True):
        if left.lstrip("+-").isdigit() and right.lstrip("+-").isdigit():
            error, allowed = float(int(left) != int(right)), 0.0
        else:
            error = 0.0 if left == right else abs(float(left) - float(right))
            allowed = atol + rtol * abs(float(left))
        if error > allowed and not math.isclose(error, allowed):
            return None
        errors.append(error)
    return errors
