"""The words that pages use for common things, in labels, classes and keys, whatever the site."""

from typing import NamedTuple


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


class Meaning(NamedTuple):
    form: str  # what its values are like: see `forms.py`
    same: frozenset[str]  # words that mean it. `_` joins the words of a phrase
    near: frozenset[str]  # words that often do
    values: frozenset[str]  # words of its values, where these come from a short list


# Each is `name (form): the same | nearly the same = its values;`. The English follows schema.org and Open Graph.
_MEANINGS = """
title (title): name heading headline titel titre titolo título tytuł název название 标题 タイトル 제목 | subject;
description (prose): desc summary excerpt snippet abstract intro synopsis overview teaser blurb plot beschreibung
    descripción descrizione descrição beschrijving opis popis açıklama описание 简介 簡介 描述 概要 説明 설명 | about
    lead text;
body (prose): article_body story review_body | article text content message post comment review description;
author (person): byline writer creator submitter uploader yazar user username nickname autor auteur autore автор 作者
    著者 저자 | by written poster reviewer contributor member;
artist (person): performer band musician singer by_artist;
cast (person): actor starring darsteller acteurs reparto obsada hrají актеры 主演 出演 출연 | stars;
director (person): directed regie réalisateur regia režie reżyseria yönetmen режиссёр режиссер 导演 監督 감독;
publisher (words): imprint verlag éditeur editorial editore издательство 出版社 | published_by label vendor;
source (words): outlet quelle fuente источник 来源 | site provider domain publisher;
brand (words): manufacturer maker marke hersteller marque marca merk marka značka бренд производитель 品牌 メーカー
    브랜드 | make vendor;
seller (words): vendor merchant dealer sold_by offered_by verkäufer vendeur продавец 店铺 | store shop;
company (words): employer hiring_organization firma entreprise empresa компания 公司 | organization business;
date (date): datetime published posted datum fecha tarih ngày дата 日期 时间 日付 날짜 | time created timestamp
    released when;
published (date): publication pub released release issued premiere | aired launched posted date_published;
updated (date): modified edited revised; start (date): begin | opening;
end (date): until deadline expires closing; born (date): birth birthday birthdate dob;
year (year): jahr baujahr année año anno ano jaar rok yıl год 年份;
duration (figure): runtime running_time dauer durée duración durata длительность 片长 | length time;
price (price): cost preis prix precio prezzo preço cena pris prijs fiyat giá harga цена 价格 価格 가격 | amount fee
    msrp;
old_price (price): old was strike compare list_price original_price rrp | regular original msrp before;
discount (figure): saving save off rabatt скидка; currency (currency): price_currency;
salary (figure): wage compensation gehalt salaire salario salaris wynagrodzenie lương зарплата 薪资 給与 급여;
availability (words): stock verfügbarkeit наличие | available status = stock instock sold available unavailable
    preorder lieferbar verfügbar versandfertig ausverkauft disponible наличии;
condition (words): zustand état состояние | = new used refurbished neu gebraucht neuf occasion nuevo usado;
rating (rating): score stars rating_value bewertung valoración ocena hodnocení рейтинг 评分 評価 평점 | average grade;
content_rating (words): certificate certification age_rating mpaa motion_picture_rating | rated classification;
rating_count (count): ratings votes voters; reviews (count): review_count | rating_count ratings;
comments (count): replies comment_count 评论 | answers; likes (count): upvotes | points votes favorites;
views (count): visits hits reads aufrufe просмотры 浏览 阅读 조회 | eye; rank (count): ranking | position place;
count (count): total num | number;
category (words): categories section kategorie catégorie categoría категория 分类 | genre type topic channel
    breadcrumb;
tags (words): tag keywords 标签 | topics labels; genre (words): genres género жанр 类型 | category;
features (words): specs specifications highlights | attributes amenities;
location (words): locality standort ort lieu ubicación locatie lokalizacja местоположение 地点 所在地 지역 | place
    city address region district area venue where;
city (words): town locality stadt ville ciudad город | location;
address (text): street adresse dirección indirizzo endereço adres адрес 地址 住所 주소;
country (words): nationality land pays país страна 国家 | nation origin = usa uk united states kingdom germany france
    italy spain japan china india canada australia brazil russia korea netherlands;
postcode (code): zip postal_code; phone (phone): telephone tel telefon teléfono телефон 电话 電話;
email (email): e_mail; website (link): homepage web_site official_site info_url | web site url;
url (link): permalink canonical | link href;
image (picture): img photo picture thumbnail thumb | cover poster logo avatar;
id (code): identifier | sku code number reference; sku (code): item_number article_number | id code mpn;
isbn (code): | gtin ean; model (text): | mpn; version (text): | release edition;
language (words): lang sprache langue idioma язык 语言 = english german french spanish japanese chinese deutsch;
license (text): licence;
format (text): binding = paperback hardcover hardback ebook kindle vinyl cd dvd csv pdf;
pages (count): page_count; size (text): dimensions größe taille размер; height (figure): ht;
weight (figure): wt gewicht poids peso вес;
color (words): colour farbe couleur цвет = black white red blue green yellow grey gray silver pink brown beige;
team (words): club squad; role (text): occupation | position; school (words): university college institution;
cuisine (words): | food; ingredients (prose): zutaten; instructions (prose): directions steps | method;
servings (figure): yield serves; engine (text): motor;
mileage (figure): odometer kilometerstand пробег | km miles;
fuel_economy (figure): fuel_efficiency fuel_consumption mpg;
bedrooms (count): beds bd schlafzimmer chambres dormitorios; bathrooms (count): baths badezimmer baños;
volume (figure): inhalt capacity | content; venue (words): | place location; area (figure): fläche | size sqft;
transmission (words): gearbox getriebe кпп = manual automatic auto cvt automatik schaltgetriebe автомат механика;
fuel (words): kraftstoff carburant топливо = petrol gasoline diesel electric hybrid benzin essence бензин дизель;
employment_type (words): job_type contract = full part time permanent temporary internship freelance vollzeit
    teilzeit;
difficulty (words): | level = easy medium hard beginner intermediate advanced; experience (text): seniority;
comment (prose): reply; review (prose): testimonial; message (prose): | post; quote (prose): | citation;
rooms (count): zimmer pièces; episodes (count): eps; downloads (count): installs;
followers (count): subscribers fans; points (figure): pts; distance (figure): entfernung; age (figure): alter;
deadline (date): apply_by closing_date; studio (words): production_company; department (words): faculty;
material (words): fabric; series (words): | collection; change (figure): delta | difference;
sold (count): sales sold_count 销量; composer (person): music; calories (figure): kcal | energy;
ticker (code): symbol; status (words): state; type (words): kind | category format;
"""


def _meanings() -> dict[str, Meaning]:
    found = {}
    for entry in _MEANINGS.split(";")[:-1]:
        head, _, words = entry.partition(":")
        words, _, values = words.partition("=")
        (name, form), (same, _, near) = head.split(), words.partition("|")
        found[name] = Meaning(form.strip("()"), _words(same) | {name}, _words(near), _words(values))
    return found


MEANINGS = _meanings()
# They say what a value is.
DATA_WORDS = frozenset().union(*(meaning.same for meaning in MEANINGS.values())) - _words(
    "old was strike compare save off lang img thumb state kind end start num pub land ort band pay"
) | _words("subtitle amount time logo quantity unit ingredient instruction notes shipping delivery day month season")
# They are known, but say too little alone.
VAGUE_WORDS = _words("count heading total type unit value desc amount time id canonical section")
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
LINK_ACTIONS = _words("cart basket add buy vote login signin share sharer print wishlist compare reply report search")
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
CRUMB_WORDS = _words("breadcrumb breadcrumbs crumb crumbs")
NAVIGATION_WORDS = PAGER_WORDS | CRUMB_WORDS | _words("nav navbar navigation menu toolbar dropdown")
# In a heading, they announce other things than the page's own.
ASIDE_HEADINGS = OTHERS_WORDS | _words("also like popular trending reviews references more other latest recent")
