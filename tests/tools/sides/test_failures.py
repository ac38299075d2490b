"""Status 1 means "different", and nothing else does. Other systems are stood in for by mocks."""

import errno
import os
import shutil
import signal
import subprocess
import sys
import time
import types
from pathlib import Path

import pytest

from compatdata.tools import terminal
from compatdata.tools.cli import main
from compatdata.tools.sides import environment, side
from compatdata.tools.sides.isolation import overlay
from compatdata.tools.verify import runs
from tests.helpers import write

pytestmark = pytest.mark.warm

RUN = """\
import errno, os, sys, time, tensorflow as tf
OURS = tf.Session.__module__.startswith("compatdata")
print(tf.Session().run(tf.constant(1.0)))
"""


def refusing(number):
    def refuse(*args, **kwargs):
        raise OSError(number, os.strerror(number))

    return refuse


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        ("raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))", "no room"),
        ("os.kill(os.getpid(), 9)", "SIGKILL"),
        ("sys.modules['compatdata.testing._probe.variables'].REF_VARIABLES = 0", "could not start"),
    ],
)
def test_a_failure_of_the_second_side_that_is_not_its_own(work, verdict, ending, words):
    status, report = verdict("verify", write(work / "a.py", f"{RUN}if OURS: {ending}"))
    assert (status, words in report) == (2, True), report


def test_a_full_disk_while_copying(work, verdict, monkeypatch):
    monkeypatch.setattr(shutil, "copyfile", refusing(errno.ENOSPC))
    status, report = verdict("verify", "--isolation", "copy", write(work / "a.py", RUN))
    assert (status, "no room" in report) == (2, True), report


def test_a_fault_of_our_own(work, verdict, monkeypatch, capsys):
    monkeypatch.setattr(runs, "on_stage", None)
    status, report = verdict("verify", write(work / "a.py", RUN))
    assert (status, "a fault in compatdata" in report) == (2, True)
    monkeypatch.setattr("compatdata.tools.scan.report.main", None)
    assert main(["scan", "a.py"]) == 2
    assert "a fault in compatdata" in capsys.readouterr().err


def test_on_macos(work, verdict, monkeypatch):
    monkeypatch.setattr(overlay, "sys", types.SimpleNamespace(platform="darwin"))
    monkeypatch.setattr(os, "killpg", refusing(errno.EPERM))
    status, report = verdict("verify", write(work / "a.py", RUN))
    assert (status, "in a copy" in report) == (0, True), report
    status, report = verdict("verify", "--isolation", "overlay", "a.py")
    assert (status, "it needs Linux" in report) == (2, True)


def test_on_windows(work, verdict, monkeypatch, tmp_path):
    windows = types.SimpleNamespace(platform="win32", executable=sys.executable)
    for module in (overlay, side):
        monkeypatch.setattr(module, "sys", windows)
    for name in ("killpg", "chown", "fork", "geteuid", "sched_getaffinity", "O_PATH"):
        monkeypatch.delattr(os, name, raising=False)
    for name in ("SIGKILL", "SIGHUP", "SIGQUIT"):
        monkeypatch.setattr(
            terminal.signal, name, getattr(signal, name) if "KILL" in name else None
        )
    monkeypatch.setattr(os, "symlink", refusing(errno.EPERM))
    write(tmp_path / "bin" / "taskkill", f"#!/bin/sh\necho $@ >> {tmp_path}/killed\n").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    write(work / "venv" / "pyvenv.cfg", "")
    status, report = verdict("verify", write(work / "a.py", RUN))
    assert status == 0, report
    assert (tmp_path / "killed").read_text().count("/F /T /PID") == 2
    status, report = verdict("verify", "--share", write(work / "data", ""), "a.py")
    assert (status, "Developer Mode" in report) == (2, True), report
    assert (main(["scan", "a.py"]), main(["migrate", "a.py"])) == (0, 0)


@pytest.mark.cold
@pytest.mark.skipif(signal.getsignal(signal.SIGHUP) is signal.SIG_IGN, reason="Under nohup.")
def test_a_hangup_stops_the_script_and_cleans_up(work, tmp_path):
    (tmp_path / "temp").mkdir()
    noted = tmp_path / "pid"
    write(
        work / "a.py",
        f"{RUN}print(os.getpid(), file=open('{noted}', 'w'), flush=True)\ntime.sleep(99)",
    )
    command = [sys.executable, "-m", "compatdata", "verify", "a.py"]
    with subprocess.Popen(command, env={**os.environ, "TMPDIR": str(tmp_path / "temp")}) as verify:
        while verify.poll() is None and not (noted.exists() and noted.read_text()):
            time.sleep(0.1)
        verify.send_signal(signal.SIGHUP)
        assert verify.wait(60) == 2
    assert not Path(f"/proc/{int(noted.read_text())}").exists()
    assert os.listdir(tmp_path / "temp") == []


def test_the_reference_keeps_the_projects_path_but_not_our_packages(tmp_path, capsys):
    packages = write(tmp_path / "packages" / "numpy" / "__init__.py", "").parents[1]
    assert environment._project_path(os.pathsep.join(["lib", str(packages)])) == "lib"
    assert f"leaves out {packages}" in capsys.readouterr().err
