"""The page in an MHTML file, which is how a browser saves a page with its images as one file."""

import email
from email.errors import CloseBoundaryNotFoundDefect
from email.message import Message

from roadrunner.errors import PageError
from roadrunner.io.fetches import HTML_TYPES

_TRANSFER_ENCODINGS = ("quoted-printable", "base64", "binary", "8bit", "7bit")


def main_part(data: bytes) -> tuple[bytes, str | None, str | None]:
    """The page's bytes, its charset and its URL. Frames and images are left out."""
    try:
        whole = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"))
        page = _page_in(whole)
    except RecursionError:
        raise _damaged("its parts nest without end") from None
    html = page.get_payload(decode=True)
    if page.defects or str(page.get("Content-Transfer-Encoding", "binary")).lower() not in _TRANSFER_ENCODINGS:
        raise _damaged("the page cannot be decoded")
    assert isinstance(html, bytes)
    url = page["Content-Location"] or whole["Snapshot-Content-Location"] or whole["Content-Location"]
    # A long URL is folded over several lines.
    return html, page.get_content_charset(), "".join(str(url).split()) if url else None


def _page_in(whole: Message) -> Message:
    if whole.get_content_maintype() == "multipart" and not whole.is_multipart():
        raise _damaged("it has no parts")
    # The page is the part that `start` names, or else the first. Any later HTML part is a frame.
    parts, start = [part for part in whole.walk() if not part.is_multipart()], whole.get_param("start")
    page = next((part for part in parts if start and part["Content-ID"] == start), parts[0])
    if page.get_content_type() not in HTML_TYPES:
        raise PageError(f"the MHTML file holds {page.get_content_type()}, not an HTML page; save the page again")
    if page is parts[-1] and any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in whole.defects):
        raise _damaged("it ends inside the page")
    return page


def _damaged(cause: str) -> PageError:
    return PageError(f"the MHTML file is damaged or cut short ({cause}); save the page again")
