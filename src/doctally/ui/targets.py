"""What can be clicked while pointing, as HTML for pointing.js. Each text in it is escaped."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from doctally.reading.blocks import Block
from doctally.records.pointing import Spot, block_begun_at, words_in
from doctally.text.words import shortened
from doctally.ui.section import Stretch, blocks_html, boxes_html, tagged
from doctally.workspace.pages import Box, Leaf, boxes_of, matches_in, outlines_of

NAMES_LISTED = 300


@dataclass
class Targets:
    blocks: Sequence[Block]
    leaf: Leaf
    marked: Mapping[Spot, str]
    is_of_words: bool
    searched: str

    def over_the_page(self) -> str:
        html = ""
        for position in self.leaf.positions:
            block = self.blocks[position]
            if tag := self._whole(position):
                html += _boxed(tag, outlines_of(block))
            for start, end, tag in [*self._matches(position), *self._words(position)]:
                html += _boxed(tag, boxes_of(block, start, end))
        return f'<div class="dt-over-page">{html}</div>'

    def as_text(self) -> str:
        begun: set[int] = set()

        def write(part: Spot) -> str:
            stretches = [*self._words(part.block), *self._matches(part.block)]
            html = tagged(self.blocks[part.block].text, part, stretches)
            if part.block in begun or not (tag := self._whole(part.block)):  # a row's first cell stands for the row
                return html
            begun.add(part.block)
            return f"<{tag}>{html}</span>"

        return blocks_html(self.blocks, self.leaf.positions, write)

    def _whole(self, position: int) -> str:
        spot = Spot(block_begun_at(self.blocks, position))
        if self.is_of_words:
            return 'span class="dt-also"' * (spot in self.marked)
        return self._target(spot, "dt-whole") if self.blocks[position].text.strip() else ""

    def _words(self, position: int) -> Iterator[Stretch]:
        marked = [spot for spot in self.marked if spot.block == position and spot.end]
        if not self.is_of_words:
            yield from ((spot.start, spot.end, 'span class="dt-also"') for spot in marked)
            return
        words = (Spot(position, *span) for span in words_in(self.blocks[position].text))
        for spot in sorted([*marked, *(word for word in words if not any(map(word.overlaps, marked)))]):
            yield spot.start, spot.end, self._target(spot, "dt-word")

    def _matches(self, position: int) -> Iterator[Stretch]:
        return ((*span, 'span class="dt-match"') for span in matches_in(self.blocks[position].text, self.searched))

    def _target(self, spot: Spot, look: str) -> str:
        name = escape(shortened(spot.text_in(self.blocks), 120))
        state = f'role="checkbox" aria-checked="{str(spot in self.marked).lower()}" aria-label="{name}" tabindex="-1"'
        return f'span class="dt-target {look}" data-spot="{",".join(map(str, spot))}" {state}'


def _boxed(tag: str, boxes: Sequence[Box]) -> str:
    """Write the boxes of one thing. All can be clicked, but only the first is a stop for the keyboard."""
    return boxes_html(tag, boxes[:1]) + boxes_html(tag.replace('role="checkbox"', 'aria-hidden="true"', 1), boxes[1:])


def leaf_links(lead: str, leaves: Mapping[int, Leaf]) -> str:
    links = "".join(_link(at, leaf.name) for at, leaf in leaves.items())
    return f'<div class="dt-links"><span class="dt-note">{escape(lead)}</span>{links}</div>'


def marked_list(leaves: Sequence[Leaf], marked: Mapping[Spot, str], shown: int) -> str:
    """List each page that has marks, with their number and names."""
    leaf_of = {position: at for at, leaf in enumerate(leaves) for position in leaf.positions}
    by_leaf: dict[int, list[str]] = defaultdict(list)
    for spot, name in marked.items():
        by_leaf[leaf_of[spot.block]].append(name)
    html = ""
    for at, names in by_leaf.items():
        listed = names if len(marked) <= NAMES_LISTED or at == shown else []
        html += f'<div class="dt-marked">{_link(at, f"{leaves[at].name}: {len(names):,} marked", at == shown)}'
        html += "".join(f'<div class="dt-line">{escape(name)}</div>' for name in listed) + "</div>"
    return html


def _link(at: int, name: str, is_current: bool = False) -> str:
    return f'<button type="button" data-leaf="{at}" aria-current="{str(is_current).lower()}">{escape(name)}</button>'
