"""Print the seconds that one system takes to add some files. speed.py runs it in that system's own environment.

usage: python benchmarks/ingest.py SYSTEM (each | together) FIRST_FILE FILE...

The first file only loads the models. Processes that Doctally starts for the others are timed with them.
"""

import importlib
import sys
import tempfile
import time

if __name__ == "__main__":
    system, manner, first, *paths = sys.argv[1:]
    with tempfile.TemporaryDirectory() as home, importlib.import_module(system).Library(home) as library:
        library.add(first)
        started = time.perf_counter()
        if manner == "together":
            library.add_all(paths)
        else:
            for path in paths:
                library.add(path)
        print(time.perf_counter() - started)
