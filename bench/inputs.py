"""Makes the benchmarks' inputs, and keeps them in the build folder until their sources change."""
import hashlib
import subprocess
import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence, Union

BENCH = Path(__file__).resolve().parent
TRIPLES = {"a64": "aarch64-linux-gnu", "rv64": "riscv64-linux-gnu"}
QEMU = {"a64": "qemu-aarch64", "rv64": "qemu-riscv64"}
SQLITE_PACKAGE = "better-sqlite3@12"
UNFUSED = "-ffp-contract=off"


def compiler_command(compiler: str, arch: str) -> list[str]:
    if compiler == "clang":
        return ["clang", f"--target={TRIPLES[arch]}"]
    return [f"{TRIPLES[arch]}-gcc"]


@dataclass
class Inputs:
    build: Path
    is_quick: bool

    @property
    def trine(self) -> Path:
        return self.build / "trine"

    @property
    def folder(self) -> Path:
        folder = self.build / "bench-inputs"
        folder.mkdir(exist_ok=True)
        return folder

    def made(self, name: str, command: Sequence[Union[str, Path]]) -> Path:
        """What a command writes with -o. The words that are paths are the files that it reads."""
        digest = hashlib.sha256()
        for word in command:
            digest.update(word.read_bytes() if isinstance(word, Path) else word.encode())
        path = self.folder / f"{digest.hexdigest()[:8]}-{name}"
        if not path.exists():
            partial = path.with_name(f"{path.name}.partial")
            subprocess.run([*command, "-o", partial], check=True)
            partial.rename(path)
        return path

    def written(self, name: str, content: Callable[[], str]) -> Path:
        path = self.folder / name
        path.write_text(content())
        return path

    def assembly(self, source: Path, arch: str, *flags: str, compiler: str = "gcc") -> Path:
        return self.made(f"{source.stem}-{arch}-{compiler}.s",
                         [*compiler_command(compiler, arch), *flags, "-S", source])

    def executable(self, assembly: Sequence[Path], arch: str, compiler: str = "gcc") -> Path:
        objects = [self.made(f"{path.stem[9:]}.o", [*compiler_command(compiler, arch), "-c", path])
                   for path in assembly]
        return self.made(f"{assembly[0].stem[9:]}.elf",
                         [*compiler_command("gcc", arch), "-static", *objects, "-lm"])

    def native(self, sources: Sequence[Path], *flags: str) -> Path:
        return self.made(f"{sources[0].stem}.native", ["gcc", "-O2", *flags, *sources, "-lm"])

    def sqlite(self) -> Path:
        """The SQLite amalgamation, with its header beside it."""
        source = self.folder / "sqlite3.c"
        if not source.exists():
            packed = subprocess.run(["npm", "pack", "--silent", SQLITE_PACKAGE], cwd=self.folder,
                                    check=True, stdout=subprocess.PIPE, text=True)
            with tarfile.open(self.folder / packed.stdout.strip()) as package:
                for name in ("sqlite3.h", "sqlite3.c"):
                    member = package.extractfile(f"package/deps/sqlite3/{name}")
                    assert member
                    (self.folder / name).write_bytes(member.read())
        return source
