"""Small real PDFs for tests: flowed by ReportLab, or drawn at exact places."""

from reportlab.lib import colors
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from doctally.events import ignore
from doctally.reading.files import read_file

WIDTH, HEIGHT = A4
BODY = ParagraphStyle("body", fontName="Helvetica", fontSize=10, leading=13, spaceAfter=8)
PROSE = (
    "The committee reviewed the progress of the work during the past year and agreed that the results were "
    "in line with what had been planned, although several matters still need attention before the autumn."
)


def para(text, **style):
    return Paragraph(text, ParagraphStyle("own", BODY, **style))


def heading(text, size=15):
    return para(text, fontName="Helvetica-Bold", fontSize=size, leading=size * 1.25, spaceBefore=10, keepWithNext=1)


def item(text, marker="•", depth=1):
    style = ParagraphStyle("item", BODY, leftIndent=26 * depth, bulletIndent=26 * depth - 22, spaceAfter=3)
    return Paragraph(text, style, bulletText=marker)


def table(rows, widths=None, ruled=True, repeat=True, style=(), header_rows=1):
    cells = [[para(f"<b>{c}</b>" if n < header_rows else c) for c in row] for n, row in enumerate(rows)]
    grid = [("GRID", (0, 0), (-1, -1), 0.5, colors.black)] if ruled else []
    look = [("VALIGN", (0, 0), (-1, -1), "TOP"), *grid, *style]
    return Table(cells, widths, style=look, repeatRows=header_rows if repeat else 0, spaceAfter=14)


def flow(path, *story, footer=None, **options):
    def decorate(canvas, document):
        if footer:
            canvas.setFont("Helvetica", 8)
            canvas.drawString(72, 30, footer)
            canvas.drawRightString(WIDTH - 72, 30, f"Page {document.page}")

    path.parent.mkdir(parents=True, exist_ok=True)
    parts = [para(part) if isinstance(part, str) else part for part in story]
    SimpleDocTemplate(str(path), pagesize=A4, invariant=True, **options).build(parts, decorate, decorate)
    return path


def draw(path, *pages):
    """Each page is a function of the canvas, or a list of (x, y from the top, text[, size[, font]])."""
    canvas = Canvas(str(path), pagesize=A4, invariant=True)
    for page in pages:
        for x, y, text, *style in [] if callable(page) else page:
            size, font = (*style, *(10, "Helvetica")[len(style) :])
            canvas.setFont(font, size)
            canvas.drawString(x, HEIGHT - y, text)
        if callable(page):
            page(canvas)
        canvas.showPage()
    canvas.save()
    return path


def read(path, password=None):
    return read_file(path, password, 5000, ignore)


def texts(blocks, *kinds):
    return [block.text for block in blocks if not kinds or block.kind in kinds]
