"""Words that authors of web pages use in class names, ids and keys, whatever the site."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Common kinds of column, each with other words that mark it.
ROLES = {
    role: _words(others) | {role}
    for role, others in {
        "title": "name heading headline",
        "description": "desc summary excerpt snippet abstract intro synopsis overview teaser lead",
        "body": "article story",
        "author": "authors byline by user username writer creator poster nickname",
        "date": "time published posted created datetime timestamp",
        "year": "",
        "duration": "runtime",
        "price": "cost amount",
        "old_price": "old was strike original regular msrp",
        "discount": "off save saving savings",
        "availability": "stock",
        "rating": "score stars star average",
        "rating_count": "ratings votes",
        "reviews": "",
        "comments": "replies",
        "views": "",
        "rank": "position",
        "category": "categories cat section topic channel breadcrumb breadcrumbs",
        "tags": "tag keywords",
        "genre": "genres",
        "brand": "manufacturer make vendor",
        "company": "employer",
        "source": "site domain",
        "location": "city place region",
        "address": "street",
        "phone": "tel telephone",
        "email": "",
        "website": "",
        "features": "specs highlights attributes",
        "image": "img photo picture thumbnail thumb cover",
        "url": "canonical permalink",
    }.items()
}
# They say what a value is.
DATA_WORDS = frozenset(ROLES) | _words(
    "name heading headline subtitle authors byline user username cost amount total time published updated score votes"
    " stars count desc summary excerpt snippet abstract intro photo thumbnail logo city country categories tag model"
    " sku stock status publisher quantity unit ingredient ingredients instruction instructions steps directions notes"
    " quote salary ratings genres synopsis seller shipping delivery size weight language version type format team"
)
# They are known, but say too little alone.
VAGUE_WORDS = _words("count heading total type unit value desc amount time")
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
    " truncate underline sm md lg xl xs bg px py mx my mt mb ml mr pt pb leading tracking overflow cursor"
)
# In a key, they mark what only programs read.
SECRET_WORDS = _words("token csrf nonce session verification")
TECHNICAL_WORDS = SECRET_WORDS | _words(
    "track tracking pixel request trace build hash config"
    " version locale viewport robots width height typename uuid guid key timestamp analytics messages translations env"
    " experiment flags action target encoding dimensions slug word modified"
)
RECORD_WORDS = _words("product result post article story listing offer job book event entry review movie recipe")
ACTION_WORDS = _words("see view read add search show create buy get click visit learn write more find sign follow")
FUNCTION_WORDS = _words("a an the by on of from at in to for and or with is are was per out de la le")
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
