"""One side of a comparison, as a process."""

import contextlib
import dataclasses
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from compatdata.testing import _probe
from compatdata.testing._probe import clusters, log
from compatdata.tools.progress import counted
from compatdata.tools.sides import environment, failures
from compatdata.tools.sides.isolation.base import is_under
from compatdata.tools.sides.program import Program
from compatdata.tools.sides.stage import Stage
from compatdata.tools.sides.verdict import CannotCompare

_GUARD_ADVICE = (
    "In a copy, the script may not write to the real folder, nor make a new entry directly in a "
    "folder above it. Make the path relative, or make that folder beforehand."
)


def _command(module: str, tf1_python: str | None) -> list[str]:
    if not tf1_python:
        return [sys.executable, "-m", module]
    if not (found := shutil.which(tf1_python)):
        raise CannotCompare(f"{tf1_python} cannot be started: there is no such program.")
    return [os.path.abspath(found), *_probe.__path__]


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End it and its workers."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
    else:
        # macOS answers EPERM where all of the group have ended.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()


class Side:
    """One process. All that it produces goes to files, so memory does not grow with the run."""

    def __init__(
        self, title: str, stage: Stage, module: str, folder: Path | None = None, file_name: str = ""
    ) -> None:
        """`module` is run with the job as its argument, in the working folder or in `folder`.

        Sides that share a title each need a `file_name` for what they produce.
        """
        self.title, self._stage, self._module = title, stage, module
        self._folder = (folder or Path.cwd()).resolve()
        stem = file_name or title
        self.log, self.stdout, self._stderr = (stage.scratch / f"{stem}.{n}" for n in "abc")
        self._cluster_notice = stage.scratch / f"{stem}.cluster"
        self._timeout: float | None = None
        self._has_stalled = False
        self.remarks: dict[str, list[Any]] = defaultdict(list)

    @contextlib.contextmanager
    def started(
        self,
        side: str,
        program: Program,
        python: str | None = None,
        *,
        resumes: bool = False,
        variables: Mapping[str, str] = {},
        **options: object,
    ) -> Iterator[None]:
        command, isolation = _command(self._module, python), self._stage.isolation
        self.log.write_bytes(b"")
        self._cluster_notice.write_bytes(b"")
        self._timeout = program.timeout
        job = dataclasses.asdict(program) | self._stage.prepare(program, resumes=resumes)
        job.update(side=side, log=str(self.log), reference_log=None, prints_logged_lines=False)
        job.update(options)
        folder = isolation.redirected(str(self._folder))
        with self.stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self._process = subprocess.Popen(
                [*isolation.launcher(self._folder), *command, json.dumps(job)],
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment.for_side(self._stage, folder, is_tf1=bool(python))
                | {clusters.NOTICE: str(self._cluster_notice), **variables},
                start_new_session=True,
            )
        try:
            yield
        finally:
            _stop(self._process)
        self._stage.require_untouched()

    def records(self, *kinds: str) -> Iterator[tuple[str, Any]]:
        """Those of these kinds, as they are logged, until the process has ended."""
        self.remarks.clear()
        last_heard = time.monotonic()
        with self.log.open("rb") as file:
            while True:
                has_ended = self._process.poll() is not None
                self._require_no_cluster()
                for kind, content in log.read(file):
                    if kind in kinds:
                        yield kind, content
                    elif kind not in log.BULKY:
                        self.remarks[kind].append(content)
                    last_heard = time.monotonic()
                if has_ended:
                    return
                if self._timeout and time.monotonic() - last_heard > self._timeout:
                    self._has_stalled = True
                    self._process.kill()
                time.sleep(0.05)

    def _require_no_cluster(self) -> None:
        """A launcher would wait for ever for a task that was refused."""
        if line := os.fsdecode(self._cluster_notice.read_bytes()):
            _stop(self._process)
            self._stage.require_untouched()
            raise CannotCompare(
                f"{self._stage.isolation.as_the_user_knows_it(line)} starts or joins a server. "
                "verify, port and compare cannot check a program that uses a cluster. Check it as "
                "one process, with no tf.train.Server, Session target or TF_CONFIG."
            )

    def finish(self, most_runs: int | None = None) -> int:
        """Wait for the end, and return the number of runs."""
        runs = itertools.islice(self.records(log.RUN), most_runs)
        return sum(1 for _ in counted(runs, self.title, "run"))

    def failure(self, script: str | None = None) -> str | None:
        run = f"run of {script}" if script else f"{self.title} run"
        status = self._process.wait()
        if not status:
            return None
        if self._has_stalled:
            return f"The {run} stalled for {self._timeout:g} s, and was stopped."
        lines = failures.last_lines(self._stderr)
        text = "\n  ".join([f"The {run} ended with status {status}:", *lines])
        report = self._stage.isolation.as_the_user_knows_it(text)
        failures.require_programs_own(status, report, self._stage)
        if self._stage.isolation.is_guarded and "ermission denied" in report:
            report += f"\n{_GUARD_ADVICE}"
        return report

    def run_to_the_end(self, side: str, program: Program, advice: str = "", **how: Any) -> int:
        with self.started(side, program, **how):
            count = self.finish()
        if failure := self.failure():
            raise CannotCompare(f"{failure}\n{advice}".rstrip())
        return count

    def notes(self) -> list[str]:
        """The second side's notes for the verdict. Raises CannotCompare if isolation failed."""
        is_isolated, taken = self._stage.is_isolated, self.remarks[log.STALE]
        if taken and is_isolated:
            raise CannotCompare(
                f"The first run wrote {_some(taken)}, outside what is isolated, where the second "
                "could read it. Make the script write by a relative path inside the folder, or "
                "under tempfile's."
            )
        isolation = self._stage.isolation
        copied = [Path(real) for real, _ in isolation.redirections()]
        writable = isolation.places.shared if isolation.is_guarded else isolation.real
        reached = [
            path
            for path in self.remarks[log.WROTE]
            if is_under(Path(path), copied) and not is_under(Path(path), writable)
        ]
        written = [path for path in self.remarks[log.WROTE] if path not in reached]
        if reached and not isolation.is_guarded:
            raise CannotCompare(
                f"The script wrote to the real {_some(reached)}, by an absolute path that does not "
                "lead to the copy. Make the path relative."
            )
        notes = [f"The second run read {_some(taken)}, which the first wrote."] if taken else []
        if is_isolated and written:
            notes.append(f"Both runs wrote outside what is isolated: {_some(written)}.")
        if readers := self.remarks[log.INPUT]:
            place = self._stage.isolation.as_the_user_knows_it(readers[0])
            notes.append(f"Not compared: any use of standard input, which was empty at {place}.")
        if workers := self.remarks[log.WORKER]:
            notes.append(f"Not compared: what other processes did ({len(workers)} started).")
        return notes


def _some(paths: Sequence[str]) -> str:
    return paths[0] + (f" and {len(paths) - 1} more" if paths[1:] else "")
