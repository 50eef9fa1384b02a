"""File formats, random layouts, damage and limits."""

import contextlib
import csv
import io
import random
import shutil
import unicodedata
import zipfile

import openpyxl
import pandas as pd
import pytest
from kits.exports import CASES, all_notes, class_list, read, refusal, rows, write

from classlens.configs.faults import InputError
from classlens.tasks.exports.formats import sheet

LANGUAGES = [
    ("Student ID", "Name", "Class", "Term", "Subject", "Score", "No.", "Absences", "Average"),
    ("Mã HS", "Họ và tên", "Lớp", "Học kỳ", "Môn", "Điểm", "STT", "Số buổi nghỉ", "Trung bình"),
    ("Identifiant", "Nom", "Classe", "Trimestre", "Matière", "Note", "N°", "Retards", "Moyenne"),
    ("Schüler-Nr.", "Name", "Klasse", "Halbjahr", "Fach", "Note", "Nr.", "Fehltage", "Schnitt"),
]
SUBJECTS = ["Toán", "Ngữ văn", "Français", "Physics", "word_skills", "s1", "Astronomy"]
NAMES = ["NA", "O'Darra, Bram", "Trần Thị Hà", "Éloïse", "Jörg; Jr", "Nan", 'An "Bo" Le']


def zipped(members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


def random_table(draw, term, marks, subjects):
    """`marks` is by class and id, then subject; None is a missing mark."""
    id_, name, class_, term_, subject, score, number, absences, average = draw.choice(LANGUAGES)
    point = draw.choice(".,")

    def typed(mark):
        return draw.choice(["", "-", "Abs"]) if mark is None else str(mark).replace(".", point)

    is_long, records = draw.random() < 0.5, []
    for (room, student), own in marks.items():
        who = {id_: student, name: draw.choice(NAMES), class_: room, term_: term}
        cells = [{subject: each, score: typed(own[each])} for each in subjects]
        for cell in cells if is_long else [{each: typed(own[each]) for each in subjects}]:
            extras = {number: len(records) + 1, absences: draw.randint(0, 9), average: 5}
            records.append(who | cell | extras)
    optional = {name, term_, number, absences, average}
    header = [key for key in records[0] if key not in optional or draw.random() < 0.6]
    draw.shuffle(header)
    table = [[str(record[key]) for key in header] for record in records]
    table.insert(draw.randrange(len(table)), [""] * len(header))
    if draw.random() < 0.5:
        table.append([average if key == id_ else "6" * (key in subjects) for key in header])
    spell = draw.choice([str, str.upper, "{} ".format])
    titles = [["Invented marks"], []][: draw.randint(0, 2)]
    return [*titles, [key if key in subjects else spell(key) for key in header], *table]


def saved(draw, table):
    """The table in a random format, as a suffix and the file's content."""
    form = draw.choice(["csv", "csv", "xlsx", "html"])
    if form == "xlsx":
        return ".xlsx", {"Sheet1": table}
    if form == "html":
        lines = ("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) for row in table)
        return ".xls", f"<html><table>{''.join(lines)}</table>"
    text = io.StringIO()
    ends = draw.choice(["\n", "\r\n", "\r"])
    csv.writer(text, delimiter=draw.choice(",;\t|"), lineterminator=ends).writerows(table)
    composed = unicodedata.normalize(draw.choice(["NFC", "NFD"]), text.getvalue())
    return ".csv", composed.encode(draw.choice(["utf-8", "utf-8-sig", "utf-16"]))


@pytest.mark.parametrize("seed", range(40))
def test_a_random_gradebook_in_a_random_layout_reads_back(tmp_path, seed):
    draw = random.Random(seed)
    subjects = draw.sample(SUBJECTS, draw.randint(1, 4))
    rooms = draw.sample(["10E1", "10A2", "7B", "8/1", "Red", "3"], draw.randint(1, 3))
    seats = [(draw.choice(rooms), f"{index:0{seed % 6}d}") for index in range(draw.randint(8, 30))]
    expected = []
    for term in ("HK1", "HK2"):
        marks = {
            seat: {
                each: None if draw.random() < 0.1 else draw.randint(0, 100) / 10
                for each in subjects
            }
            for seat in seats
        }
        suffix, content = saved(draw, random_table(draw, term, marks, subjects))
        write(tmp_path, {term + suffix: content})
        expected += [
            (term, *seat, subject, f"{mark:g}")
            for seat, own in marks.items()
            for subject, mark in own.items()
            if mark is not None
        ]
    found = rows(read(tmp_path), "term", "class", "student_id", "subject", "score")
    assert found == sorted(expected)


@pytest.mark.parametrize(
    "pattern",
    [
        "canvas-gradebook/input/*/*Biology.csv",
        "google-classroom/input/*/9A - Biology.csv",
        "html-named-xls/input/HK1.xls",
        "oneroster-v12-zip/input/*.zip",
        "powerschool-stored-grades/input/*",
        "smas-decimal-commas/input/*toan*",
        "vnedu-subject-detail/input/*10a1_mon_toan*",
        "wide-german-low-is-good/input/*",
    ],
)
def test_a_damaged_file_is_read_or_refused_but_never_crashes(tmp_path, pattern):
    (path,) = CASES.glob(pattern)
    draw, refusals = random.Random(pattern), 0
    for attempt in range(8):
        data = bytearray(path.read_bytes())
        if attempt % 2:
            del data[draw.randrange(len(data)) :]
        else:
            for _ in range(4**attempt % 500):
                data[draw.randrange(len(data))] = draw.randrange(256)
        refusals += 1
        with contextlib.suppress(InputError):
            read(tmp_path, {path.name: bytes(data)}, scale="observed")
            refusals -= 1
    assert refusals


def test_what_excel_saves_on_vietnamese_windows(tmp_path):
    # This code page holds most tones as separate characters.
    text = "Ho\u0323 và tên;Lơ\u0301p;Ngư\u0303 văn\r\nTrâ\u0300n Thi\u0323 Hà;7A;5,5\r\n"
    text += "Nguyê\u0303n Văn Đư\u0301c;7A;6\r\nLê Phương Tha\u0309o;7A;7\r\n"
    reading = read(tmp_path, {"T1.csv": text.encode("cp1258")})
    assert rows(reading, "subject", "score") == [("Ngữ văn", mark) for mark in ("5.5", "6", "7")]


def test_parquet(tmp_path):
    table = pd.DataFrame({"id": ["007", "008"], "class": "10E1", "Math": [7.3, None]}, index=[4, 9])
    data = table.astype({"class": "category", "Math": "float32"}).to_parquet()
    reading = read(tmp_path, {"T1.parquet": data})
    assert rows(reading, "student_id", "class", "score") == [("007", "10E1", "7.3")]


def open_document(lines):
    content = f'<table:table table:name="HK1">{lines}</table:table>'
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f"<office:spreadsheet>{content}</office:spreadsheet>",
        }
    )


def test_a_cell_repeated_past_the_limit_is_refused(tmp_path):
    lines = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        'office:value-type="float" office:value="1" table:number-columns-repeated="90"/>'
        "</table:table-row>"
    )
    assert "past the limit" in refusal(tmp_path, {"marks.ods": open_document(lines)})


def test_open_document(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    lines = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>"
        for row in (["id", "class", "Math"], ["007", "7A", "5,5"])
    )
    # LibreOffice pads each sheet to its full size.
    lines += (
        '<table:table-row table:number-rows-repeated="1048574">'
        '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    )
    reading = read(tmp_path, {"marks.ods": open_document(lines)})
    assert rows(reading, "term", "student_id", "score") == [("HK1", "007", "5.5")]


def test_open_document_percentages(tmp_path):
    text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    share = '<table:table-cell office:value-type="percentage" office:value="0.63"/>'
    cells = [
        "".join(map(text.format, ["id", "class", "Math"])),
        text.format(1) + text.format("7A") + share,
    ]
    data = open_document("".join(f"<table:table-row>{row}</table:table-row>" for row in cells))
    reading = read(tmp_path, {"marks.ods": data}, scale={"worst": 0, "best": 100})
    assert rows(reading, "score") == [("63",)]


def test_a_web_page_with_titles_and_merged_cells(tmp_path):
    page = """<style>td {color: red}</style><h2>Lớp 7A</h2><p>Học kỳ II</p><table>
        <tr><th rowspan=2>Họ<br>tên<th colspan=2>Điểm<tr><th>To&aacute;n<th>Văn
        <tr><td>An<td><b>5</b><td>&nbsp;6</table>"""
    assert rows(read(tmp_path, {"x.xls": page}), "term", "class", "subject", "score") == [
        ("HK2", "7A", "Toán", "5"),
        ("HK2", "7A", "Văn", "6"),
    ]


def test_a_zip_is_read_like_a_folder(tmp_path):
    members = {
        "T1/a.csv": class_list(1),
        "T2/a.csv": class_list(2),
        "__MACOSX/._a": "",
        "a.pdf": "",
    }
    reading = read(tmp_path, {"all.zip": zipped(members)})
    assert [file.terms for file in reading.files] == [("T1",), ("T2",)]
    assert "all.zip/a.pdf" in all_notes(reading)


def test_formulas_stored_as_zero_are_not_marks(tmp_path):
    book = {"Sheet1": [["id", "class", "Math"], [1, "7A", "=2+3"], [2, "7A", "=4+4"]]}
    assert "never calculated" in refusal(tmp_path, {"T1.xlsx": book})


def test_an_unfinished_download_is_not_passed_over(tmp_path):
    files = {"T1.csv": class_list(1), "T2.csv.crdownload": class_list(2)}
    assert "incomplete" in refusal(tmp_path, files)


def test_one_cell_far_away_is_refused_before_it_fills_memory(tmp_path):
    book, data = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"] = book.active["ZZ1000000"] = "stray"
    book.save(data)
    assert "past the limit" in refusal(tmp_path, {"T1.xlsx": data.getvalue()})


@pytest.mark.parametrize(
    "limit", ["MAX_FILE_BYTES", "MAX_UNPACKED_BYTES", "MAX_ZIP_MEMBERS", "MAX_CELLS", "MAX_COLUMNS"]
)
def test_each_limit_is_enforced(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(sheet, limit, 1)
    archive = zipped({"T1.csv": class_list(1), "T2.csv": class_list(2)})
    assert "past the limit" in refusal(tmp_path, {"all.zip": archive})


@pytest.fixture
def roster(tmp_path):
    return shutil.copytree(CASES / "oneroster-v11" / "input", tmp_path / "exports")


def append(path, line):
    with path.open("a", encoding="utf-8") as file:
        file.write(line + "\n")


def test_oneroster_assignments_and_deleted_rows_are_not_term_grades(tmp_path, roster):
    before = rows(read(tmp_path, scale=None), "student_id", "score")
    append(roster / "lineItems.csv", "quiz,,,Quiz 1,,,,c-ALG1-1,other,t0,0,20")
    append(roster / "results.csv", "r1,,,quiz,S00229,fully graded,17,,")
    append(roster / "results.csv", "r2,tobedeleted,,li-c-ALG1-1-0,S00229,fully graded,1,,")
    assert rows(read(tmp_path, scale=None), "student_id", "score") == before
    assert rows(read(tmp_path, scale=None, columns={"score": "Quiz 1"}), "score") == [("17",)]


def test_oneroster_counts_an_enrolled_student_without_results(tmp_path, roster):
    append(roster / "enrollments.csv", "e1,,,c-ALG1-1,o1,NEW,student,,,")
    marks = read(tmp_path, scale=None).marks
    assert marks.loc[marks["student_id"] == "NEW", "score"].isna().tolist() == [True, True]


def test_oneroster_without_its_gradebook_says_what_is_lacking(tmp_path, roster):
    (roster / "results.csv").unlink()
    assert "lacks results.csv" in refusal(tmp_path)
