"""conda-install.py PREFIX CACHE SPEC...: what `conda create` does with conda-forge, on a machine without conda."""

import asyncio
import sys
from pathlib import Path

import rattler
from rattler.install import InstallerReporter


class Progress(InstallerReporter):
    def on_transaction_start(self, total_operations: int) -> None:
        self.total = total_operations
        self.done = 0

    def on_transaction_operation_complete(self, operation: int) -> None:
        self.done += 1
        overwritten = sys.stdout.isatty() and self.done < self.total
        print(f"{self.done} of {self.total} packages", end="\r" if overwritten else "\n", flush=True)


async def create(prefix: Path, cache: Path, specs: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=cache / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=cache / "packages", reporter=Progress())


asyncio.run(create(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:]))
