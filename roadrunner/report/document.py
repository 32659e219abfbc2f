"""Puts a report together: one HTML file that holds its style, its script and its data, and may load nothing."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from roadrunner.grammar.terms import Element
from roadrunner.io.pages import Given, Input, open_page
from roadrunner.page.limits import MB
from roadrunner.page.parser import Parsing
from roadrunner.report.contents import contents_of
from roadrunner.report.page_checks import GOOD_FIT, PageChecks
from roadrunner.report.page_names import shortened, without_shared_folder
from roadrunner.schema.model import Schema

_SCRIPTS = ("model", "patterns", "choice", "command", "frame", "grid", "record", "panels", "app")
# What the copied command says for a wrapper or pages that it has no path of.
WRAPPER_STAND_IN, PAGE_STAND_IN, FOLDER_STAND_IN = "wrapper.json", "page.html", "pages"


def build_report(grammar: Element, schema: Schema, sources: Iterable[Input], how: Parsing, sample: int | None) -> str:
    return report_of(grammar, schema, PageChecks(grammar, schema, sources, how, sample), how)


def report_of(
    grammar: Element,
    schema: Schema,
    checks: PageChecks,
    how: Parsing,
    wrapper_path: str = WRAPPER_STAND_IN,
    page_paths: Sequence[str] = (FOLDER_STAND_IN,),
) -> str:
    data = contents_of(grammar, schema, [open_page(each.source, how) for each in checks.shown])
    names = without_shared_folder([each.name for each in checks.checked])
    checked = {
        id(each): {"name": name, "fit": each.fit, "error": each.error, "problems": each.problems, "page": None}
        for each, name in zip(checks.checked, names, strict=True)
    }
    short_names = shortened([str(checked[id(each)]["name"]) for each in checks.shown])
    for number, (each, short) in enumerate(zip(checks.shown, short_names, strict=True)):
        data["pages"][number] |= checked[id(each)] | {"shortName": short, "path": _path(each.source)}
        checked[id(each)]["page"] = number
    data |= {"wrapper": wrapper_path, "paths": page_paths, "options": _options(how), "pageStyle": _asset("page.css")}
    data |= {"found": checks.found, "goodFit": GOOD_FIT, "problems": checks.problems, "checked": [*checked.values()]}
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    # With no `<` in it, nothing in the data can end its element. A file's name may hold what UTF-8 cannot.
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
    return Template(_asset("report.html")).substitute(
        style=_asset("report.css"),
        script=script,
        digest=b64encode(sha256(script.encode()).digest()).decode(),
        data=text.encode("utf-8", "backslashreplace").decode(),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _path(source: Input) -> str:
    return PAGE_STAND_IN if isinstance(source, Given) or source.path is None else source.address


def _options(how: Parsing) -> Sequence[str]:
    """The options that make `pick` and `extract` read a page as the report did."""
    usual = Parsing()
    options = {
        "--parser": (how.parser, usual.parser),
        "--encoding": (how.encoding, usual.encoding),
        "--url-column": (how.url_column, usual.url_column),
        "--html-column": (how.html_column, usual.html_column),
        "--max-depth": (how.limits.depth, usual.limits.depth),
        "--max-page-size": (how.limits.page_bytes / MB, usual.limits.page_bytes / MB),
        "--max-unpacked-size": (how.limits.unpacked_bytes / MB, usual.limits.unpacked_bytes / MB),
    }
    return [word for option, (value, default) in options.items() if value != default for word in (option, str(value))]
