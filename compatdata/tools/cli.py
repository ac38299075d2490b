"""The `compatdata` command."""

import argparse
import sys
from collections.abc import Sequence

import compatdata
from compatdata.tools import run
from compatdata.tools.importer import install
from compatdata.tools.sources import SourceError

FAILURE = 2


def _add_program_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--package",
        action="append",
        default=[],
        metavar="NAME",
        help="also give this installed package the drop-in (may be repeated)",
    )
    parser.add_argument(
        "--no-aliases", action="store_true", help="do not supply removed names such as np.float"
    )


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="compatdata", description=compatdata.__doc__)
    parser.add_argument("--version", action="version", version=compatdata.__version__)
    commands = parser.add_subparsers(dest="command", required=True)

    runner = commands.add_parser(
        "run",
        allow_abbrev=False,
        help="run a TF1 program unchanged",
        usage="compatdata run [options] (script.py | notebook.ipynb | -m module | -c code) [args]",
        description="Run a program with its own `import tensorflow` giving compatdata.v1.",
    )
    _add_program_options(runner)
    runner.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
    runner.add_argument("-c", dest="code", nargs=argparse.REMAINDER, help="run a string")
    runner.add_argument("program", nargs=argparse.REMAINDER, help="the script and its arguments")
    runner.set_defaults(handler=_run, parser=runner)
    return parser


def _run(options: argparse.Namespace, argv: Sequence[str]) -> int:
    given = options.module or options.code or options.program
    if not given:
        options.parser.error("name a script, or use -m or -c")
    target, *arguments = _program_words(argv, given)
    install(options.package, restore_aliases=not options.no_aliases)
    start = run.run_module if options.module else run.run_command if options.code else run.run_path
    try:
        start(target, arguments)
    except SourceError as problem:
        print(f"compatdata: {target} {problem}", file=sys.stderr)
        return FAILURE
    return 0


def _program_words(argv: Sequence[str], parsed: Sequence[str]) -> list[str]:
    """The program and its arguments exactly as typed; argparse drops or splits at a `--`."""
    first = next(word for word in parsed if word != "--")
    start = next(
        index
        for index, word in enumerate(argv)
        if index and word == first and argv[index - 1] != "--package"
    )
    return list(argv[start:])


def main(argv: Sequence[str] | None = None) -> int:
    argv = sys.argv[1:] if argv is None else argv
    options = _parser().parse_args(argv)
    return options.handler(options, argv)
