"""The words that pages use for common things, in labels, classes and keys, whatever the site."""

from typing import NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Meaning(NamedTuple):
    form: str  # what its values are like: see `forms.py`
    same: frozenset[str]  # words that mean it. `_` joins the words of a phrase
    near: frozenset[str]  # words that often do


# Each is `name (form): the same | nearly the same;`. The English follows schema.org, Dublin Core and Open Graph.
_MEANINGS = """
title (title): name heading headline titel titre titolo título название 标题 | subject;
description (prose): desc summary excerpt snippet abstract intro synopsis overview teaser blurb plot beschreibung
  descripción descrizione descrição описание 简介 概要 | about lead text;
body (prose): article_body story review_body | article text content message post comment review description;
author (person): byline writer creator user username nickname autor auteur autore автор 作者 著者 저자
  | by written poster reviewer contributor member;
artist (person): performer band musician singer by_artist; cast (person): actor starring darsteller 主演 | stars;
director (person): directed regie réalisateur regia режиссёр 导演 監督 감독;
publisher (words): imprint verlag éditeur editorial editore издательство 出版社 | published_by label;
source (words): outlet quelle fuente источник 来源 | site provider domain publisher;
brand (words): manufacturer maker marke hersteller marque marca бренд производитель 品牌 | make vendor;
seller (words): vendor merchant dealer sold_by | store shop;
company (words): employer hiring_organization firma entreprise empresa компания 公司 | organization business;
date (date): datetime published posted datum fecha дата 日期 时间 | time created timestamp released when;
published (date): publication pub released release issued premiere | aired launched posted date_published;
updated (date): modified edited revised; start (date): begin | opening; end (date): until deadline expires closing;
born (date): birth birthday birthdate dob; year (year): jahr baujahr année año anno год 年份;
duration (figure): runtime running_time dauer durée duración 片长 | length time;
price (price): cost preis prix precio prezzo preço cena pris цена 价格 価格 가격 | amount fee msrp;
old_price (price): old was strike compare list_price original_price rrp | regular original msrp before;
discount (figure): saving save off rabatt скидка; currency (currency): price_currency;
salary (figure): wage compensation gehalt salaire salario зарплата | ;
availability (words): stock verfügbarkeit наличие | available status;
rating (rating): score stars rating_value bewertung рейтинг 评分 | average grade;
content_rating (words): certificate certification age_rating mpaa | rated classification;
rating_count (count): ratings votes voters; reviews (count): review_count | rating_count ratings;
comments (count): replies comment_count 评论 | answers; likes (count): upvotes | points votes favorites;
views (count): visits hits reads; rank (count): ranking | position place; count (count): total num | number;
category (words): categories section kategorie catégorie categoría категория 分类 | genre type topic channel breadcrumb;
tags (words): tag keywords 标签 | topics labels; genre (words): genres género жанр 类型 | category;
features (words): specs specifications highlights | attributes amenities;
location (words): locality standort ort lieu ubicación 地点 | place city address region area venue where;
city (words): town locality stadt ville ciudad город | location; address (text): street adresse dirección адрес 地址;
country (words): nationality land pays país страна 国家 | nation origin; postcode (code): zip postal_code;
phone (phone): telephone tel telefon teléfono телефон 电话 電話; email (email): e_mail;
website (link): homepage web_site | web site url; url (link): permalink canonical | link href;
image (picture): img photo picture thumbnail thumb | cover poster logo avatar;
id (code): identifier | sku code number reference; sku (code): item_number article_number | id code mpn;
isbn (code): | gtin ean; model (text): | mpn; version (text): | release edition;
language (words): lang sprache langue idioma язык 语言;
license (text): licence; format (text): binding;
pages (count): page_count; size (text): dimensions größe taille размер;
height (figure): ht; weight (figure): wt gewicht poids peso вес; color (words): colour farbe couleur цвет;
team (words): club squad; role (text): occupation | position; school (words): university college | institution;
cuisine (words): | food; ingredients (prose): zutaten; instructions (prose): directions steps | method;
servings (figure): yield serves; engine (text): motor; mileage (figure): odometer kilometerstand пробег | km miles;
fuel_economy (figure): fuel_efficiency fuel_consumption mpg; bedrooms (count): beds; bathrooms (count): baths;
volume (figure): inhalt capacity | content; venue (words): | place location; area (figure): fläche | size sqft;
calories (figure): kcal | energy; ticker (code): symbol; status (words): state; type (words): kind | category format;
"""


def _meanings() -> dict[str, Meaning]:
    found = {}
    for entry in _MEANINGS.split(";")[:-1]:
        head, _, words = entry.partition(":")
        (name, form), (same, _, near) = head.split(), words.partition("|")
        found[name] = Meaning(form.strip("()"), _words(same) | {name}, _words(near))
    return found


MEANINGS = _meanings()
# They say what a value is.
DATA_WORDS = frozenset().union(*(meaning.same for meaning in MEANINGS.values())) - _words(
    "old was strike compare save off lang img thumb state kind end start num pub land ort band pay"
) | _words("subtitle amount time logo quantity unit ingredient instruction notes quote shipping delivery")
# They are known, but say too little alone.
VAGUE_WORDS = _words("count heading total type unit value desc amount time id")
# They say nothing, but what stands beside them may.
EMPTY_WORDS = _words(
    "text txt value val field item items data div span content contents inner outer wrap wrapper container box"
    " block list main body cell info label lbl link links module section element component view entry the and for"
    " card with has holder group area panel default primary secondary new ctl root page"
)
# They say how something looks or where it is, so the whole class is of no use as a name.
STYLE_WORDS = _words(
    "row col cols column columns grid flex left right center centre top bottom middle small medium large big tiny"
    " mini bold italic light dark white black gray grey red green blue orange yellow font size color colour align"
    " justify float clear pull hidden visible show hide inline nowrap border rounded shadow margin padding pad"
    " spacing space gap width height full half wide btn button icon mobile desktop responsive relative absolute"
    " uppercase normal base layout style styled theme typography js no is lazy lazyload fluid muted semibold"
    " truncate underline sm md lg xl xs bg px py mx my mt mb ml mr pt pb leading tracking overflow cursor transition"
)
# In a key, they mark what only programs read.
SECRET_WORDS = _words("token csrf nonce session verification")
TECHNICAL_WORDS = SECRET_WORDS | _words(
    "track tracking pixel request trace build hash config version locale viewport robots width height typename uuid"
    " guid key timestamp analytics messages translations env experiment flags action target encoding slug word id ids"
    " uri agent generator card site position max min valid prefix"
)
# Keys that only hold the value of the key above them, and keys that only group a thing's own properties.
VALUE_KEYS = _words("name text url value content description")
GROUPING_KEYS = _words(
    "og twitter article product offers aggregateRating nutrition mainEntity address priceSpecification"
)
USER_WORDS = _words("author authors byline user users username nickname profile people member members")
RECORD_WORDS = _words("product result post article story listing offer job book event entry review movie recipe")
ACTION_WORDS = _words("see view read add search show create buy get click visit learn write more find sign follow")
FUNCTION_WORDS = _words("a an the by on of from at in to for and or with is are was per out de la le")
QUESTION_WORDS = _words("who what when where which how many much it its this that does did do has have")
# They mark the parts of a page that are about other things than its own, its margins, and what only leads elsewhere.
OTHERS_WORDS = _words("related similar recommended recommendations recs comment comments commentlist")
ASIDE_WORDS = OTHERS_WORDS | _words(
    "footer sidebar aside respond share sharing social ad ads advert advertisement sponsored promo banner widget"
    " cookie newsletter filter filters facet facets popular trending carousel modal popup login"
)
POST_WORDS = _words("review reviews forum discussion discussions question questions answers faq news")
DIALOG_WORDS = _words("dialog overlay tooltip popover signin signup subscribe message error alert hidden disclaimer")
SEARCH_WORDS = _words("search results suche recherche búsqueda ricerca pesquisa поиск 搜索 検索")
PAGER_WORDS = _words("pagination pager paging")
NAVIGATION_WORDS = PAGER_WORDS | _words("nav navbar navigation menu breadcrumb breadcrumbs crumbs toolbar dropdown")
# In a heading, they announce other things than the page's own.
ASIDE_HEADINGS = OTHERS_WORDS | _words("also like popular trending reviews references more other latest recent")
