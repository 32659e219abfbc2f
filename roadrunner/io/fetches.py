"""What a recorded HTTP answer amounts to: a page, a failed fetch, or nothing to read."""

import re
from collections import Counter
from typing import Literal, NamedTuple

from roadrunner.io.file_kinds import kind_by_name

# Answers that rightly have no page. They are counted, and are no fault.
Absence = Literal["redirect", "not found"]
Absences = Counter[Absence]

HTML_TYPES = ("text/html", "application/xhtml+xml")
_ASSET_TYPES = ("image/", "font/", "audio/", "video/", "text/css", "text/javascript", "application/javascript")
_WHOLE_PAGE_STATUSES = (200, 201, 203)
_NO_CONTENT_STATUSES = (101, 204, 205)
_NOT_FOUND_STATUSES = (404, 410)
PARTIAL, NOT_MODIFIED = 206, 304
ONLY_A_PART = "the crawler stored only a part of the page; fetch it again"
ONLY_A_REFERENCE = "the page is recorded only as unchanged since an earlier fetch; read that one, or fetch it anew"


class Fetch(NamedTuple):
    """`content_type` is the header, or empty. A `status` of 0 means that no answer came."""

    url: str
    status: int
    content_type: str

    @property
    def is_html(self) -> bool:
        return self.content_type.strip().lower().startswith(HTML_TYPES)

    @property
    def charset(self) -> str | None:
        found = re.search(r"""(?i)charset\s*=[\s"']*([\w.:-]+)""", self.content_type)
        return found[1] if found else None

    @property
    def fault(self) -> str | None:
        """Why the status means that this is not the page."""
        if self.status in _WHOLE_PAGE_STATUSES:
            return None
        if self.status in (PARTIAL, NOT_MODIFIED):
            return ONLY_A_PART if self.status == PARTIAL else ONLY_A_REFERENCE
        answer = f"HTTP status {self.status}" if self.status else "no answer"
        return f"the fetch failed with {answer}; fetch the page again"

    @property
    def may_be_page(self) -> bool:
        """Whether a page was asked for. An error's own type says little about that, so there the URL tells."""
        if self.status in _NO_CONTENT_STATUSES:
            return False
        if self.content_type and self.status in (*_WHOLE_PAGE_STATUSES, PARTIAL):
            return self.is_html
        name = re.split("[?#]", self.url)[0].split("/", 3)[3:]
        is_asset = bool(name) and (kind_by_name(name[0]) in ("other", "records") or name[0] == "robots.txt")
        return not is_asset and not self.content_type.strip().lower().startswith(_ASSET_TYPES)

    def count_if_absent(self, absences: Absences) -> bool:
        """Whether there rightly is no page."""
        is_redirect = self.status // 100 == 3 and self.status != NOT_MODIFIED
        if is_absent := is_redirect or self.status in _NOT_FOUND_STATUSES:
            absences["redirect" if is_redirect else "not found"] += 1
        return is_absent
