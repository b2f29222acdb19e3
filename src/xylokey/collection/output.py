"""The folder that a command on a collection writes: checked before the work, and filled after it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from xylokey.errors import InputError


@dataclass(frozen=True)
class Output:
    folder: Path
    keystone: str
    """The file that marks the folder as holding this kind of result. It is written last."""
    others: tuple[str, ...]
    """Patterns of the other files that such a result has."""

    def check_free(self, *, overwrite: bool) -> None:
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError(f"{self.folder}: this is a file, not a folder")
        if (self.folder / self.keystone).exists():
            if not overwrite:
                raise InputError(
                    f"{self.folder}: already holds a {self.keystone}. Add --overwrite to replace it"
                )
        elif taken := self._own():
            raise InputError(f"{self.folder}: already holds {min(taken).as_posix()}. Choose another folder")

    @contextmanager
    def draft(self) -> Iterator[Path]:
        """A folder to write into. Only when all is written does it replace the earlier result."""
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                yield (draft := Path(scratch))
                files = {file.relative_to(draft) for file in draft.rglob("*") if file.is_file()}
                for file in sorted(files, key=lambda file: file == Path(self.keystone)):
                    (self.folder / file).parent.mkdir(exist_ok=True)
                    (draft / file).replace(self.folder / file)
            for stale in self._own() - files:
                (self.folder / stale).unlink()
        except OSError as error:
            raise InputError(f"{self.folder}: cannot be written ({error.strerror})") from None

    def _own(self) -> set[Path]:
        return {
            file.relative_to(self.folder) for pattern in self.others for file in self.folder.glob(pattern)
        }
