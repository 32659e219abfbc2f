"""Models that learn from a few labelled sites, and then read single pages of any site of that kind.

The API is what `__all__` lists. It needs the extra `learn`, and the rest of the package never imports it.
"""

from importlib.util import find_spec

from roadrunner.errors import RoadrunnerError

if not all(map(find_spec, ("torch", "transformers", "safetensors"))):
    raise RoadrunnerError("models need the extra `learn`; in a clone of the project, run: pip install '.[learn]'")

from roadrunner.learn.trained import Model, load
from roadrunner.learn.training import train

__all__ = ["Model", "load", "train"]
