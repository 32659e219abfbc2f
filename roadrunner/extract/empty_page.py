"""A result page without records: one that found nothing, one that failed to show them, or another page altogether."""

import re

from roadrunner.extract.survey import Survey
from roadrunner.grammar.places import Place
from roadrunner.page.dom import HEADINGS, MARGINS, Dom, strings
from roadrunner.page.signs import (
    NO_RESULTS_CLASS,
    is_loading,
    is_refusal,
    is_script_shell,
    looks_like_refusal,
    says_no_results,
    says_there_are_none,
)

# A page with no results may say so in a few strings of its own; more is content in another form.
STRINGS_OF_AN_EMPTY_PAGE = 5
# If it says so in words that are known, it may have this many, such as tips and suggestions.
STRINGS_WITH_A_KNOWN_MESSAGE = 30
# A message is about the list if it stands in one of so many elements around it.
LEVELS_NEAR = 4
_TITLES = ("title", *HEADINGS)


class EmptyPage:
    def __init__(self, root: Dom, survey: Survey, records: Place, places: dict[int, Place]) -> None:
        self._root, self._survey, self._way = root, survey, records.ancestors
        self.messages = [text for _, nodes in survey.unplaced for node in nodes for text in strings(node)]
        self.messages += [now for _, now in survey.changed if now]
        # A message may also stand where the count of results did, or be one that a sample had.
        # The page's frame is passed over, since its basket may have no items.
        self._values = [
            (place, text)
            for slot, texts in survey.texts.items()
            if not (place := places[slot]).literal or place.optional or place.repeats
            if place.is_in(_TITLES) or not place.is_in(("header", *MARGINS))
            for text in texts
        ]
        self._is_announced = any(map(says_no_results, self.messages))

    @property
    def has_other_content(self) -> bool:
        return len(self.messages) > (STRINGS_WITH_A_KNOWN_MESSAGE if self._is_announced else STRINGS_OF_AN_EMPTY_PAGE)

    @property
    def has_frame_alone(self) -> bool:
        """Whether none of the elements that lead from the body to the list is there."""
        reached = next(element for element in reversed(self._way) if element.id in self._survey.visited)
        return reached.tag in ("html", "body") and reached is not self._way[-1]

    @property
    def is_another_page(self) -> bool:
        """Whether it is an error page, a login wall, or one that waits for a script."""
        # Headings are passed over, since they may repeat any query.
        values = [text for place, text in self._values if not (place.literal or place.repeats or place.is_in(_TITLES))]
        if not self._is_announced and any(is_refusal(text) or is_loading(text) for text in (*self.messages, *values)):
            return True
        asks_for_password = bool(self.messages and self._root.css_first("input[type=password]"))
        return asks_for_password or looks_like_refusal(self._root) or is_script_shell(self._root)

    @property
    def says_so(self) -> bool:
        """In known words anywhere. A new text near the list may say it more freely, or by its class."""
        if self._is_announced or any(says_no_results(text) for _, text in self._values):
            return True
        around = {element.id for element in self._way[-LEVELS_NEAR:] if element.tag != "html"}
        nodes = [node for at, own in self._survey.unplaced if at.id in around for node in own if any(strings(node))]
        classes = (each.attributes.get("class") for node in nodes if node.is_element_node for each in node.css("*"))
        is_marked = re.search(NO_RESULTS_CLASS, " ".join(filter(None, classes)))
        return bool(is_marked) or any(says_there_are_none(text) for node in nodes for text in strings(node))
