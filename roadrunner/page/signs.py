"""Signs that a server sent something else than the page that was asked for, or that a search found nothing."""

import re

from roadrunner.page.dom import Dom, strings, text_of
from roadrunner.page.regexes import regex

# These are patterns and not compiled, since few runs need them.
_REFUSAL = regex(
    r"(?i)\b(?:40[0134]|410|429|50[0234])\b|\berror\b|page not found|^not found|forbidden|access denied|unavailable"
    r"|\b(?:sign|log) ?in\b|captcha|just a moment|are you (?:a )?(?:human|robot)|maintenance|too many requests"
    r"|went wrong|try again later|\b(?:fehler|störung|erreur|errore|erro|fout|błąd|chyba|ошибка)\b|エラー|错误|오류"
    r"|no encontrada|lo sentimos|introuvable|non trovata|não encontrada|wartung|mantenimiento|storing|przerwa tech"
    r"|häiriö|virhe|\b(?:hata|hiba|eroare|lỗi)\b|(?:später|plus tard|más tarde|più tardi|później|myöhemmin)\b"
)
_LOADING = regex(r"(?i)loading\W*|.{1,40}(?:…|\.\.\.)")
_NO_RESULTS = regex(
    r"(?i)\b(?:no|0) (?:\w+ )?(?:results|matches|items|products)|\bno (?:\w+ ){1,3}(?:found|match)|not match any"
    r"|nothing (?:\w+ )?(?:found|match|here)|returned nothing|(?:not|n['’]t) find any|^\D*\b0 [^\W\d]\D*$"
    r"|\b(?:keine|aucun|sin|ningún|no hay|no se \w+(?: \w+)?|nessun|nenhum|sem|geen|inga|ingen|brak|žádné|нет) "
    r"(?:\w+ )?(?:\w*ergebnis|treffer|r[eéi][sz]ultat|resultad|produ[ckit]|prodott|träffar|wynik|výsledk|результат)"
    r"|nichts gefunden|ничего не найдено|sonuç bulunamadı|(?:結果|商品)[はが](?:あり|見つかり)ません|没有找到|결과가 없"
)
# A message beside an empty list says the same more freely: that there is no such thing, or that none was found.
_NONE = r"(?i)\b(?:no|nothing|zero|kein\w*|nichts|aucune?|ning[uú]n\w*|nessun\w*|nenhum\w*|geen|ing(?:a|en)|brak|нет)\b"
_NOT = r"(?i)\b(?:not|nicht|pas|sin|non|não|niet|inte|ikke|ei|nie|ne\w*|nincs|nu|tidak|không|не|δεν)\b|n['’]t\b"
_FOUND = (
    r"(?i)r[eéi][sz]ulta?|ergebnis|tr[eä]ff|tulo[sk]|wynik|výsled|találat|результат|αποτελ|hasil|kết quả|match|hits"
    r"|f[ui]nd|found|trouv|encontr|trovat|vonden|hitta|löyt|znale|nalezen|найд|temukan|găsit|tìm thấy"
)
_NONE_IN_ONE_WORD = (
    r"(?i)bulunamadı|sonuç yok|(?:あり|ござい|見つかり)ません|[没沒]有|暂无|未找到|없습니다|لا توجد|ไม่พบ"
)
_FAILURE = r"(?i)load|fetch|conne[cx]|access|respon|permission|laden|verbind|zugriff|charg|carg|caric|загруз|доступ"
NO_RESULTS_CLASS = r"(?i)no.?(?:result|item|hit|match|product|record|data)|empty|zero.?result"
# What a list of suggestions is called, beside the results.
OTHER_HEADING = (
    r"(?i)similar|related|recommend|suggest|nearby|outside|fewer words|\balso\b|you (?:may|might)|recently viewed"
    r"|popular|trending|further (?:away|afield)|proximité|cerca de"
    r"|ähnlich|empf[eo]h|umgebung|similaire|simili|vergelijkba|relacionad|похож|рекоменд|おすすめ|推荐"
)
OTHER_CLASS = r"(?i)similar|related|recommend|suggest|nearby|(?:up|cross).?sell|recently"
# A shell for a script shows at most a title and a line such as "Loading".
_SHELL_TEXT = 60
SHELL = "it has scripts but no content; save it from a browser after the scripts have run"


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(text))


def is_loading(text: str) -> bool:
    return bool(_LOADING.fullmatch(text))


def says_no_results(text: str) -> bool:
    return bool(_NO_RESULTS.search(text))


def says_there_are_none(message: str) -> bool:
    """For a text that is known to be a message about an empty list."""
    if is_refusal(message) or re.search(_FAILURE, message):
        return says_no_results(message)
    is_not_found = re.search(_NOT, message) and re.search(_FOUND, message)
    return bool(is_not_found or re.search(_NONE, message) or re.search(_NONE_IN_ONE_WORD, message))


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
