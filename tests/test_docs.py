"""The manual's examples give the output that it shows."""

import doctest
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.M | re.S)


def run_commands(block):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
        settings = os.environ | {"PATH": path, "no_proxy": "127.0.0.1"}
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", env=settings)
        assert done.returncode in (0, 3), f"{command}\n{done.stderr}"
        pattern = "".join("(?:.*\n)*" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
        assert re.fullmatch(pattern, done.stdout), f"{command}\n{done.stdout}"


@pytest.fixture
def address(tmp_path):
    """Of the walkthrough's web server, which gets a free port here."""
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")
    ) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_examples(page, tmp_path, monkeypatch, request):
    text = page.read_text("utf-8")
    if "$ wget" in text:
        if not shutil.which("wget"):
            pytest.skip("wget is not installed")
        text = text.replace("127.0.0.1:8000", request.getfixturevalue("address"))
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, block in BLOCK.findall(text):
        if language == "console":
            run_commands(block)
        else:
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE)
            assert runner.run(test, clear_globs=False).failed == 0
            names = test.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)", page.read_text("utf-8"))
    assert [link for link in links if not leads_somewhere(page.parent / (link[0] or page.name), link[1])] == []


def leads_somewhere(path, anchor):
    if not anchor or not path.exists():
        return path.exists()
    headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
    return anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
