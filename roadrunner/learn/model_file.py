"""A model on disk: a folder with its weights as safetensors, and all else as JSON. Neither holds code."""

import json
from hashlib import sha256
from importlib import import_module
from pathlib import Path
from typing import Any

import safetensors.torch
import torch

from roadrunner.errors import RoadrunnerError
from roadrunner.io.files import check_writable, output_folder, whole_files
from roadrunner.learn.fitting import best_device
from roadrunner.learn.values import Attribute

# The version also stands for how pages become numbers. A change to the cleaning or the traits needs a new one.
FORMAT, VERSION = "roadrunner model", 1
DESCRIPTION, WEIGHTS = "model.json", "model.safetensors"
# The class of each kind of network, with its module, which is imported only when needed.
_KINDS = {"FreeDom": "freedom", "DomLm": "dom_lm", "PairReader": "label_pairs", "QuestionReader": "questions"}
_TRAIN_AGAIN = "copy it again, or train a new one"


def check_folder(folder: Path) -> None:
    """Fails if a model cannot be saved there, or would take the place of something else."""
    check_writable(folder, folder=True)
    if (folder / DESCRIPTION).exists() or (folder / WEIGHTS).exists():
        try:
            _description(folder)
        except RoadrunnerError:
            raise RoadrunnerError(f"{folder} holds files that a model would replace; name a new folder") from None


def write(folder: Path, network: Any, attributes: list[Attribute]) -> None:
    check_folder(folder)
    weights = safetensors.torch.save({name: each.cpu().contiguous() for name, each in network.state_dict().items()})
    description = {
        "format": FORMAT,
        "version": VERSION,
        "kind": type(network).__name__,
        "sha256": sha256(weights).hexdigest(),
        "attributes": [attribute._asdict() for attribute in attributes],
        "settings": network.settings,
    }
    with output_folder(folder), whole_files([folder / DESCRIPTION, folder / WEIGHTS]) as (first, second):
        first.write(json.dumps(description, indent=1).encode())
        second.write(weights)


def read(folder: Path) -> tuple[Any, list[Attribute]]:
    description = _description(folder)
    if description.get("version") != VERSION:
        raise RoadrunnerError(f"the model {folder} is of format {description.get('version')}; upgrade roadrunner")
    try:
        weights = (folder / WEIGHTS).read_bytes()
        if sha256(weights).hexdigest() != description["sha256"]:
            raise ValueError(f"{WEIGHTS} is not the one that was saved")
        kind = getattr(import_module(f"roadrunner.learn.{_KINDS[description['kind']]}"), description["kind"])
        with torch.random.fork_rng([]):  # a new network draws weights, which is no business of the caller's
            network = kind(description["settings"])
        network.load_state_dict(safetensors.torch.load(weights))
        attributes = [Attribute(**each) for each in description["attributes"]]
    except Exception as error:  # the tokenizer's library raises no narrower one
        cause = str(error).partition("\n")[0]
        raise RoadrunnerError(f"the model {folder} is damaged ({cause}); {_TRAIN_AGAIN}") from error
    return network.to(best_device()).eval(), attributes


def _description(folder: Path) -> dict[str, Any]:
    try:
        description = json.loads((folder / DESCRIPTION).read_bytes())
    except OSError:
        description = None
    except ValueError:
        raise RoadrunnerError(f"the model {folder} is damaged ({DESCRIPTION} is not JSON); {_TRAIN_AGAIN}") from None
    if not isinstance(description, dict) or description.get("format") != FORMAT:
        raise RoadrunnerError(f"{folder} is no model; name a folder that `roadrunner train` made")
    return description
