"""Makes a report with the command, and works it in a browser as a user would."""

import csv
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import chdir

from command import EXAMPLES, ROOT, run

import roadrunner

# The copied command calls `roadrunner`, which need not be on PATH.
DEFINITION = 'roadrunner() { "$PYTHON" "$LAUNCHER" "$@"; }\n'
STRANGER = "<html><title>Sign in</title><body><form>Please sign in<input type=password></form></body></html>"
CELLS = "rows => rows.map(row => [...row.querySelectorAll('td')].map(cell => cell.textContent))"


def shell(line, folder):
    environment = os.environ | {"PYTHON": sys.executable, "LAUNCHER": str(ROOT / "cli.py")}
    return subprocess.run(["sh", "-c", DEFINITION + line], cwd=folder, env=environment, capture_output=True, text=True)


def data_of(html):
    return json.loads(re.search(r'id="data">(.*?)</script>', html, re.DOTALL)[1])


def prepare(folder, site):
    """`site` is an example's name, or pages by their file names. Their wrapper is saved as `w.json`."""
    if isinstance(site, str):
        shutil.copytree(EXAMPLES / site, folder / "pages")
    else:
        (folder / "pages").mkdir()
        for name, html in site.items():
            (folder / "pages" / name).write_text(html, "utf-8")
    wrapper = roadrunner.infer(folder / "pages")
    wrapper.save(folder / "w.json")
    return wrapper


def write_report(folder, pages="pages", *options):
    with chdir(folder):
        done = run("report", "w.json", pages, "-o", "report.html", *options)
    assert done.status in (0, 3), done.err
    return (folder / "report.html").as_uri()


def csv_of(command, folder):
    """The head and rows of the file that a report's command makes, without `_source`."""
    done = shell(command, folder)
    assert done.returncode in (0, 3), (command, done.stderr)
    with (folder / shlex.split(command)[-1]).open(newline="", encoding="utf-8") as file:
        # The CSV guards cells that a spreadsheet would run.
        return [[re.sub(r"^'(?=[-+=@])", "", cell) for cell in row[1:]] for row in csv.reader(file)]


class Report:
    """The report of a folder's `pages`, open in a browser."""

    def __init__(self, tab, folder, pages="pages", *options):
        self.tab, self.folder, self.pages = tab, folder, folder / pages
        tab.goto(write_report(folder, pages, *options))
        tab.wait_for_selector(".ready")
        self.frame = tab.frame_locator("#frame")

    def value(self, text):
        return self.frame.locator("r-t").get_by_text(text, exact=True).first

    def cell(self, text):
        return self.tab.locator("#rows td").filter(has=self.tab.get_by_text(text, exact=True)).first

    def click(self, *texts):
        for text in texts:
            self.value(text).click()

    def press(self, label):
        self.tab.get_by_role("button", name=label).first.click()

    def text(self, selector):
        return self.tab.text_content(selector)

    def texts(self, selector):
        return self.tab.locator(selector).all_text_contents()

    def heads(self, grid="#preview"):
        return self.texts(f"{grid} thead th")[1:]

    def rows(self, grid="#preview"):
        return self.tab.eval_on_selector_all(f"{grid} tbody tr", CELLS)

    @property
    def tables(self):
        return self.tab.eval_on_selector_all("#table option", "options => options.map(option => option.value)")

    @property
    def command(self):
        return self.text("#command")

    def assert_shows(self, wrapper, grid, table=None):
        assert self.heads(grid) == wrapper.columns(table)
        rows = wrapper.rows([self.pages], table=table)
        assert self.rows(grid) == [[text or "" for text in list(row.values())[1:]] for row in rows]

    def assert_command_gives_what_is_shown(self):
        grid = "#preview" if self.tab.is_visible("#preview") else "#rows"
        assert csv_of(self.command, self.folder) == [self.heads(grid), *self.rows(grid)], self.command
