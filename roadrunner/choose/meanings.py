"""What a name means: the words that say the same, and the kind of value that it implies.

The words follow the property names of schema.org, Dublin Core and Open Graph, and the usual labels for those.
"""

import math
import re
from functools import lru_cache

from roadrunner.page.words import words_of
from roadrunner.schema.vocabulary import FUNCTION_WORDS

Words = frozenset[str]

# Each meaning ends in `;`, and `_` joins the words of a phrase.
_MEANINGS = """
title name headline heading subject;
description summary abstract synopsis overview excerpt snippet teaser about plot intro desc blurb;
body text content article story message article_body review_body post comment;
author creator writer by byline written poster user username reviewer member contributor posted_by;
artist performer band musician singer by_artist; director directed filmmaker; actor cast starring stars;
publisher published_by imprint label; provider source site outlet; brand manufacturer make maker vendor;
seller vendor merchant store shop sold_by dealer;
company employer organization organisation hiring_organization business firm;
date time published posted created datetime timestamp when;
published publication released release issued pub premiere aired launched;
updated modified edited revised last_updated; start begin from opening;
end until deadline expires closing valid_through; born birth birthday birthdate dob;
birthplace birth_place hometown born; year date; duration runtime length running_time time; price cost amount fee msrp;
old_price list_price was original_price regular_price msrp rrp; discount saving save off;
salary pay wage compensation base_salary; availability stock available status;
rating score stars rating_value average grade;
content_rating rated certificate certification age_rating classification; count number total num;
votes ratings rating_count voters; reviews review_count; comments replies answers comment_count;
likes upvotes points votes favorites; views visits hits reads; rank position ranking place;
category section genre type kind department topic class; tags keywords topics labels subjects;
location place city address region locality area where venue; address street street_address;
country nationality nation origin; postcode zip postal_code; phone telephone tel call; email mail;
website homepage web site url; url link href permalink canonical;
image photo picture thumbnail img cover poster logo avatar; id identifier sku code number reference ref;
isbn gtin ean upc barcode; model mpn; version release edition; language in_language lang; license licence;
format binding; pages number_of_pages page_count; size dimensions; height ht tall; weight wt mass; color colour;
team club squad affiliation; role position job_title occupation; school university college institution affiliation;
cuisine food; ingredients recipe_ingredient; instructions directions steps method; servings yield serves; engine motor;
mileage odometer; fuel_efficiency fuel_economy fuel_consumption mpg; bedrooms beds rooms; symbol ticker;
"""
_KINDS = {
    "date": "date time when published posted updated released born created deadline year",
    "price": "price cost fee salary msrp much",
    "number": "count number many rating score rank votes views likes pages year age quantity isbn id height weight",
    "phone": "phone telephone tel fax",
    "email": "email",
    "link": "url link href permalink website homepage",
    "picture": "image photo picture thumbnail img cover logo avatar",
    "person": "who author director artist writer actor creator user username seller owner editor",
    "title": "title name headline heading",
    "prose": "description summary abstract synopsis overview body text content snippet excerpt plot",
}
_ASKING = frozenset(
    [
        "who",
        "what",
        "when",
        "where",
        "which",
        "how",
        "many",
        "much",
        "it",
        "its",
        "this",
        "that",
        "does",
        "did",
        "do",
        "has",
        "have",
    ]
)
# Words agree if one holds the other from this length (`phone`, `telephone`), or if they start alike for longer.
STEM = 4
# The 13 of `ISBN-13` tells. A lone digit only numbers a name, or stands for any number in a class.
_NUMBER = re.compile(r"\d{2,}")


@lru_cache(maxsize=8192)
def telling_words(text: str) -> Words:
    words = frozenset(word.removesuffix("s") or word for word in (*words_of(text), *_NUMBER.findall(text)))
    return words - _IDLE or words


_IDLE = frozenset(word.removesuffix("s") for word in FUNCTION_WORDS | _ASKING)
_PHRASES = [list(map(telling_words, meaning.split())) for meaning in _MEANINGS.split(";")]


@lru_cache(maxsize=256)
def synonyms(name: Words) -> frozenset[Words]:
    """The name with one of its words or phrases put another way."""
    return frozenset(name - own | other for group in _PHRASES for own in group if own <= name for other in group)


def implied_kind(name: str, question: str) -> str:
    """In `price_date` the last word decides; in a question, and in `number of pages`, the first."""
    words = words_of(name)
    for word in (*(words if "of" in words or name.endswith("?") else reversed(words)), *words_of(question)):
        for kind, signs in _KINDS.items():
            if not {word, word.removesuffix("s")}.isdisjoint(signs.split()):
                return kind
    return ""


@lru_cache(maxsize=65536)
def agreement(ours: Words, theirs: Words) -> float:
    """Mostly the share of our words that they have; their other words count against it, as in `list price`."""
    pairs = [(a, b) for a in ours for b in theirs if _agree(a, b)]
    if not pairs:
        return 0.0
    recall, precision = len({a for a, _ in pairs}) / len(ours), len({b for _, b in pairs}) / len(theirs)
    numbers = [{word for word in words if word.isdigit()} for words in (ours, theirs)]
    is_other = all(numbers) and numbers[0].isdisjoint(numbers[1])
    return math.pow(recall, 3 / 4) * (1 + precision) / 2 / (2 if is_other else 1)


@lru_cache(maxsize=65536)
def _agree(a: str, b: str) -> bool:
    short, long = sorted((a, b), key=len)
    return a == b or (len(short) >= STEM and (short in long or long.startswith(short[: max(STEM + 1, len(short) - 3)])))
