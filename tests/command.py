"""Runs the command: in this process, which is quick, or in its own where signals and streams matter."""

import csv
import io
import sys
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import roadrunner
from roadrunner import cli

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
SHOP, AUTHORS, TELESCOPES = EXAMPLES / "shop", EXAMPLES / "authors", EXAMPLES / "telescopes"
SHOP_PAGE = SHOP / "page-1.html"
PROCESS = [sys.executable, str(ROOT / "cli.py")]


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))

    @property
    def values(self):
        """The rows without `_source`."""
        return [list(row.values())[1:] for row in self.rows]


class _Terminal(io.BytesIO):
    def isatty(self):
        return True


def run(*arguments, stdin=b"", terminal=False):
    out, err = (io.TextIOWrapper(_Terminal() if terminal else io.BytesIO(), "utf-8") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err), mock.patch("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin))):
        status = cli._run([str(argument) for argument in arguments])
    return Done(status, *(stream.detach().getvalue().decode() for stream in (out, err)))


@cache
def wrapper_of(folder):
    return roadrunner.infer(folder)


def saved(folder, place):
    """The file of an example site's wrapper."""
    path = place / f"{folder.name}.json"
    wrapper_of(folder).save(path)
    return path


def write_pages(folder, pages):
    """`pages` maps names to text or bytes."""
    for name, content in pages.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def shop_page(old="", new=""):
    html = SHOP_PAGE.read_text("utf-8")
    assert old in html
    return html.replace(old, new)
