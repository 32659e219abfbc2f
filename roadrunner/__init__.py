"""Turns same-template web pages into a clean table, with no labels or selectors.

The API is what `__all__` lists, and `roadrunner.learn`. All other modules are private.
"""

from importlib import import_module

from roadrunner.errors import PageError, RoadrunnerError, RoadrunnerWarning, WrapperError

TYPE_CHECKING = False  # `typing` is slow to import, and until that is done the command cannot answer Ctrl-C
if TYPE_CHECKING:
    from roadrunner.api import cluster, infer, infer_all, match, normalize, query
    from roadrunner.page.limits import Limits
    from roadrunner.sites import Wrappers, load_all
    from roadrunner.wrapper import Wrapper, load

__all__ = [
    "Limits",
    "PageError",
    "RoadrunnerError",
    "RoadrunnerWarning",
    "Wrapper",
    "WrapperError",
    "Wrappers",
    "cluster",
    "infer",
    "infer_all",
    "load",
    "load_all",
    "match",
    "normalize",
    "query",
]

if not TYPE_CHECKING:
    # Imported on first use, so that `--help` loads no parser and extraction loads no matcher.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'roadrunner' has no attribute {name!r}")
        homes = {
            "Limits": "page.limits",
            "Wrapper": "wrapper",
            "load": "wrapper",
            "Wrappers": "sites",
            "load_all": "sites",
        }
        return getattr(import_module(f"roadrunner.{homes.get(name, 'api')}"), name)

    def __dir__():
        return __all__
