"""The output folder, in which no run loses or mixes files, or writes over its own input."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple, Self

from filelock import FileLock, Timeout

from napari_hic.cli.terminal import complain
from napari_hic.io.projects.store import SUFFIX, load, save
from napari_hic.io.safe_writing import writing
from napari_hic.model.errors import HicError
from napari_hic.model.names import distinct_stems
from napari_hic.model.paths import split_path
from napari_hic.model.runtime.progress import report
from napari_hic.model.work.project import Project

_PARTS, _LOCK, _PROJECT = ".napari-hic-parts", "lock", f"project{SUFFIX}"


class Output(NamedTuple):
    """A file, whose name is made from ``words``."""

    words: tuple[str, ...]
    suffix: str
    write: Callable[[Path], object]


@dataclass(frozen=True)
class Folder:
    path: Path
    force: bool
    inputs: Sequence[str | PathLike[str]] = ()

    @property
    def parts(self) -> Path:
        """Where finished pieces wait until the whole run is."""
        return self.path / _PARTS

    def check_free(self) -> None:
        with writing(self.path):
            if self.path.exists() and not self.path.is_dir():
                raise HicError(f"{self.path} is a file; --output names a folder.")
            held = self.path.iterdir() if self.path.exists() else ()
            if not self.force and any(not file.name.startswith(".") for file in held):
                raise HicError(
                    f"The folder {self.path} is not empty; name another with --output, "
                    "or add --force to replace the earlier results."
                )

    @contextmanager
    def held(self) -> Iterator[Self]:
        """Keep other runs out. The system lifts the lock of a run that crashed."""
        self.check_free()
        is_new, lock = not self.path.exists(), FileLock(self.parts / _LOCK, timeout=0)
        with writing(self.path):
            self.parts.mkdir(parents=True, exist_ok=True)
            try:
                lock.acquire()
            except Timeout:
                raise HicError(
                    f"Another run is writing to {self.path}; give each run a folder of its own."
                ) from None
        try:
            self.check_free()  # Another run may have ended since the first look.
            yield self
        finally:
            with suppress(OSError):
                (self.parts / _LOCK).unlink()
            lock.release()
            with suppress(OSError):
                self.parts.rmdir()
                if is_new:
                    self.path.rmdir()

    def drop_parts(self) -> None:
        for part in self.parts.iterdir():
            if part.name != _LOCK:
                part.unlink()

    def write(self, outputs: Sequence[Output], project: Project | None = None) -> int:
        """A file that fails does not stop the others, but it fails the run.

        A ``project`` lists the files of its run, and takes the place of an earlier run's.
        """
        stems = distinct_stems(one.words for one in outputs)
        files = {self.path / (stems[one.words] + one.suffix): one.write for one in outputs}
        check_not_input(files, self.inputs)
        if project is not None:
            listing = replace(project, view={**project.view, "files": [p.name for p in files]})
            with writing(self.path):
                for stale in self.earlier_files():
                    stale.unlink()
            files = {self.path / _PROJECT: partial(save, listing)} | files
        failed = 0
        for done, (path, write) in enumerate(files.items()):
            report("Writing", done, len(files))
            try:
                write(path)
            except HicError as error:
                complain(f"{path.name}: {error}")
                failed += 1
        if failed:
            raise HicError(f"{failed} of the {len(files)} files in {self.path} were not written.")
        return len(files)

    def earlier_files(self) -> list[Path]:
        """What an earlier run wrote beside its project. None of it may be this run's input."""
        names = set()
        with suppress(HicError):
            if isinstance(earlier := load(self.path / _PROJECT), Project):
                names = set(earlier.view.get("files", ()))
        found = [path for path in self.path.iterdir() if path.name in names]
        check_not_input([*found, self.path / _PROJECT], self.inputs)
        return found


def check_not_input(outputs: Iterable[Path], inputs: Iterable[str | PathLike[str]]) -> None:
    read = {_identity(Path(split_path(path)[0]).expanduser()) for path in inputs} - {None}
    for path in outputs:
        if _identity(path) in read:
            raise HicError(
                f"{path} is read by this run, so it cannot be replaced; change --output."
            )


def _identity(path: Path) -> tuple[int, int] | None:
    """The same for every name of one file: through links, and in another letter case."""
    status = path.stat() if path.exists() else None
    return status and (status.st_dev, status.st_ino)
