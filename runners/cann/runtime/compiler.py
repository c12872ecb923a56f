"""Compile C and C++ on first use, and keep what was built in the user's cache."""

import os
import platform
import shlex
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import xxhash

from opgold.system.errors import InputError

_LONGEST_QUOTE = 1000


class CompileError(InputError):
    """There is a compiler, and it has refused the source."""


@dataclass(frozen=True)
class Compiler:
    language: str
    variable: str  # of the environment, which may name another program
    program: str
    package: str
    flags: tuple[str, ...]

    @property
    def command(self) -> list[str]:
        try:
            return shlex.split(os.environ.get(self.variable, "")) or [self.program]
        except ValueError as error:
            raise InputError(f"{self.variable} is not a command: {error}") from None

    def run(self, what: str, arguments: Sequence[str | Path]) -> None:
        """Raises `InputError`."""
        command = [*self.command, *self.flags, *arguments]
        try:
            ended = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
        except OSError as error:
            problem, remedy = f"{command[0]}: {error.strerror}", f"install {self.package}, or set {self.variable}"
            raise InputError(f"{what} needs a {self.language} compiler ({problem}); {remedy}") from None
        if ended.returncode:
            lines = ended.stderr.strip().splitlines()
            errors = "\n".join([line for line in lines if "error" in line and "collect2" not in line] or lines)
            raise CompileError(
                f"{command[0]} could not compile {what}: {errors[:_LONGEST_QUOTE] or 'it gave no reason'}"
            )

    def cached(
        self, name: str, last: str, sources: Iterable[Path], build: Callable[[Path], None], *also: object
    ) -> Path:
        """The file `last` of those that `build` puts in a folder, once for each version of the sources and `also`."""
        recipe = repr((self.command, self.flags, platform.machine(), platform.libc_ver(), *also))
        parts = [recipe.encode(errors="surrogateescape"), *map(Path.read_bytes, sorted(sources))]
        folder = platformdirs.user_cache_path("opgold") / f"{name}-{xxhash.xxh3_64_hexdigest(b''.join(parts))}"
        if not (folder / last).exists():
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:  # runs that start together get each file whole
                build(Path(scratch))
                files = [each.relative_to(scratch) for each in Path(scratch).rglob("*") if each.is_file()]
                for file in sorted(files, key=Path(last).__eq__):
                    target = folder / file
                    target.parent.mkdir(parents=True, exist_ok=True)
                    Path(scratch, file).replace(target)
        return folder / last
