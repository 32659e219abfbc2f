"""Puts a report together: one HTML file that holds its style, its script and its data, and may load nothing."""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from importlib.resources import files
from string import Template

from roadrunner.extract.extractor import Extractor, Style
from roadrunner.grammar.terms import Element
from roadrunner.io.pages import Given, Input, open_page
from roadrunner.page.limits import MB
from roadrunner.page.parser import Parsing
from roadrunner.report.contents import contents_of
from roadrunner.report.page_names import shortened, without_shared_folder
from roadrunner.report.sample import GOOD_FIT, SHOWN, Tally, check_pages
from roadrunner.schema.model import Schema

_SCRIPTS = (
    "model.js",
    "patterns.js",
    "choice.js",
    "command.js",
    "frame.js",
    "grid.js",
    "record.js",
    "panels.js",
    "app.js",
)
# What the copied command says for a wrapper or pages that it has no path of.
WRAPPER_STAND_IN, PAGE_STAND_IN, FOLDER_STAND_IN = "wrapper.json", "page.html", "pages"


def build_report(
    grammar: Element,
    schema: Schema,
    sources: Iterable[Input],
    how: Parsing,
    *,
    wrapper_path: str = WRAPPER_STAND_IN,
    page_paths: Sequence[str] = (FOLDER_STAND_IN,),
    sample: int = SHOWN,
    tally: Tally | None = None,
) -> str:
    """`tally` is filled with what happened to the pages."""
    tally = tally or Tally()
    check_pages(sources, Extractor(grammar, schema, Style(), schema.table()), how, sample, tally)
    data = contents_of(grammar, schema, [open_page(each.source, how) for each in tally.shown])
    names = dict(zip(map(id, tally.checked), without_shared_folder([each.name for each in tally.checked]), strict=True))
    short_names = shortened([names[id(each)] for each in tally.shown])
    for page, each, short in zip(data["pages"], tally.shown, short_names, strict=True):
        page |= {
            "name": names[id(each)],
            "shortName": short,
            "fit": each.fit,
            "error": each.error,
            "path": _path(each.source),
        }
    shown = {id(each): number for number, each in enumerate(tally.shown)}
    data |= {
        "wrapper": wrapper_path,
        "paths": page_paths,
        "options": _options(how),
        "found": tally.found,
        "goodFit": GOOD_FIT,
        "checked": [
            {"name": names[id(each)], "fit": each.fit, "error": each.error, "page": shown.get(id(each))}
            for each in sorted(tally.checked, key=lambda each: each.fit)
        ],
        "pageStyle": _asset("page.css"),
    }
    script = '"use strict";\n' + "\n".join(map(_asset, _SCRIPTS))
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
