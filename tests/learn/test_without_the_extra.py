import subprocess
import sys

import pytest
from command import SHOP

MAIN = "from roadrunner import cli; status = cli._run(sys.argv[1:])"


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", f"import sys; {code}", *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("command", ["train labels.csv -o MODEL", "extract MODEL PAGES", "run PAGES --like MODEL"])
def test_the_error_says_how_to_install_it(command, tmp_path):
    (tmp_path / "model.safetensors").touch()
    arguments = [{"MODEL": tmp_path, "PAGES": SHOP}.get(each, each) for each in command.split()]
    done = python(f"sys.modules['torch'] = None; {MAIN}; sys.exit(status)", *arguments)
    assert done.returncode == 1
    assert "pip install '.[learn]'" in done.stderr


def test_wrappers_never_import_it():
    done = python(
        f"{MAIN}; sys.exit(status or 'torch' in sys.modules or 'roadrunner.learn' in sys.modules)", "run", SHOP
    )
    assert done.returncode == 0
