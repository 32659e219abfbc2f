"""Wrapper files saved by releases open whole, for good. Their files here must never be regenerated or edited."""

import json
from pathlib import Path

import pytest
from command import run

import roadrunner

FILES = sorted((Path(__file__).parent / "data").glob("format-*/*.json"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_file_gives_the_same_output(path, tmp_path, monkeypatch):
    monkeypatch.chdir(path.parent)
    roadrunner.load(path).save(tmp_path / "again.json")
    assert roadrunner.load(tmp_path / "again.json") == roadrunner.load(path)
    page = path.with_suffix(".html").name
    assert run("extract", path, page).out == path.with_suffix(".csv").read_text("utf-8")
    found = json.loads(run("extract", path, page, "--typed", "--format", "jsonl").out)
    wanted = json.loads(path.with_suffix(".jsonl").read_text("utf-8"))
    # The fit may improve between releases.
    assert list((found | {"_fit": 1}).items()) == list((wanted | {"_fit": 1}).items())
