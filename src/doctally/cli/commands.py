"""The commands, in the order of `--help`.

Every run imports all their modules, so each command imports what is slow to load inside its own function.
"""

import atexit
import gc
import io
import sys

import typer

from doctally.cli import adding, asking, checking, documents, output, serving
from doctally.cli.options import Home
from doctally.errors import DoctallyError
from doctally.models.without_torch import hide_torch_from_spacy

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
app.command("serve")(serving.serve)
app.command("mcp")(serving.mcp)
app.command("add")(adding.add)
app.command("list")(documents.list_documents)
app.command("collections")(documents.list_collections)
app.command("table")(asking.table)
app.command("remove")(documents.remove)
app.command("rename")(documents.rename)
app.command("ask")(asking.ask)
app.command("sets")(asking.list_sets)
app.command("run")(asking.run_plan)
app.command("evaluate")(checking.evaluate)
app.command("inspect")(checking.inspect)
app.command("doctor")(checking.doctor)
app.command("rebuild")(checking.rebuild)


@app.callback()
def _before(context: typer.Context, home: Home = None) -> None:
    """Chat with your PDFs, and get counts you can check."""
    context.obj = home


def main() -> None:
    # What the imports make is there to stay. Searching it for garbage, meanwhile and at exit, slows a short command.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    hide_torch_from_spacy()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a console in a legacy encoding must not end a batch
    try:
        app(prog_name="doctally")
    except DoctallyError as error:
        output.show_error(error)
        sys.exit(1)
