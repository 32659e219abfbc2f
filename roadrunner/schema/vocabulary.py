"""Words that authors of web pages use in class names and ids, whatever the site."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# They say what a value is.
DATA_WORDS = _words(
    "title name heading headline subtitle author authors byline user username price cost amount total discount date"
    " time year published updated rating score votes stars rank count description desc summary excerpt snippet"
    " abstract intro image photo thumbnail logo url address location city country phone email website"
    " category categories tag tags genre brand model sku stock availability status company publisher source"
    " comments reviews views duration quantity unit ingredient ingredients instruction instructions steps"
    " directions notes features quote salary"
)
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
RECORD_WORDS = _words("product result post article story listing offer job book event entry review movie recipe")
ACTION_WORDS = _words("see view read add search show create buy get click visit learn write more")
# They mark a value that changes with time, even if it did not in the sample.
CHANGING_WORDS = _words("price cost stock availability")
FORMER_WORDS = _words("old was")
FUNCTION_WORDS = _words("a an the by on of from at in to for and or with is are was per out de la le")
# They mark the parts of a page that are about something else than the page, and those that only lead elsewhere.
OTHERS_WORDS = _words("related similar recommended recommendations recs comment comments commentlist")
ASIDE_WORDS = OTHERS_WORDS | _words(
    "footer sidebar aside respond share sharing social ad ads advert advertisement sponsored promo banner widget"
    " cookie newsletter filter filters facet facets popular trending carousel modal popup login"
)
NAVIGATION_WORDS = _words(
    "nav navbar navigation menu breadcrumb breadcrumbs crumbs pagination pager paging toolbar dropdown"
)
# Headings over a list of other things than the page's own.
ASIDE_HEADINGS = _words(
    "related similar recommended recommendations also like popular trending comments reviews references"
)
