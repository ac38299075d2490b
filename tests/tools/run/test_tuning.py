"""`run`, `exec` and `install()` choose the runtime's settings, and the user's own choice wins."""

import os

import pytest

from tests.helpers import output, python, write

VARIABLE = "TF_ENABLE_ONEDNN_OPTS"
VARIABLES = (VARIABLE, "TF_MKL_OPTIMIZE_PRIMITIVE_MEMUSE")
SHOW = f"import os; print(*map(os.environ.get, {VARIABLES!r}))"
WAYS_IN = {
    "run": "main(['run', *options, '-c', show])",
    "exec": "main(['exec', *options, sys.executable, '-c', show])",
    "install": "compatdata.install(tune=not options); exec(show)",
}


@pytest.mark.parametrize("way", WAYS_IN)
@pytest.mark.parametrize(
    ("vendor", "options", "own", "wanted"),
    [
        ("AuthenticAMD", [], {}, "1 false"),
        ("AuthenticAMD", [], {VARIABLE: "0"}, "0 false"),
        ("AuthenticAMD", ["--no-tuning"], {}, "None None"),
        ("GenuineIntel", [], {}, "None None"),
    ],
)
def test_onednn_is_turned_on_for_amd(tmp_path, way, vendor, options, own, wanted):
    processors = write(tmp_path / "cpuinfo", f"vendor_id : {vendor}")
    code = f"""if True:
        import pathlib, sys, compatdata
        from compatdata.tools.cli import main
        from compatdata.tools.run import tuning
        tuning._PROCESSORS = pathlib.Path({str(processors)!r})
        options, show = {options!r}, {SHOW!r}
        {WAYS_IN[way]}
    """
    others = {name: value for name, value in os.environ.items() if name not in VARIABLES}
    assert output(python("-c", code, env=others | own)) == [wanted]
