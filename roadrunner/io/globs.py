"""Expand glob patterns. wcmatch does it, because the standard library's `**` never ends where links loop."""

import os

from wcmatch import glob

from roadrunner.io.file_kinds import SYSTEM_FOLDER, is_asset_folder


def expand(pattern: str, working_folder: str) -> list[str]:
    """The files and folders that match, sorted, without those that lie in a folder that matches too."""
    pattern = pattern.replace(os.sep, "/")
    parts = pattern.split("/")
    # A browser's asset folders match only a pattern that asks for them.
    wants_assets = any(map(is_asset_folder, parts))

    def is_clutter(name: str) -> bool:
        return name not in parts and (name == SYSTEM_FOLDER or (is_asset_folder(name) and not wants_assets))

    found = glob.glob(pattern.replace("\\", "\\\\"), flags=glob.GLOBSTAR, root_dir=working_folder)
    matches: list[str] = []
    for *folders, name in sorted(path.replace(os.sep, "/").split("/") for path in found):
        path = "/".join((*folders, name))
        inside = matches and path.startswith(matches[-1].removesuffix("/") + "/")
        if not inside and not any(map(is_clutter, (*folders, name))):
            matches.append(path)
    return matches
