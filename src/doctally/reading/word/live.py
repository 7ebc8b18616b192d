"""Take out of the XML whatever is not live text, so that the later steps need not look out for it."""

from doctally.reading.word.markup import Element, inside, is_on, remove, tag, value_of
from doctally.reading.word.styles import Styles


def keep_live(root: Element, styles: Styles, white_page: bool) -> None:
    """Accept tracked changes, blank placeholders, and drop what is hidden or struck out."""
    for copy in list(root.iter(tag("mc:Fallback"))):
        remove(copy)
    _accept_changes(root)
    for control in list(root.iter(tag("w:sdt"))):
        _settle_control(control)
    for paragraph in list(root.iter(tag("w:p"))):
        on_white = white_page and _has_no_fill(paragraph, styles)
        for run in list(inside(paragraph, "w:r", "m:r")):
            formatting = styles.formatting_of(run, paragraph)
            if formatting.hidden or formatting.struck or (formatting.white and on_white):
                remove(run)
        _join_if_unended(paragraph, styles)


def has_backdrop(root: Element) -> bool:
    """Whether a page colour or a floating picture may lie behind the text, so that white letters show."""
    return next(root.iter(tag("w:background"), tag("wp:anchor"), tag("w:pict")), None) is not None


def _accept_changes(root: Element) -> None:
    for change in list(root.iter(tag("w:del"), tag("w:moveFrom"), tag("w:cellDel"))):
        holder = change.getparent()
        if holder.tag in (tag("w:trPr"), tag("w:tcPr")):
            remove(holder.getparent())
        elif holder.tag == tag("m:ctrlPr"):
            remove(holder.getparent().getparent())  # a fraction, a root or the like
        elif holder.tag != tag("w:rPr"):  # there it marks a paragraph's end as deleted
            remove(change)


def _settle_control(control: Element) -> None:
    """A check box shows its state, whichever signs it is drawn with, and a prompt to fill something in is blank."""
    runs = list(inside(control, "w:r"))
    if control.find(tag("w:sdtPr/w14:checkbox")) is not None and runs:
        box = runs[0]
        words = "".join(text.text or "" for text in box.iter(tag("w:t")))[1:]
        for sign in list(box.iter(tag("w:t"), tag("w:sym"), tag("w:rFonts"))):
            remove(sign)
        box.append(box.makeelement(tag("w:t")))
        box[-1].text = ("☒" if is_on(value_of(control, "w:sdtPr/w14:checkbox/w14:checked")) else "☐") + words
    elif is_on(value_of(control, "w:sdtPr/w:showingPlcHdr")):
        for run in runs:
            remove(run)


def _has_no_fill(paragraph: Element, styles: Styles) -> bool:
    framed = next(paragraph.iterancestors(tag("w:tc"), tag("w:txbxContent")), None) is not None
    return not framed and styles.setting(paragraph, "w:pPr/w:shd") is None


def _join_if_unended(paragraph: Element, styles: Styles) -> None:
    """A paragraph whose end is deleted runs on into the next. Like a wholly hidden one, it takes no list number."""
    settings = paragraph.find(tag("w:pPr"))
    if settings is None:
        return
    content = [child for child in paragraph if child is not settings]
    deleted = any(value_of(settings, f"w:rPr/{change}") for change in ("w:del", "w:moveFrom"))
    following = next(paragraph.itersiblings(tag("w:p"), tag("w:tbl"), tag("w:sdt")), None)
    if next(inside(paragraph, "w:r", "m:r"), None) is None:
        if deleted or styles.formatting_of(settings, paragraph).hidden:
            remove(paragraph)
    elif deleted and following is not None and following.tag == tag("w:p"):
        start = len(following.findall(tag("w:pPr")))
        following[start:start] = content
        remove(paragraph)
