"""Reads what a plan left over: anchors and records that stand somewhere else than in the sample."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Protocol

from roadrunner.align.anchors import runs_of
from roadrunner.align.recovery import LIST_REACH, Anchor, Anchors
from roadrunner.extract.plans import Plan
from roadrunner.extract.walk import Action, Deviation, Interruption, Walk, in_own_scope
from roadrunner.grammar.terms import Element, slots_of
from roadrunner.page.dom import Dom, children, text_of
from roadrunner.page.kinds import is_filler
from roadrunner.page.tokens import known_label, lead_of
from roadrunner.schema.model import RawRecord


class Reader(Protocol):
    """What a walker wants, and how it reads it."""

    tables: Collection[int]
    item_texts: Collection[int]
    wanted: set[int]

    def action(self, element: Element) -> Action: ...

    def item_action(self, repeat: int) -> Action: ...

    def siblings_action(self, slot: Element) -> Action: ...


class Strays:
    def __init__(self, element: Element, finder: Anchors, reader: Reader) -> None:
        self._element, self._finder, self._reader = element, finder, reader
        self._label_actions: dict[tuple[str, str], Action] = {}

    @cached_property
    def _anchors(self) -> list[Anchor]:
        return self._finder.under(self._element, self._reader.wanted)

    @cached_property
    def _near_records(self) -> list[Anchor]:
        return [each for each in self._anchors if each.repeats and each.levels <= LIST_REACH]

    @cached_property
    def is_near_a_list(self) -> bool:
        return bool(self._near_records or self._near_lists)

    @cached_property
    def _near_lists(self) -> list[int]:
        """The tables that a stray may interrupt or continue."""
        home = self._finder.places[self._element.id]
        lists = (place for table in self._reader.tables if (place := self._finder.places.get(table)))
        return [
            place.term.id
            for place in lists
            if self._element.id in (element.id for element in place.ancestors[-LIST_REACH - 1 :])
            if not any(repeat in self._reader.tables for repeat in place.repeats[len(home.repeats) :])
        ]

    @cached_property
    def _labels_beside(self) -> dict[tuple[str, str], Element]:
        """None for the block that stands for one moved fact, which must not send its strays on again."""
        is_whole = self._finder.places[self._element.id].term == self._element
        return self._finder.labels_beside(self._element) if is_whole else {}

    @cached_property
    def _block_tags(self) -> set[str]:
        """Of the element's own children that hold labelled facts."""
        own = {slot.id for slot in slots_of(self._element.content)}
        return {block.tag for block in self._labels_beside.values() if block.id in own}

    def read_further_records(self, nodes: Sequence[Dom], start: int, _: int, record: RawRecord, walk: Walk) -> None:
        found = self._finder.find(self._near_records, [nodes[start]]).found if self._near_records else []
        for table in self._near_lists:
            held = [node for anchor, node in found if self._tables_to(anchor) == [table]]
            walk.interruptions.append(Interruption(nodes[start], table, record, len(record.get(table, ())), held))
        for anchor, node in found:
            # Their container, if it is there too, must not be found and read again.
            walk.visited.update((element.id, record) for element in anchor.place.ancestors[::-1][: anchor.levels])
            self._read_anchor(anchor, node, record, walk)
        if found:
            walk.searched.add(nodes[start].mem_id)

    def read_the_rest(self, parent: Dom, nodes: Sequence[Dom], plan: Plan, record: RawRecord, walk: Walk) -> None:
        """Reads the anchors that were not in their place: for a missing slot from all around, then from the strays."""
        strays = [run for start, stop in plan.strays for run in runs_of(nodes[start:stop])]
        tied = list(plan.tied)
        if missing := {slot.id for slot in plan.missing if slot not in plan.tied}:
            lost = [each for each in self._anchors if each.place.elements[-each.levels - 1].id in missing]
            lost = [each for each in lost if each.levels or not each.repeats]  # a list that is there may be empty
            tied += self._read_lost(lost, [walk.scope[0]], parent, record, walk)
        if regions := [first for first, _ in strays if first.is_element_node]:
            regions = self._without_nested(regions, walk)
            tied += self._read_lost(self._anchors, regions, None, record, walk)
        if plan.strays and self._labels_beside:
            self._read_labelled(nodes, {at for start, stop in plan.strays for at in range(start, stop)}, record, walk)
        still_missing = [slot for slot in plan.missing if walk.visited.get(slot.id) is not record]
        walk.deviations.append(
            Deviation(self._element, still_missing, plan.changed, strays, tied, plan.relabelled, record)
        )

    def _read_labelled(self, nodes: Sequence[Dom], unplaced: Collection[int], record: RawRecord, walk: Walk) -> None:
        """Reads the labels that the sample had in another block, as when facts flow over two columns."""
        for start in sorted(unplaced):
            inner = children(nodes[start]) if nodes[start].tag in self._block_tags else []
            if sum(map(bool, map(self._label_of, inner))) > 1:  # a block that now starts with another fact
                self._read_labelled(inner, range(len(inner)), record, walk)
            elif label := self._label_of(nodes[start]):
                stop = start + 1
                while stop < len(nodes) and (stop in unplaced or is_filler(text_of(nodes[stop]))):
                    stop += 1
                if label not in self._label_actions:
                    self._label_actions[label] = self._reader.siblings_action(self._labels_beside[label])
                apart = Walk(nodes[start].parent or nodes[start])
                self._label_actions[label](nodes, start, stop, apart.record, apart)
                walk.found_elsewhere.append((record, apart.record))

    def _label_of(self, node: Dom) -> tuple[str, str] | None:
        tag, lead = node.tag or "", lead_of(node)
        return (tag, label) if lead and (label := known_label(tag, lead, self._labels_beside)) else None

    def _without_nested(self, regions: list[Dom], walk: Walk) -> list[Dom]:
        """Notes the records inside the one being read, such as replies, and gives the regions that hold none."""
        _, slot, nested = walk.scope
        if slot is None or (anchor := self._finder.as_record(slot)) is None:
            return regions
        found = {region.mem_id: self._finder.find([anchor], [region]).found for region in regions}
        nested += [node for own in found.values() for _, node in own][::-1]
        walk.searched.update(identifier for identifier, own in found.items() if own)
        return [region for region in regions if not found[region.mem_id]]

    def _read_lost(
        self, anchors: list[Anchor], regions: list[Dom], around: Dom | None, record: RawRecord, walk: Walk
    ) -> list[Element]:
        """Gives the slots for which there is no clear winner."""
        if not (lost := [each for each in anchors if self._is_unread(each, record, walk)]):
            return []
        found, tied = self._finder.find(lost, regions, around)
        for anchor, node in found:
            self._read_anchor(anchor, node, record, walk)
        return tied

    def _tables_to(self, anchor: Anchor) -> list[int]:
        return [repeat for repeat in anchor.repeats if repeat in self._reader.tables]

    def _is_unread(self, anchor: Anchor, record: RawRecord, walk: Walk) -> bool:
        if tables := self._tables_to(anchor):
            return tables[0] not in record
        return walk.visited.get(anchor.slot.id) is not record

    def _read_anchor(self, anchor: Anchor, node: Dom, record: RawRecord, walk: Walk) -> None:
        reader, tables = self._reader, self._tables_to(anchor)
        if tables and node.mem_id in walk.searched:
            return
        walk.searched.update([node.mem_id] * bool(tables))
        for table in tables:
            walk.rows = rows = record.setdefault(table, [])
            if table == anchor.repeats[-1] or not rows:
                rows.append({})
            record = rows[-1]
        if tables and anchor.repeats[-1] in reader.item_texts:
            reader.item_action(anchor.repeats[-1])([node], 0, 1, record, walk)
        action = reader.action(anchor.slot)
        (in_own_scope(action, anchor.slot) if anchor.repeats else action)([node], 0, 1, record, walk)
