"""Blocks and entities -> record sets. This runs once for each document, when it is added."""

from doctally.records.building import OF_THE_KIND, RECORDS_VERSION, find_records, prominence, set_id
from doctally.records.description import LOOSE_MATCHES, MATCHES, NAMING_MATCHES, NEARBY_MATCHES, is_short
from doctally.records.members import row_fields
from doctally.records.merging import Key, group_names, name_key
from doctally.records.model import (
    FOUND_BY_A_MODEL,
    IN_A_SENTENCE,
    Discovery,
    Outline,
    Overview,
    Place,
    Postings,
    Profile,
    Record,
    RecordSet,
    Shape,
)
from doctally.records.naming import name_of
from doctally.records.stated import counts_in, figures_that_may_count
from doctally.records.tree import Tree

__all__ = [
    "FOUND_BY_A_MODEL",
    "IN_A_SENTENCE",
    "LOOSE_MATCHES",
    "MATCHES",
    "NAMING_MATCHES",
    "NEARBY_MATCHES",
    "OF_THE_KIND",
    "RECORDS_VERSION",
    "Discovery",
    "Key",
    "Outline",
    "Overview",
    "Place",
    "Postings",
    "Profile",
    "Record",
    "RecordSet",
    "Shape",
    "Tree",
    "counts_in",
    "figures_that_may_count",
    "find_records",
    "group_names",
    "is_short",
    "name_key",
    "name_of",
    "prominence",
    "row_fields",
    "set_id",
]
