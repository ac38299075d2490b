"""Small programs that do what libraries do. Each `.out` is what TF 1.15 printed.

TF1 could not run channels-first ops on a CPU; that program prints whether they equal their twins.
"""

from pathlib import Path

import pytest

from tests.helpers import compatdata, output

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.py"))


@pytest.mark.warm
@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_it_prints_what_tf1_printed(program, tmp_path):
    printed = output(compatdata("run", program, cwd=tmp_path))
    assert printed == program.with_suffix(".out").read_text().splitlines()


@pytest.mark.warm
def test_standalone_keras_has_the_losses_of_keras_2_2_4():
    program = Path(__file__).with_name("programs") / "standalone" / "losses.py"
    printed = output(compatdata("run", "--legacy-keras", program))
    assert printed == program.with_suffix(".out").read_text().splitlines()
