"""Opens files and zips, and tells each file's format from its content."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

import chardet
from pyarrow.types import is_float32, is_temporal
from python_calamine import PasswordError

from classlens.tasks.exports.cells import CodedCells
from classlens.tasks.exports.files import UNFINISHED_SUFFIXES, ExportFile, is_litter, is_table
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
from classlens.tasks.exports.problems import Refusal

_ZIP, _OLD_EXCEL, _PARQUET = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"PAR1"
_SAMPLE, _LONGEST_WORD = 100_000, 30
_NOT_ASCII = re.compile(rb"[\x80-\xff]")
_FOREIGN_WORD = re.compile(rb"[A-Za-z]{0,30}[\x80-\xff][@-~\x80-\xff]*")
_UTF_8_NAME = 0x800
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
        inner = PurePosixPath(tidy(_member_name(member).replace("\\", "/")).lstrip("/"))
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


def _member_name(member: ZipInfo) -> str:
    """A Mac writes names in UTF-8 without the flag that says so."""
    with suppress(UnicodeError):
        if not member.flag_bits & _UTF_8_NAME:
            return member.filename.encode("cp437").decode()
    return member.filename


def read_sheets(document: Document, encoding: str | None = None) -> list[Sheet]:
    """The sheets that have anything in them; there is at least one.

    `encoding` is that of text which is not Unicode.
    """
    with _parsing():
        sheets = _read_content(document.load(), document.path.suffix.lower(), encoding)
    sheets = [replace(page, name=tidy(page.name)) for page in sheets if not page.is_blank]
    if not sheets:
        raise Refusal("the file is empty", "Export it again, or remove it.")
    return sheets


def _read_content(data: bytes, suffix: str, encoding: str | None) -> list[Sheet]:
    if data.startswith(_ZIP):
        package = _open_zip(data)
        if not {"[Content_Types].xml", "mimetype"} & set(package.namelist()):
            raise Refusal("it is a zip that cannot be opened here", "Unpack it among the exports.")
        return read_workbook(data, package)
    if data.startswith(_OLD_EXCEL):
        return read_workbook(data)
    if data.startswith(_PARQUET):
        return [_read_parquet(data)]
    detected = chardet.detect(
        _telling_bytes(data), encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )["encoding"]
    is_unicode = str(detected).lower().startswith("utf") or (detected and data.isascii())
    used = detected if is_unicode else encoding or detected
    if used is None:
        if suffix in (".csv", ".tsv", ".txt", ".text"):
            raise Refusal("the file is damaged, or its text encoding is unknown", _SAVE_AGAIN)
        raise damaged()
    text = data.decode(used)
    start = text[:2000].lstrip().lower()
    if not start:
        return []
    if "<workbook" in start or start.startswith(("%pdf", "mime-version")):
        raise Refusal("its format is not one that can be read", _SAVE_AGAIN)
    data = data if used.lower() == "utf-8" else text.encode(errors="replace")
    table = read_web_page(text) if start.startswith("<") else read_delimited(text, data)
    return [table if is_unicode or encoding else replace(table, guessed_encoding=used)]


def _telling_bytes(data: bytes) -> bytes:
    """The words that are not plain ASCII. Among ids and numbers they would count for nothing."""
    first = None if data.isascii() else _NOT_ASCII.search(data)
    if first is None or b"\0" in data[:_SAMPLE]:
        return data[:_SAMPLE]
    start = max(first.start() - _LONGEST_WORD, 0)
    return b" ".join(dict.fromkeys(_FOREIGN_WORD.findall(data, start, start + _SAMPLE)))


def _read_parquet(data: bytes) -> Sheet:
    from pyarrow import parquet  # slow to import, and few schools need it

    file = parquet.ParquetFile(io.BytesIO(data))
    about = file.metadata
    check_size(about.num_rows, about.num_columns)
    unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    check_bytes(unpacked, sheet.MAX_UNPACKED_BYTES, "unpacks to")
    # Text is kept as a dictionary, since a long text that repeats unpacks to many times its size.
    table = parquet.ParquetFile(io.BytesIO(data), read_dictionary=file.schema.names).read()
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        kind = getattr(column.type, "value_type", column.type)
        # As a Python float, a single-precision 7.3 would be 7.3000002.
        is_inexact = is_float32(kind) or is_temporal(kind)
        body = CodedCells.from_arrow(column.cast(kind).cast("string") if is_inexact else column)
        columns.append(CodedCells.join([CodedCells.of([name]), body]).map(as_text))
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
    check_bytes(sum(member.file_size for member in members), sheet.MAX_UNPACKED_BYTES, "unpacks to")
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
    except UnicodeDecodeError as error:
        fix = "Correct `encoding` in the config, or save the file as CSV UTF-8."
        raise Refusal(f"its text is not in the encoding {error.encoding}", fix) from None
    except PermissionError:
        fix = "Close it in other programs, and check who is allowed to read it."
        raise Refusal("the file cannot be opened", fix) from None
    except BaseException:  # a panic in calamine's Rust is no Exception
        raise damaged() from None
