"""The commands that start a server."""

from typing import Annotated

import typer

from doctally.cli.options import Home, settings_of


def serve(
    context: typer.Context,
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port.")] = 8501,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Any but localhost needs DOCTALLY_PASSWORD.")
    ] = "127.0.0.1",
    home: Home = None,
) -> None:
    """Start the web app."""
    from doctally.library import Library
    from doctally.ui.server import run_server

    settings = settings_of(context, home)
    Library(settings.home, settings).close()  # a bad folder is better reported here than in the page
    run_server(settings, host, port)


def mcp(context: typer.Context, home: Home = None) -> None:
    """Let an assistant read the library, over the Model Context Protocol on standard input and output."""
    from doctally.assistants import serve_over_stdio

    serve_over_stdio(settings_of(context, home))
