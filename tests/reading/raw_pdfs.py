"""PDFs written operator by operator, for what ReportLab cannot draw."""

from pdfs import read

FONTS = {"F": "Helvetica", "Z": "ZapfDingbats"}


def text(words, x=72, y=700, state="", font="F", size=11):
    return f"q {state} BT /{font} {size} Tf {x} {y} Td ({words}) Tj ET Q "


def stream(content, entries=""):
    return f"<< {entries} /Length {len(content)} >>\nstream\n{content}\nendstream"


def form(content, entries=""):
    return stream(content, f"/Type /XObject /Subtype /Form /BBox [0 0 612 792] /Resources 5 0 R {entries}")


def write(path, content, annotations=(), page="", catalog="", resources="", objects=(), packing=""):
    """One page. `objects` are numbered from 6."""
    fonts = " ".join(f"/{key} << /Type /Font /Subtype /Type1 /BaseFont /{name} >>" for key, name in FONTS.items())
    notes = " ".join(f"<< /Type /Annot {annotation} >>" for annotation in annotations)
    size = "" if "/MediaBox" in page else "/MediaBox [0 0 612 792]"
    bodies = [
        f"<< /Type /Catalog /Pages 2 0 R {catalog} >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R {size} /Contents 4 0 R /Resources 5 0 R /Annots [{notes}] {page} >>",
        stream(content, packing),
        f"<< /Font << {fonts} >> /ExtGState << /Clear << /ca 0 >> /Half << /ca 0.4 >> >> {resources} >>",
        *objects,
    ]
    data, offsets = "%PDF-1.7\n", []
    for number, body in enumerate(bodies, 1):
        offsets.append(f"{len(data):010} 00000 n \n")
        data += f"{number} 0 obj\n{body}\nendobj\n"
    table = f"xref\n0 {len(bodies) + 1}\n0000000000 65535 f \n{''.join(offsets)}"
    end = f"trailer\n<< /Size {len(bodies) + 1} /Root 1 0 R >>\nstartxref\n{len(data)}\n%%EOF\n"
    path.write_bytes((data + table + end).encode("latin-1"))
    return path


def said(path):
    return [block.text for block in read(path).blocks]
