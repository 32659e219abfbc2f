"""What programs written against a release may use. Additions pass; nothing listed here may go or change."""

import inspect
import typing

import click
import pytest

import roadrunner
from roadrunner.cli import commands

READ = "parser=..., encoding=..., limits=..."
STYLE = "typed=False, absolute_urls=False, base_url=None"
# A default of `...` is not pinned.
CALLS = {
    "Limits": "page_bytes=..., depth=..., unpacked_bytes=...",
    "cluster": f"pages, *, {READ}",
    "infer": f"pages, *, like=(), update=None, sample=None, explain=None, {READ}",
    "load": "path",
    "match": f"wrapper, page, *, {READ}",
    "normalize": f"page, *, {READ}",
    "Wrapper.accepts": f"self, page, *, {READ}",
    "Wrapper.check": f"self, pages, *, {READ}",
    "Wrapper.columns": "self, table=None",
    "Wrapper.edit": "self, *, rename=None, keep=None, drop=(), main=None",
    "Wrapper.extract": f"self, page, *, {STYLE}, {READ}",
    "Wrapper.pairs": f"self, pages, *, {READ}",
    "Wrapper.pick": f"self, page, examples, *, pages=(), {READ}",
    "Wrapper.report": f"self, pages, *, sample=None, {READ}",
    "Wrapper.rows": f"self, pages, *, table=None, fields=None, {STYLE}, list_separator=' | ', strict=False, jobs=1, "
    f"executor=None, {READ}",
    "Wrapper.save": "self, path, *, examples=True",
    "Wrapper.xpaths": "self",
}
PROPERTIES = ["grammar", "main_table", "tables"]
BASES = {
    "RoadrunnerError": Exception,
    "PageError": roadrunner.RoadrunnerError,
    "WrapperError": roadrunner.RoadrunnerError,
    "RoadrunnerWarning": UserWarning,
}

# An option is `NAMES` for a flag, `NAMES=` if it takes a value, `NAMES=...` if it may be repeated, or `NAMES=A|B`.
READING = "--encoding= --parser=lexbor|html5lib --max-page-size= --max-depth= --max-unpacked-size="
WRITING = (
    "-o/--output= --format=csv|tsv|json|jsonl|parquet|xlsx|sqlite --table= --fields=... --all-tables --pairs --typed "
    "--absolute-urls --base-url= --list-separator= --bom --allow-formulas --strict -j/--jobs= --scheduler="
)
# For each command: the shortest line that it takes, whether more arguments may follow, and its options.
COMMANDS = {
    "run": ("PAGES", True, f"{WRITING} --sample= {READING}"),
    "infer": ("PAGES -o X", True, f"-o/--output= --like=... --update= --sample= --no-examples --explain {READING}"),
    "extract": ("WRAPPER PAGES", True, f"{WRITING} {READING}"),
    "show": ("WRAPPER", False, "--all --grammar --xpath --format=text|json"),
    "normalize": ("PAGE", False, f"--tokens {READING}"),
    "check": ("WRAPPER PAGES", True, f"-o/--output= --format=text|json|jsonl {READING}"),
    "cluster": ("PAGES", True, f"-o/--output= --format=csv|tsv|json|jsonl {READING}"),
    "pick": ("WRAPPER PAGE a=b -o X", True, f"-o/--output= --pages=... {READING}"),
    "edit": ("WRAPPER", False, "--rename=... --keep=... --drop=... --main= -o/--output="),
    "report": ("WRAPPER PAGES -o X", True, f"-o/--output= --sample= {READING}"),
}


def parameters_of(function):
    """With the keys of `**options: Unpack[...]` spelt out."""
    found = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            [options] = typing.get_args(parameter.annotation)
            found |= {
                key: inspect.Parameter(key, parameter.KEYWORD_ONLY, default=...) for key in options.__optional_keys__
            }
        else:
            found[name] = parameter
    return found


def test_the_public_names_stay():
    assert {name.partition(".")[0] for name in (*CALLS, *BASES)} <= set(roadrunner.__all__)
    assert all(issubclass(getattr(roadrunner, name), base) for name, base in BASES.items())
    assert all(isinstance(getattr(roadrunner.Wrapper, name), property) for name in PROPERTIES)


@pytest.mark.parametrize("name", CALLS)
def test_a_released_call_still_binds(name):
    released = inspect.signature(eval(f"lambda {CALLS[name]}: None")).parameters
    now = parameters_of(eval(f"roadrunner.{name}"))
    for position, old in enumerate(released.values()):
        new = now[old.name]
        assert new.kind in (old.kind, old.POSITIONAL_OR_KEYWORD), old.name
        assert old.kind is old.KEYWORD_ONLY or list(now)[position] == old.name
        assert old.default is old.empty or new.default is not new.empty, f"{old.name} is now required"
        assert old.default in (old.empty, ..., new.default), f"{old.name} has another default"
    assert [new.name for new in now.values() if new.name not in released and new.default is new.empty] == []


def command_named(name):
    command = commands.roadrunner.get_command(click.Context(commands.roadrunner), name)
    assert command is not None
    return command


@pytest.mark.parametrize("name", COMMANDS)
def test_a_released_command_takes_the_same_arguments(name):
    shortest, takes_more, _ = COMMANDS[name]
    for line in (shortest, f"{shortest} c=d")[: 1 + takes_more]:
        command_named(name).make_context(name, line.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_a_released_command_keeps_its_options(name):
    now = {spelling: option for option in command_named(name).params for spelling in option.opts}
    for released in COMMANDS[name][2].split():
        spellings, takes_value, values = released.partition("=")
        for option in (now[spelling] for spelling in spellings.split("/")):
            assert option.is_flag == (not takes_value), released
            assert option.multiple or values != "...", released
            if "|" in values:
                assert set(values.split("|")) <= set(option.type.choices), released


@pytest.mark.parametrize("flag", ["--version", "--help", "-h"])
def test_the_command_keeps_its_own_flags(flag, capsys):
    assert commands.run([flag]) == 0
    assert "roadrunner" in capsys.readouterr().out
