"""The library's functions that start from pages."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar, Unpack

from roadrunner.errors import PageError, RoadrunnerError, warn
from roadrunner.induce.classes import signature_of, sort_into_classes
from roadrunner.inference import Account, infer_from
from roadrunner.io.pages import Input, PageLike, Pages, as_given, many_pages, one_page, open_page
from roadrunner.learner import learn
from roadrunner.page.parser import Page, Parsing, ReadOptions
from roadrunner.wrapper import Wrapper, warn_of_guess

if TYPE_CHECKING:
    from roadrunner.choose.named import Pairing
    from roadrunner.choose.wishes import Wish

_In = TypeVar("_In", bound=Input)


def infer(
    pages: Pages,
    *,
    want: Sequence[str] | Mapping[str, str] | None = None,
    rows: str | None = None,
    like: Wrapper | Sequence[Wrapper] = (),
    update: Wrapper | None = None,
    sample: int | None = None,
    explain: Callable[[str], None] | None = None,
    **options: Unpack[ReadOptions],
) -> Wrapper:
    """The wrapper of the pages' template. Pages that are left out are named in warnings.

    `want` names the columns, or maps each name to a few words or a question that it answers.
    `rows` says what a row is: a CSS selector, an XPath, or "page".
    `like` are wrappers of other sites, whose names and columns the new one gets.
    `update` is a wrapper to widen, keeping its names and edits. `sample` is the number of pages to learn from.
    `explain`, such as `print`, is given each mismatch with the candidates that were tried.
    """
    how, account = Parsing(**options), Account()
    models = [_wrapper(each) for each in (like if isinstance(like, list | tuple) else [like])]
    wishes = wishes_in(want, models)
    if wishes and update is not None:
        other = "like" if models else "want"
        raise RoadrunnerError(f"update keeps the wrapper's own names, so it cannot be combined with {other}; pass one")
    earlier = None if update is None else (_wrapper(update)._grammar, update._schema)
    wrapper = Wrapper(*infer_from(many_pages(pages, how), how, account, sample, earlier, explain, rows))
    for encoding, name in account.guessed.items():
        warn_of_guess(encoding, name)
    for name, cause in account.left_out:
        warn(f"{name} was left out: {cause}")
    wrapper, pairings = with_wishes(wrapper, wishes, account)
    for pairing in pairings:
        if not pairing.found or (pairing.is_close and want is not None):
            warn(pairing.description)
    return wrapper._with_checked_xpaths(account.sample, how)


def wishes_in(want: Sequence[str] | Mapping[str, str] | None, models: Sequence[Wrapper]) -> list["Wish"]:
    if want is None and not models:
        return []
    from roadrunner.choose.wishes import wishes_for

    return wishes_for(want, [(model._grammar, model._schema) for model in models])


def with_wishes(wrapper: Wrapper, wishes: Sequence["Wish"], account: Account) -> tuple[Wrapper, list["Pairing"]]:
    if not wishes:
        return wrapper, []
    from roadrunner.choose.named import fill, offered_by

    sample = [open_page(source, account.how) for source in account.sample]
    tables = offered_by(wrapper._grammar, wrapper._schema, sample)
    schema, pairings = fill(wrapper._grammar, wrapper._schema, tables, wishes)
    return Wrapper(wrapper._grammar, schema), pairings


def match(wrapper: Wrapper, page: PageLike, **options: Unpack[ReadOptions]) -> Wrapper:
    """One step of the matcher: a wrapper that accepts this page too. Its fields keep their names."""
    earlier = _wrapper(wrapper)._grammar, wrapper._schema
    return Wrapper(*learn([_open_one(page, Parsing(**options))], earlier))


def _open_one(page: PageLike, how: Parsing) -> Page:
    opened = open_page(one_page(page, how), how)
    if opened.guessed_encoding:
        warn_of_guess(opened.guessed_encoding, opened.name or "the page")
    return opened


def _wrapper(given: object) -> Wrapper:
    if not isinstance(given, Wrapper):
        raise RoadrunnerError(f"a {type(given).__name__} is not a wrapper; pass what infer() or load() returns")
    return given


def cluster(pages: Pages, **options: Unpack[ReadOptions]) -> list[list[PageLike]]:
    """The pages, as given, in groups of one template each, the largest first. Files come as their Paths."""
    how = Parsing(**options)
    groups = group_sources(many_pages(pages, how), how, lambda name, cause: warn(f"{name} was left out: {cause}"))
    return [[as_given(source) for source in group] for group in groups]


def group_sources(sources: Iterable[_In], how: Parsing, skip: Callable[[str, str], None]) -> list[list[_In]]:
    readable, signatures = [], []
    for number, source in enumerate(sources, 1):
        try:
            signatures.append(signature_of(open_page(source, how).root))
            readable.append(source)
        except PageError as error:
            skip(source.name or f"page {number}", str(error))
    return [[readable[index] for index in members] for members in sort_into_classes(signatures)]


def normalize(page: PageLike, **options: Unpack[ReadOptions]) -> str:
    """The page as well-formed XHTML, without scripts, styles and comments."""
    from roadrunner.page.xhtml import to_xhtml

    return to_xhtml(_open_one(page, Parsing(**options)).root)
