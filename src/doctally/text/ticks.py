"""Check boxes. Reading writes each of them as one of these characters, whatever drew it."""

import re

TICKED, UNTICKED = "☒☑✓✔✅⊠◉", "☐❑❏✗✘❌"
_BOX = re.compile(f"[{TICKED}☐❑❏]\ufe0f?")
_YES = {*TICKED, "x", "y", "yes", "true", "ja", "oui", "sí"}
_NO = {*UNTICKED, "□", "n", "no", "false", "nein", "non"}


def tick_of(cell: str) -> bool | None:
    """Read a cell that as a whole says yes or no, as "✓" and "☐ Yes ☒ No" do. Return None for any other."""
    said = (" ".join(chosen(cell)) if len(options_in(cell)) > 1 else cell).casefold().strip("*. \ufe0f")
    return True if said in _YES else False if said in _NO else None


def options_in(text: str) -> list[tuple[str, bool]]:
    """List each box's words, and whether it is ticked. The words follow their box, unless a box ends the text."""
    ticks, (before, *behind) = [box[0] in TICKED for box in _BOX.findall(text)], _BOX.split(text)
    labels = behind if behind and behind[-1].strip(" .") else [before.rpartition(": ")[2], *behind]
    return [(name, tick) for label, tick in zip(labels, ticks) if (name := label.strip(" ;,|/:."))]


def chosen(text: str) -> list[str]:
    return [label for label, is_ticked in options_in(text) if is_ticked]
