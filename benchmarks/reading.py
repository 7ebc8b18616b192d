"""Reading speed beside pdfplumber, and how time and memory grow with pages.

usage: python benchmarks/reading.py [PDF...]

The ratios mean something only within one run. Files that need OCR are left out of the comparison.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pdfplumber
import pypdfium2

from doctally.events import ignore
from doctally.reading.files import read_file
from doctally.reading.pdf import ocr

SAMPLES = sorted((Path(__file__).parents[1] / "sample_docs").glob("*.pdf"))


class NeedsOcrError(BaseException):
    pass


def refuse_ocr(*args: object, **options: object) -> None:
    raise NeedsOcrError


def read(path: Path) -> None:
    read_file(path, None, 10_000, ignore)


def extract_words(path: Path) -> None:
    with pdfplumber.open(path) as pdf:
        for page in pdf.pages:
            page.extract_words()
            page.close()


def seconds(work: Callable[[Path], None], path: Path) -> float:
    started = time.perf_counter()
    work(path)
    return time.perf_counter() - started


def compare(paths: list[Path]) -> None:
    ocr.scan_page = refuse_ocr
    read(SAMPLES[0]), extract_words(SAMPLES[0])  # imports are not timed
    timed = []
    for path in paths:
        try:
            timed.append((seconds(read, path), seconds(extract_words, path), len(pypdfium2.PdfDocument(path))))
        except NeedsOcrError:
            continue
    ours, theirs, pages = map(sum, zip(*timed))
    print(f"{len(timed)} files, {pages} pages: {theirs / ours:.1f} times as fast as pdfplumber's extract_words")


def growth() -> None:
    """Each size in a process of its own, as peak memory never falls."""
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for pages in (100, 1000):
            source, long = pypdfium2.PdfDocument(SAMPLES[1]), pypdfium2.PdfDocument.new()
            long.import_pages(source, [index % len(source) for index in range(pages)])
            long.save(path := Path(folder, "long.pdf"))
            output = subprocess.run([sys.executable, __file__, "--measure", path], capture_output=True, check=True)
            results.append([float(figure) for figure in output.stdout.split()])
    (short_time, short_memory), (long_time, long_memory) = results
    print(f"1,000 pages against 100: {long_time / short_time:.1f} times the time, ", end="")
    print(f"{long_memory / short_memory:.1f} times the added memory")


def measure(path: Path) -> None:
    def resident() -> int:
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()

    read(SAMPLES[0])
    before, seen = resident(), []
    started = time.perf_counter()
    read_file(path, None, 10_000, lambda event: seen.append(resident()))
    print(time.perf_counter() - started, max(*seen, resident()) - before)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        compare([Path(name) for name in sys.argv[1:]] or SAMPLES)
        growth()
