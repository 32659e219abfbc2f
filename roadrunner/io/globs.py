"""Expand glob patterns. The standard library's `**` follows links, and never ends where they loop."""

# Paths are strings here, because names must stay as they were typed.
# ruff: noqa: PTH118, PTH207

import glob
import os
import re

from roadrunner.io.file_kinds import is_asset_folder, is_system_folder

WILDCARD = re.compile(r"[*?[]")


def expand(pattern: str, working_folder: str) -> list[str]:
    """The files and folders that match, sorted, without those that lie in a folder that matches too."""
    parts = pattern.replace(os.sep, "/").split("/")
    # A browser's asset folders match only a pattern that asks for them.
    skip_assets = not any(map(is_asset_folder, parts))
    paths = [""]
    for position, part in enumerate(parts, 1):
        separator = "/" if position < len(parts) else ""
        if part == "**":
            paths = [below for path in paths for below in _tree(path, working_folder, skip_assets)]
        elif WILDCARD.search(part):
            paths = [
                path + name + separator
                for path in paths
                for name in glob.iglob(part, root_dir=os.path.join(working_folder, path))
                if not (skip_assets and is_asset_folder(name))
            ]
        else:
            paths = [path + part + separator for path in paths]
    matches: list[str] = []
    for path in sorted({path or "./" for path in paths}, key=lambda path: path.split("/")):
        inside = matches and path.startswith(os.path.join(matches[-1], ""))
        if not inside and os.path.lexists(os.path.join(working_folder, path)):
            matches.append(path)
    return matches


def _tree(path: str, working_folder: str, skip_assets: bool) -> list[str]:
    """A folder and all that are below it, not through links."""
    root = os.path.join(working_folder, path)
    found = []
    for folder, names, _ in os.walk(root):
        names[:] = [
            name for name in names if not is_system_folder(name) and not (skip_assets and is_asset_folder(name))
        ]
        found.append(path + os.path.join(folder, "")[len(root) :].replace(os.sep, "/"))
    return found
