"""The benchmark's files: the same bytes every time."""
import random
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

MIB = 1 << 20


@dataclass(frozen=True)
class Sizes:
    """How much there is of everything at one scale."""

    big_mib: int
    mid_mib: int
    small_files: int
    small_directories: int
    files: int
    directories: int

    @classmethod
    def at(cls, scale: float) -> "Sizes":
        return cls(*(max(1, round(full * scale)) for full in (1024, 256, 5000, 250, 50000, 2500)))

    @property
    def tree_entries(self) -> int:
        return self.files + sum(min(self.directories, width) for width in (10, 100, self.directories))


def write(path: Path, pieces: Iterable[bytes] = ()) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.writelines(pieces)


def make_part(name: str, path: Path, sizes: Sizes) -> None:
    generator = random.Random(name)
    match name:
        case "big.bin" | "mid.bin":
            mebibytes = sizes.big_mib if name == "big.bin" else sizes.mid_mib
            write(path, (generator.randbytes(MIB) for _ in range(mebibytes)))
        case "small":
            for i in range(sizes.small_files):
                directory = i % sizes.small_directories
                write(path / f"{directory % 10}/{directory}/file{i}.dat",
                      [generator.randbytes(generator.randint(1 << 10, 32 << 10))])
        case "tree":
            for i in range(sizes.files):
                directory = i % sizes.directories
                write(path / f"{directory % 10}/{directory % 100}/{directory}/file{i}.dat")
        case "mirror":
            provide(path.parent, "tree", sizes)
            shutil.copytree(path.parent / "tree", path)
        case "flat":
            for i in range(sizes.files):
                write(path / f"file{i}.dat")
        case "a":
            write(path / "b/c/d/note.txt", [b"hello\n"])


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def provide(directory: Path, name: str, sizes: Sizes) -> None:
    """Makes one part of the data unless it is there. A part gets its name only when it is whole."""
    if not (directory / name).exists():
        partial = directory / f"{name}.partial"
        remove(partial)
        make_part(name, partial, sizes)
        partial.rename(directory / name)
