"""From a few things that the user points at to all that are like them, and from those to a set."""

from doctally.records.pointing.anchors import IN_AN_EARLIER_VERSION, Anchor, Pointed, anchors_of, carried
from doctally.records.pointing.building import names_of, pointed_set
from doctally.records.pointing.marking import Change, Marks, added, dropped, found_elsewhere, other_extents
from doctally.records.pointing.pools import BlockPool, Pool, WordPool
from doctally.records.pointing.rules import in_words, place_in_words
from doctally.records.pointing.spots import Spot, block_begun_at, spots_of_name, words_in
from doctally.records.pointing.traits import Trait

__all__ = [
    "IN_AN_EARLIER_VERSION",
    "Anchor",
    "BlockPool",
    "Change",
    "Marks",
    "Pointed",
    "Pool",
    "Spot",
    "Trait",
    "WordPool",
    "added",
    "anchors_of",
    "block_begun_at",
    "carried",
    "dropped",
    "found_elsewhere",
    "in_words",
    "names_of",
    "other_extents",
    "place_in_words",
    "pointed_set",
    "spots_of_name",
    "words_in",
]
