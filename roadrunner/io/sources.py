"""Find the pages that arguments name: files, folders, globs, archives, lists of pages and standard input."""

# Paths are strings here: names must stay as they were typed, and a Path costs more than finding a page does.
# ruff: noqa: PTH109, PTH114, PTH116, PTH118, PTH119, PTH120, PTH123

import json
import os
import re
import stat
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain, groupby
from typing import IO, TYPE_CHECKING

from roadrunner.errors import PageError, RoadrunnerError
from roadrunner.io import file_kinds
from roadrunner.io.compression import DAMAGE, Unpacked
from roadrunner.io.documents import CarriedSource, ColumnNames, Document, FileSource, Location, PageSource, describe
from roadrunner.page.limits import Limits

if TYPE_CHECKING:
    from roadrunner.io.fetches import Absences

__all__ = ["ColumnNames", "Document", "PageSource", "find_pages", "list_entry", "names_a_pipe", "names_many_pages"]

_LIST_SUFFIX = ".pages"
_URL = r"[a-zA-Z][a-zA-Z0-9+.-]+://"
_WILDCARD = r"[*?[]"
_MANY_PAGES = ("archive", "records")


def find_pages(
    arguments: Iterable[str | os.PathLike[str]],
    limits: Limits,
    columns: ColumnNames = ColumnNames(),  # noqa: B008 (immutable)
    absences: "Absences | None" = None,
    *,
    among_others: bool = False,
) -> Iterator[PageSource]:
    """The pages, lazily, in the order of the arguments and within a folder by name.

    An argument that names nothing raises RoadrunnerError at once. A page that is there but is bad comes out as a
    source whose `read` raises PageError. Redirects and pages not found are counted in `absences` as they are met.
    """
    finder = _Finder(limits, columns)
    searches = [finder.plan(os.fspath(argument)) for argument in arguments]
    # Only now, because planning looks ahead and would count some twice.
    finder.absences = Counter() if absences is None else absences
    sources = chain.from_iterable(search() for search in searches)
    return sources if among_others else _or_else(sources, finder.without_pages)


def _or_else(sources: Iterator[PageSource], others: list[PageSource]) -> Iterator[PageSource]:
    first = next(sources, None)
    yield from chain([first], sources) if first else others


def list_entry(source: PageSource) -> str:
    """The line, without its line end, that stands for this page in a list of pages."""
    line = source.address
    return line if line.isprintable() and line == line.strip() and not line.startswith('"') else json.dumps(line)


def names_many_pages(argument: str) -> bool:
    """Whether it is a folder, or has the name of an archive or a list of pages."""
    is_archive = file_kinds.kind_by_name(os.path.basename(argument)) in _MANY_PAGES
    return is_archive or argument.lower().endswith(_LIST_SUFFIX) or stat.S_ISDIR(_mode(argument) or 0)


def names_a_pipe(argument: str) -> bool:
    """Whether it can be read only once."""
    mode = _mode(argument) or _mode(argument.removeprefix("@"))
    return argument == "-" or (mode is not None and not stat.S_ISREG(mode) and not stat.S_ISDIR(mode))


class _Finder:
    def __init__(self, limits: Limits, columns: ColumnNames) -> None:
        self._limits, self._columns = limits, columns
        self.absences: Absences = Counter()
        # A crawl's WARC files may hold only its log or its images. That is a fault only if there is nothing else.
        self.without_pages: list[PageSource] = []
        self._working_folder = os.path.join(os.getcwd(), "")

    def plan(self, argument: str) -> Callable[[], Iterable[PageSource]]:
        """Check an argument, and return the search for its pages."""
        if argument == "-":
            return self._standard_input
        mode = _mode(argument)
        if mode is None:
            return self._plan_absent(argument)
        if stat.S_ISDIR(mode):
            remedy = "name a folder that holds saved HTML pages"
            return _checked(partial(self._folder, argument), f"no pages in the folder {argument!r}; {remedy}")
        if argument.lower().endswith(_LIST_SUFFIX):
            return self._plan_list(argument)
        return partial(self._named, argument, mode)

    def _plan_absent(self, argument: str) -> Callable[[], Iterable[PageSource]]:
        if argument.startswith("@"):
            return self._plan_list(argument[1:])
        if re.match(_URL, argument):
            raise RoadrunnerError(f"{argument!r} is a URL; download the pages first, and name the saved files")
        if archive := _archive_of(argument):
            return partial(self._members, archive, [argument])
        if re.search(_WILDCARD, argument) and "\0" not in argument:
            return _checked(partial(self._glob, argument), f"no pages match {argument!r}; check the pattern")
        raise RoadrunnerError(f"no such file or folder: {argument!r}; check the path")

    def _plan_list(self, path: str) -> Callable[[], Iterable[PageSource]]:
        mode = _mode(path)
        if mode is None:
            raise RoadrunnerError(f"no such list of pages: {path!r}; check the path")
        # A pipe can be read only once.
        lines = partial(_lines, path) if stat.S_ISREG(mode) else list(_lines(path)).__iter__
        # The whole list is read once, so that a fault in it stops the run before any output.
        if not sum(1 for _ in lines()):
            raise RoadrunnerError(f"the list {path!r} is empty; put one page's name on each line")
        return lambda: self._listed(lines(), os.path.dirname(path))

    def _place(self, path: str) -> Location:
        # Not abspath(), which would take "link/.." for the folder that holds the link.
        return Location(path, os.path.join(self._working_folder, path))

    def _standard_input(self) -> Iterator[PageSource]:
        if sys.stdin is None:
            yield CarriedSource("standard input is closed; pipe a page into it", None)
        else:
            yield self._carry(sys.stdin.buffer, None)

    def _carry(self, stream: IO[bytes], place: Location | None) -> PageSource:
        return CarriedSource(Document(stream.read(self._limits.page_bytes + 1)), place)

    def _named(self, path: str, mode: int) -> Iterator[PageSource]:
        """The pages in a file that the user named, which is never passed over."""
        place = self._place(path)
        if not stat.S_ISREG(mode):
            # A pipe, as from the shell's <(...), may exist in this process only.
            try:
                with open(place.absolute, "rb") as stream:
                    yield self._carry(stream, place)
            except OSError as error:
                yield CarriedSource(describe(error), place)
            return
        kind = file_kinds.kind_by_name(os.path.basename(path))
        try:
            kind = self._sniffed(place, kind) if kind in ("unknown", "other") else kind
        except PageError as error:
            yield CarriedSource(str(error), place)
            return
        yield from self._named_archive(place) if kind in _MANY_PAGES else [FileSource(place)]

    def _sniffed(self, place: Location, kind: file_kinds.Kind) -> file_kinds.Kind:
        """What a file is by its first bytes. Raises PageError if that is neither a page nor an archive."""
        try:
            head = self._head(place)
        except (*DAMAGE, PageError):
            return "page"  # Reading it will say what is wrong.
        format = file_kinds.format_of(head)
        # A workbook is a zip too, but one that the user does not mean as an archive.
        if format in file_kinds.ARCHIVE_FORMATS and (kind, format) != ("other", "zip"):
            return "archive"
        if format == "zip" or (not format and _is_other_text(head, kind)):
            raise file_kinds.not_html(f"a .{file_kinds.extension_of(place.given) if kind == 'other' else 'xml'} file")
        return "page"

    def _named_archive(self, place: Location) -> Iterator[PageSource]:
        absent, pages = self.absences.total(), self._archive(place)
        if first := next(pages, None):
            yield from chain([first], pages)
            return
        cause = "the archive holds no HTML pages; check what was packed"
        if self.absences.total() > absent:
            cause = "the archive holds only redirects and pages not found; check the crawl"
        if file_kinds.extension_of(place.given) == "warc":
            self.without_pages.append(CarriedSource(cause, place))
        else:
            yield CarriedSource(cause, place)

    def _met(self, place: Location, kind: file_kinds.Kind) -> Iterator[PageSource]:
        """The pages in a file that a folder or a glob led to."""
        if kind in _MANY_PAGES:
            yield from self._archive(place, named=False)
        elif kind == "page":
            yield FileSource(place)
        elif kind == "unknown":
            try:
                if file_kinds.looks_like_html(self._head(place)):
                    yield FileSource(place)
            except (*DAMAGE, PageError) as error:
                # It may be a page, so it is named.
                yield CarriedSource(describe(error), place)

    def _head(self, place: Location) -> bytes:
        with open(place.absolute, "rb") as file:
            return Unpacked(file, self._limits).read_up_to(file_kinds.SNIFF_BYTES)

    def _archive(self, place: Location, *, named: bool = True) -> Iterator[PageSource]:
        from roadrunner.io.archives import archive_pages

        return archive_pages(place, self._limits, self._columns, self.absences, named=named)

    def _folder(self, root: str) -> Iterator[PageSource]:
        # Links into a tree that is walked anyway would repeat its pages, or loop.
        trees = [os.path.join(os.path.realpath(self._place(root).absolute), "")]
        stack = [self._entries(self._place(root), trees)]
        while stack:
            for found in stack[-1]:
                if isinstance(found, Location):
                    stack.append(self._entries(found, trees))
                    break
                yield found
            else:
                stack.pop()

    def _entries(self, folder: Location, trees: list[str]) -> Iterator[PageSource | Location]:
        """The pages and the subfolders of one folder."""
        try:
            with os.scandir(folder.absolute) as entries:
                names, unusual = [], set()
                for entry in entries:
                    names.append(entry.name)
                    if not entry.is_file(follow_symlinks=False):
                        unusual.add(entry.name)
        except OSError as error:
            yield CarriedSource(describe(error), folder)
            return
        names.sort()
        # With no page beside it, a folder called html_files is the user's own.
        has_pages = any(file_kinds.kind_in_folder(name) == "page" for name in names)
        given, absolute = os.path.join(folder.given, ""), os.path.join(folder.absolute, "")
        for name in names:
            place = Location(given + name, absolute + name)
            mode = _mode(place.absolute) if name in unusual else stat.S_IFREG
            if mode is None:
                if file_kinds.kind_in_folder(name) in ("page", *_MANY_PAGES):
                    yield CarriedSource("the link leads nowhere; restore the file or remove the link", place)
            elif stat.S_ISREG(mode):
                yield from self._met(place, file_kinds.kind_in_folder(name))
            elif stat.S_ISDIR(mode):
                passed_over = file_kinds.is_system_folder(name) or (has_pages and file_kinds.is_asset_folder(name))
                if not passed_over and _is_new(place.absolute, trees):
                    yield place

    def _glob(self, pattern: str) -> Iterator[PageSource]:
        from roadrunner.io.globs import expand

        for match in expand(pattern, self._working_folder):
            place = self._place(match)
            mode = _mode(place.absolute) or stat.S_IFREG
            if stat.S_ISREG(mode):
                yield from self._met(place, file_kinds.kind_in_folder(os.path.basename(match)))
            elif stat.S_ISDIR(mode):
                yield from self._folder(match)

    def _listed(self, lines: Iterable[str], list_folder: str) -> Iterator[PageSource]:
        # Neighbouring members of one archive are found in one pass over it.
        located = (self._locate(line, list_folder) for line in lines)
        for archive, group in groupby(located, key=lambda found: found[2]):
            if archive:
                yield from self._members(archive, (path for path, _, _ in group))
                continue
            for path, mode, _ in group:
                if mode is None:
                    yield CarriedSource("the listed page is not there; check the path", self._place(path))
                else:
                    yield from self._folder(path) if stat.S_ISDIR(mode) else self._named(path, mode)

    def _locate(self, line: str, list_folder: str) -> tuple[str, int | None, str | None]:
        """A listed page's path, its file mode, and the archive that it is in."""
        for path in (line, os.path.join(list_folder, line)):
            mode = _mode(path)
            archive = _archive_of(path) if mode is None else None
            if mode is not None or archive:
                return path, mode, archive
        return line, None, None

    def _members(self, archive: str, addresses: Iterable[str]) -> Iterator[PageSource]:
        place = self._place(archive)
        found = dict.fromkeys((address[len(archive) + 1 :] for address in addresses), False)
        cause = "the archive has no such page; check the name"
        for source in self._archive(place):
            if source.member in found:
                found[source.member] = True
                yield source
            elif source.member is None and isinstance(source, CarriedSource):
                cause = str(source.content)
        yield from (CarriedSource(cause, place, member) for member, seen in found.items() if not seen)


def _mode(path: str) -> int | None:
    """The kind of file at a path, or None if there is none. A file that may not be looked at fails when read."""
    try:
        return os.stat(path).st_mode
    except PermissionError:
        return stat.S_IFREG
    except (OSError, ValueError):
        return None


def _is_other_text(head: bytes, kind: file_kinds.Kind) -> bool:
    """Whether a file that is not named as a page is something else, though it may quote HTML."""
    if kind == "other":
        return bool(head.strip()) and not file_kinds.starts_as_html(head)
    return head.lstrip().startswith(b"<?xml") and not file_kinds.looks_like_html(head)


def _archive_of(address: str) -> str | None:
    """The file that a path such as `site.zip/a/b.html` leads through."""
    for slash in re.finditer("(?<=.)/", address):
        path = address[: slash.start()]
        mode = _mode(path)
        if mode is None:
            break
        if stat.S_ISREG(mode):
            return path if file_kinds.kind_by_name(os.path.basename(path)) != "page" else None
    return None


def _is_new(folder: str, trees: list[str]) -> bool:
    """Whether a subfolder still has to be walked. `trees` are the real paths of the root and of links followed."""
    if len(trees) == 1 and not os.path.islink(folder):
        return True
    real = os.path.join(os.path.realpath(folder), "")
    if not os.path.islink(folder):
        return real not in trees
    if any(real.startswith(tree) or tree.startswith(real) for tree in trees):
        return False
    trees.append(real)
    return True


def _checked(search: Callable[[], Iterator[PageSource]], message: str) -> Callable[[], Iterator[PageSource]]:
    # The search starts anew later, so that many arguments do not all hold their listings at once.
    if next(search(), None) is None:
        raise RoadrunnerError(message)
    return search


def _lines(path: str) -> Iterator[str]:
    try:
        with open(path, encoding="utf-8-sig", errors="surrogateescape") as file:
            for line in map(str.strip, file):
                if "\0" in line:
                    raise RoadrunnerError(f"the list {path!r} is not UTF-8 text; put one page's name on each line")
                if line.startswith('"'):
                    with suppress(ValueError):
                        line = os.fsdecode(os.fsencode(json.loads(line)))
                if line:
                    yield line
    except OSError as error:
        raise RoadrunnerError(f"the list {path!r} {describe(error)}") from error
