"""Write a document in the form that its path asks for, and its figures and tables in folders."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pcos_automl.data.output import Writer
from pcos_automl.errors import OptionError
from pcos_automl.report.document import Document
from pcos_automl.report.pages import PAGE_SUFFIXES, html_page

WORD_SUFFIX = ".docx"
DOCUMENT_SUFFIXES = (*PAGE_SUFFIXES, WORD_SUFFIX)


def is_for_word(path: Path) -> bool:
    return path.suffix.lower() == WORD_SUFFIX


def write_document(document: Document, path: Path, writer: Writer) -> None:
    if is_for_word(path):
        from pcos_automl.report.word import word_file

        writer.write(path, word_file(document))
    else:
        writer.write(path, html_page(document))


@dataclass(frozen=True)
class Folder:
    """A folder that `command` fills. The user's own files in it are never touched."""

    path: Path
    command: str

    def __post_init__(self) -> None:
        if self.path.exists() and not self.path.is_dir():
            raise OptionError(
                f"{self.command} takes a folder, and {self.path} is a file. Name another."
            )

    def require_room(self, names: Iterable[str]) -> None:
        """Make the folder, and refuse it if one of these names is a file of the user's."""
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise OptionError(f"Cannot make {self.path}: {error.strerror}. Name another.") from None
        for name in names:
            Writer.for_folder(self.command).check(self.path / name)

    def fill(self, contents: Mapping[str, bytes]) -> list[Path]:
        """Write the files, and remove those of an earlier run, which would pass for this one's."""
        writer = Writer.for_folder(self.command)
        for name, content in contents.items():
            writer.write(self.path / name, content)
        for path in writer.own_files(self.path):
            if path.name not in contents:
                path.unlink()
        return [self.path / name for name in contents]
