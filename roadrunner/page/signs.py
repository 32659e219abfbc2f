"""Signs that a server sent something else than the page that was asked for."""

import re

from roadrunner.page.dom import Dom, strings, text_of

_REFUSAL = re.compile(
    r"(?i)\b(?:40[0134]|410|429|50[0234])\b|\berror\b|page not found|^not found|forbidden|access denied|unavailable"
    r"|\b(?:sign|log) ?in\b|captcha|just a moment|are you (?:a )?(?:human|robot)|maintenance|too many requests"
)
# A shell for a script shows at most a title and a line such as "Loading".
_SHELL_TEXT = 60
SHELL = "it has scripts but no content; save it from a browser after the scripts have run"


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def looks_like_refusal(root: Dom) -> bool:
    """Whether the title or heading is that of an error page, a login wall or a bot check."""
    return any(is_refusal(text_of(node)) for node in root.css("title, h1"))


def is_script_shell(root: Dom) -> bool:
    body = root.css_first("body")
    size = 0
    for count, text in enumerate(strings(body) if body else ()):
        size += len(text)
        if size > _SHELL_TEXT or count or not re.search(r"(?i)loading|javascript|wait", text):
            return False
    return root.css_first("script") is not None and root.css_first("body img, body a") is None
