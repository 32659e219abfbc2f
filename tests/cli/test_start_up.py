"""What happens before the first page is read: little is imported, and Ctrl-C ends the run in the usual way."""

import subprocess
import sys

import pytest
from command import SHOP, SHOP_PAGE, run, saved

# Sends the signal as a module is about to be imported: directly, as that fails in its own way, or from a callback.
INTERRUPTING = """
import os, signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
name, module, way = sys.argv[1:4]
del sys.argv[1:4]

def send(*_):
    signal.raise_signal(getattr(signal, name))

def masked():
    try:
        send()
    except KeyboardInterrupt:
        raise ImportError("cannot load") from None

def in_callback():
    type("Garbage", (), {"__del__": send})()
    time.sleep(30)

class Finder:
    def find_spec(self, wanted, *_):
        if wanted == module:
            globals()[way]()

sys.meta_path.insert(0, Finder())
from roadrunner.cli import main
main()
"""


@pytest.mark.parametrize(
    ("name", "module", "way"),
    [
        ("SIGINT", "click", "send"),
        ("SIGTERM", "click", "send"),
        ("SIGINT", "roadrunner.cli.messages", "in_callback"),
        ("SIGINT", "selectolax", "masked"),
    ],
)
def test_a_signal_during_an_import_ends_the_run_as_usual(name, module, way, tmp_path):
    (output := tmp_path / "out.csv").write_text("earlier")
    arguments = [name, module, way, "run", SHOP, "-o", output]
    done = subprocess.run([sys.executable, "-c", INTERRUPTING, *arguments], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "interrupted; no output file was written\n")
    assert output.read_text() == "earlier"


def test_extraction_imports_no_other_command_and_no_inference(tmp_path):
    arguments = ["extract", str(saved(SHOP, tmp_path)), str(SHOP_PAGE), "-o", str(tmp_path / "out.csv")]
    script = f"import sys; from roadrunner.cli import _run; assert _run({arguments!r}) == 0; print(*sys.modules)"
    modules = set(subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split())
    assert "roadrunner.cli.extract" in modules
    assert not modules & {"roadrunner.cli.infer", "roadrunner.cli.edit", "roadrunner.induce", "roadrunner.xpath"}


def test_a_misspelt_command_is_a_usage_error():
    done = run("extrakt")
    assert done.status == 2 and "extrakt" in done.err
