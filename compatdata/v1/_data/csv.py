"""`make_csv_dataset` for files as people save them.

TF1 took a byte order mark for part of the first name, and refused blank lines and lines that end
in a bare CR. Such a file is read through a tidied copy. One with another separator, which TF1 read
as one column, is refused.
"""

import atexit
import codecs
import csv
import functools
import gzip
import inspect
import io
import itertools
import os
import re
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any

import charset_normalizer.utils
import tensorflow as tf

from compatdata import _encodings
from compatdata._once import once
from compatdata._tensorflow import patches
from compatdata._warnings import CompatdataWarning

_original = tf.compat.v1.data.experimental.make_csv_dataset
_MARKED: dict[str | None, str] = {"utf_8": "utf-8-sig", "utf_16": "utf-16"}
_SEPARATORS = (",", ";", "\t", "|")
_CHUNK_BYTES = 2**20
_SAMPLE_ROWS = 20
_BLANK_LINE = re.compile(rb"\n *\r?\n|\r\r\n")
_FIRST_LINE_ENDS_IN_CR = re.compile(r'(?:[^"\r\n]|"[^"]*")*\r+[^\r\n]')


class _Matched(list[str]):
    """Paths in their final order, which are not patterns."""


patches.redirect(
    "csv files",
    lambda match, names, shuffle: names if isinstance(names, _Matched) else match(names, shuffle),
)


@functools.wraps(_original)
def make_csv_dataset(*args: Any, **kwargs: Any) -> Any:
    call = inspect.signature(_original).bind(*args, **kwargs)
    call.apply_defaults()
    options = call.arguments
    patterns = options["file_pattern"]
    patterns = patterns if isinstance(patterns, list | tuple) else [patterns]
    compression = options["compression_type"]
    if compression in (None, "", "GZIP"):
        paths = [path for pattern in patterns for path in tf.io.gfile.glob(os.fspath(pattern))]
        paths = paths if options["shuffle"] else sorted(paths)
        files = [_CsvFile(path, compression == "GZIP", options) for path in paths]
        for file in files:
            file.check_layout()
        if files:
            options["file_pattern"] = _Matched(file.readable_path() for file in files)
            if all(file.encoding for file in files):
                options["encoding"] = "utf-8"
    return _original(**options)


@once
def _copies_folder() -> str:
    folder, owner = tempfile.mkdtemp(prefix="compatdata-csv-"), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == owner:  # Not when a forked worker exits.
            shutil.rmtree(folder, ignore_errors=True)

    return folder


class _CsvFile:
    _keeps_blanks = False

    def __init__(self, path: str, compressed: bool, options: dict[str, Any]) -> None:
        self._path, self._compressed, self._options = path, compressed, options
        with self._open() as file:
            self._head = file.read(_CHUNK_BYTES)
        self.encoding = self._foreign_encoding()
        self._head_text = self._head.decode(self.encoding or "utf-8", "replace")
        self._line_end = "\r" if _FIRST_LINE_ENDS_IN_CR.match(self._head_text.lstrip()) else "\n"
        self._keeps_blanks = self._blanks_are_values()

    def _open(self) -> Any:
        file = tf.io.gfile.GFile(self._path, "rb")
        return gzip.open(file) if self._compressed else file

    def _foreign_encoding(self) -> str | None:
        """The encoding to convert from, where TF1 would have misread the file or refused it."""
        if marked := _MARKED.get(charset_normalizer.utils.identify_sig_or_bom(self._head)[0]):
            return marked
        options = self._options
        if options["column_names"] is not None and options["column_defaults"] is not None:
            return None
        inferred_rows = options["num_rows_for_inference"]
        lines = self._head.splitlines()[: None if inferred_rows is None else inferred_rows + 1]
        try:
            codecs.getincrementaldecoder(options["encoding"])().decode(b"\n".join(lines))
        except UnicodeDecodeError:
            return self._guessed_encoding(b"\n".join(lines))
        return None

    def _guessed_encoding(self, content: bytes) -> str:
        problem = f"{self._path} is not valid {self._options['encoding']}"
        fix = "Save it as UTF-8, or pass its encoding, as in encoding='cp1251', to get its bytes."
        if (match := _encodings.guess(content, ["cp1252"])) is None:
            raise ValueError(f"{problem}. {fix}")
        warnings.warn(
            f"{problem}, so it is read as {match.encoding}: a guess. {fix}",
            CompatdataWarning,
            stacklevel=1,
        )
        return match.encoding

    def _blanks_are_values(self) -> bool:
        """In one column a blank line is a missing value, which TF1 read unless it was inferring."""
        rows, options = self._sample(self._options["field_delim"]), self._options
        if not rows or len(rows[0]) > 1:
            return False
        if options["column_defaults"] is not None:
            return True
        inferred = options["num_rows_for_inference"]
        return inferred is not None and all(
            map(bytes.strip, self._head.splitlines()[: inferred + 1])
        )

    def _sample(self, separator: str) -> list[list[str]]:
        lines = io.StringIO(self._head_text, newline=None).readlines()
        if len(self._head) == _CHUNK_BYTES:
            lines.pop()
        quoting: Any = csv.QUOTE_MINIMAL if self._options["use_quote_delim"] else csv.QUOTE_NONE
        rows = csv.reader(self._tidied(lines), delimiter=separator, quoting=quoting)
        try:
            return list(itertools.islice(rows, _SAMPLE_ROWS))
        except csv.Error:
            return []

    def check_layout(self) -> None:
        """Name the cause where the first line cannot be the header that it is taken for."""
        separator = self._options["field_delim"]
        rows = self._sample(separator)
        if len(rows) < 2 or not self._options["header"]:
            return
        first, width = rows[0], len(rows[-1])
        if len(first) == 1 and len(self._options["column_names"] or "") != 1:
            for other in _SEPARATORS:
                widths = {len(row) for row in self._sample(other)}
                if other != separator and len(widths) == 1 and widths != {1}:
                    raise ValueError(
                        f"{self._path} separates its columns with {other!r}, not {separator!r}. "
                        f"Pass field_delim={other!r}."
                    )
        filled = sum(bool(cell.strip()) for cell in first)
        # Of two names the first may be blank, which is how pandas heads its index.
        lacks_second_name = len(first) == 2 and not first[1].strip() and bool(rows[1][-1].strip())
        is_title = len(first) < width or (filled == 1 and (len(first) > 2 or lacks_second_name))
        if is_title and self._options["column_names"] is None:
            raise ValueError(
                f"The first line of {self._path}, {separator.join(first)!r}, has {filled} "
                f"name(s) for {width} columns. If a title stands above the header, remove it."
            )

    def _tidied(self, lines: Iterable[str]) -> Iterator[str]:
        """Without blank lines and bare CRs, except inside a quoted value."""
        quoted = False
        for line in lines:
            if not (quoted or self._keeps_blanks or line.strip(" \r\n")):
                continue
            if self._options["use_quote_delim"] and line.count('"') % 2:
                quoted = not quoted
            yield line if quoted else line.rstrip("\r\n") + "\n"

    def _has_blank_line(self) -> bool:
        with self._open() as file:
            tail = b"\n"
            while chunk := file.read(_CHUNK_BYTES):
                if _BLANK_LINE.search(tail + chunk):
                    return True
                tail = chunk[-256:]
        return bool(re.search(rb"\n +\Z", tail))

    def readable_path(self) -> str:
        is_plain = self.encoding is None and self._line_end == "\n"
        if is_plain and (self._keeps_blanks or not self._has_blank_line()):
            return self._path
        path = os.path.join(tempfile.mkdtemp(dir=_copies_folder()), "tidied.csv")
        # Latin-1 maps each byte to itself, so a file that needs no converting keeps its bytes.
        text = {"errors": "surrogateescape", "newline": ""}
        open_copy: Any = gzip.open if self._compressed else open
        encoding = "utf-8" if self.encoding else "latin-1"
        with self._open() as source, open_copy(path, "wt", encoding=encoding, **text) as copy:
            lines = _lines(source, self.encoding or "latin-1", self._line_end)
            copy.writelines(self._tidied(lines))
        return path


def _lines(file: IO[bytes], encoding: str, end: str) -> Iterator[str]:
    chunks, rest = iter(lambda: file.read(_CHUNK_BYTES), b""), ""
    for text in codecs.iterdecode(chunks, encoding, "surrogateescape"):
        *complete, rest = (rest + text).split(end)
        yield from (line + end for line in complete)
    if rest:
        yield rest
