"""What a feature weighs until the corpus says otherwise. Only features with few examples need an entry."""

# A trait of the values speaks for its common name, which nothing else would suggest.
SIGN, UNSUPPORTED = 1.5, -1.0
PRIORS = {
    "ONE_FIELD": {
        "any pair": -2,
        "other marks": -2,
        "other telling words": -2,
        "fill the column together": 1,
        "neighbours of one kind, and each record has one": 2,
        "other kinds": -1,
    },
    "WORTH": {
        "is a constant price or stock": 3,
        "is a tick": 4,
        "is between the records": -5,
        "lists things in a margin": -3,
        "is a class for a rating": 2,
        "is a data attribute with a known key": 2,
        "is a flag": 1,
        "among comments or related items": -2,
        "looks random": -2,
        "has a technical key": -2,
        "is all that the page has": 6,
    },
    "NAME": {
        "old_price: struck out": 5,
        "words cut from the value": 4,
        "its caption": 3,
        "a class that means it": 1,
        "words that mean it": 1,
        "is belied by the values": -3,
    },
    "COLUMN": {"worth": 1, "is much like another column": -3},
    "MAIN_TABLE": {
        "outweighs the page's own facts": 3,
        "holds much of the lists' data": 1.5,
        "has column headers": 2,
        "each page has its own title": 2,
        "the page is alone": 2,
        "the page has a price above its list": 3,
        "the page has a pager": -1,
        "the page answers a query": -2,
        "the page has few values of its own": -2,
        **dict.fromkeys(("in a menu", "in a margin", "has only short links", "only groups another list"), -2),
        **dict.fromkeys(("among comments or related items", "under a heading such as Related"), -3),
        **dict.fromkeys(("is embedded JSON beside markup", "has rows that recur", "is missing on some pages"), -3),
        **dict.fromkeys(("has no text", "is in a control"), -4),
    },
}


def prior(question: str, feature: str) -> float:
    usual = 0 if ": " not in feature else UNSUPPORTED if feature.endswith(": any") else SIGN
    return PRIORS[question].get(feature, usual)
