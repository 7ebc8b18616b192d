"""Install conda-forge's CPU build of Ollama into a folder, for `make test-llm`."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(folder: str) -> None:
    records = await solve(["conda-forge"], ["ollama * cpu*"], virtual_packages=VirtualPackage.detect())
    await install(records, folder)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1]))
