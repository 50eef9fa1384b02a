"""Opens files and zips, and tells each file's format from its content."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile

import chardet
from pyarrow.types import is_float32, is_temporal
from python_calamine import PasswordError

from classlens.tasks.exports.cells import Cells
from classlens.tasks.exports.files import UNFINISHED_SUFFIXES, ExportFile, is_litter, is_table
from classlens.tasks.exports.findings import Refusal
from classlens.tasks.exports.formats import sheet
from classlens.tasks.exports.formats.delimited import read_delimited
from classlens.tasks.exports.formats.sheet import (
    Sheet,
    as_text,
    check_bytes,
    check_size,
    damaged,
    tidy,
)
from classlens.tasks.exports.formats.web_page import read_web_page
from classlens.tasks.exports.formats.workbook import read_workbook

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
#: Unicode, and what Excel writes on Western and Vietnamese Windows, on a Mac and for MS-DOS.
_ENCODINGS = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32",
    "cp1252", "cp1258", "mac-roman", "cp850",
)  # fmt: skip
_SAVE_AGAIN = "Open it and save it as .xlsx or as CSV UTF-8."


@dataclass(frozen=True)
class Document:
    """A file on disk or in a zip."""

    name: str
    #: Its path from the folder that holds all exports, starting with that folder's own name.
    path: PurePosixPath
    load: Callable[[], bytes]

    @staticmethod
    def of(export: ExportFile) -> "Document":
        return Document(export.name, export.place, partial(_load, export.path))


def open_export(export: ExportFile) -> tuple[list[Document], list[str]]:
    """The file itself or a zip's members, and the names of the members that are not tables."""
    document = Document.of(export)
    if export.path.suffix.lower() in UNFINISHED_SUFFIXES:
        raise damaged()
    if export.path.suffix.lower() != ".zip":
        return [document], []
    with _parsing():
        archive = _open_zip(document.load())
    members, others = [], []
    for member in archive.infolist():
        inner = PurePosixPath(tidy(member.filename.replace("\\", "/")).lstrip("/"))
        if member.is_dir() or any(map(is_litter, inner.parts)):
            continue
        name = f"{export.name}/{inner}"
        if is_table(inner):
            path = export.place.with_suffix("") / inner
            members.append(Document(name, path, partial(archive.read, member)))
        else:
            others.append(name)
    if not members:
        raise Refusal("the zip holds no grade export", "Export it again, or remove it.")
    return members, others


def read_sheets(document: Document) -> list[Sheet]:
    """The sheets that have anything in them; there is at least one."""
    with _parsing():
        sheets = _read_content(document.load(), document.path.suffix.lower())
    sheets = [replace(each, name=tidy(each.name)) for each in sheets if not each.is_blank]
    if not sheets:
        raise Refusal("the file is empty", "Export it again, or remove it.")
    return sheets


def _read_content(data: bytes, suffix: str) -> list[Sheet]:
    if data.startswith(_ZIP):
        package = _open_zip(data)
        if not {"[Content_Types].xml", "mimetype"} & set(package.namelist()):
            raise Refusal("it is a zip that cannot be opened here", "Unpack it among the exports.")
        return read_workbook(data, package)
    if data.startswith(_OLD_EXCEL):
        return read_workbook(data)
    if data.startswith(_PARQUET):
        return [_read_parquet(data)]
    found = chardet.detect(data, max_bytes=sheet.MAX_FILE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        if suffix in (".csv", ".tsv", ".txt", ".text"):
            raise Refusal("the file is damaged, or its text encoding is unknown", _SAVE_AGAIN)
        raise damaged()
    text = data.decode(found["encoding"])
    start = text[:2000].lstrip().lower()
    if not start:
        return []
    if "<workbook" in start or start.startswith(("%pdf", "mime-version")):
        raise Refusal("its format is not one that can be read", _SAVE_AGAIN)
    return [read_web_page(text) if start.startswith("<") else read_delimited(text)]


def _read_parquet(data: bytes) -> Sheet:
    from pyarrow import parquet  # slow to import, and few schools need it

    file = parquet.ParquetFile(io.BytesIO(data))
    about = file.metadata
    check_size(about.num_rows, about.num_columns)
    unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    check_bytes(unpacked, sheet.MAX_UNPACKED_BYTES, "unpacks to")
    table = file.read()
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        plain = column.cast(getattr(column.type, "value_type", column.type))
        # As a Python float, a single-precision 7.3 would be 7.3000002.
        is_inexact = is_float32(plain.type) or is_temporal(plain.type)
        body = Cells.from_arrow(plain.cast("string") if is_inexact else plain)
        columns.append(Cells.join([Cells.of([name]), body]).map(as_text))
    return Sheet("", columns)


def _load(path: Path) -> bytes:
    check_bytes(path.stat().st_size, sheet.MAX_FILE_BYTES, "holds")
    return path.read_bytes()


def _open_zip(data: bytes) -> ZipFile:
    archive = ZipFile(io.BytesIO(data))
    members = archive.infolist()
    if len(members) > sheet.MAX_ZIP_MEMBERS:
        problem = f"it holds {len(members):,} files, past the limit of {sheet.MAX_ZIP_MEMBERS:,}"
        raise Refusal(problem, sheet.SPLIT_IT)
    check_bytes(sum(each.file_size for each in members), sheet.MAX_UNPACKED_BYTES, "unpacks to")
    if any(member.flag_bits & 1 for member in members):
        raise PasswordError
    return archive


@contextmanager
def _parsing() -> Iterator[None]:
    """Words as a refusal whatever a parser makes of bytes that are not what they seem."""
    try:
        yield
    except (Refusal, KeyboardInterrupt, SystemExit, MemoryError):
        raise
    except PasswordError:
        raise Refusal("the file is locked with a password", "Save a copy without one.") from None
    except PermissionError:
        fix = "Close it in other programs, and check who is allowed to read it."
        raise Refusal("the file cannot be opened", fix) from None
    except BaseException:  # a panic in calamine's Rust is no Exception
        raise damaged() from None
