"""Every format gives back what was written, and a file appears whole or not at all."""

import csv
import io
import json
import os
import sqlite3
import stat
import subprocess
import sys
import zipfile
from contextlib import closing
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from roadrunner.errors import RoadrunnerError
from roadrunner.io import binary
from roadrunner.io.files import whole_file
from roadrunner.io.outputs import FORMATS, Layout, choose_format, record_writer, table_writer

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")

TYPED = Layout("books", ("title", "pages", "price", "day"), ("text", "integer", "decimal", "date"))
TYPED_ROWS = [('Война, "и" мир', 1225, Decimal("9.90"), date(2024, 2, 29)), ("00123", None, None, None)]
TEXTS = Layout("texts", ("text",), ("text",))
PARENTS = Layout("pages", ("_id", "name"), ("integer", "text"))
CHILDREN = Layout("books", ("_id", "_parent_id", "title"), ("integer", "integer", "text"))


def write(path, layout, rows, format=None, **options):
    with table_writer(path, choose_format(path, format), [layout], **options) as writer:
        writer.write(layout.name, rows)


def sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def read_back(path, table):
    """The rows below the header, as an independent reader sees them."""
    format = choose_format(path, None)
    if format == "sqlite":
        return sql(path, f"SELECT * FROM {table}")
    if format == "xlsx":
        return list(pytest.importorskip("openpyxl").load_workbook(path, data_only=True)[table].values)[1:]
    if format == "parquet":
        return [tuple(row.values()) for row in pytest.importorskip("pyarrow.parquet").read_table(path).to_pylist()]
    with path.open(encoding="utf-8", newline="") as file:
        if format in ("csv", "tsv"):
            return list(map(tuple, csv.reader(file, delimiter="," if format == "csv" else "\t")))[1:]
        return [tuple(row.values()) for row in (json.load(file) if format == "json" else map(json.loads, file))]


def python(code, **options):
    prelude = "from pathlib import Path\nfrom roadrunner.io.outputs import *\nfrom roadrunner.io.files import *\n"
    return subprocess.run([sys.executable, "-c", prelude + code], check=False, **options)


class Terminal(io.TextIOWrapper):
    def isatty(self):
        return True


@pytest.fixture(params=FORMATS)
def out(request, tmp_path):
    for format, module in (("parquet", "pyarrow"), ("xlsx", "xlsxwriter")):
        if request.param == format:
            pytest.importorskip(module)
    return tmp_path / f"out.{request.param}"


@pytest.mark.parametrize(
    ("name", "flag", "format"),
    [
        (None, None, "csv"),
        (None, "json", "json"),
        ("a.TSV", None, "tsv"),
        ("a.NDJSON", None, "jsonl"),
        ("a.db", None, "sqlite"),
        ("a.sqlite3", None, "sqlite"),
        ("a.txt", "jsonl", "jsonl"),
        ("tables", None, "csv"),
    ],
)
def test_choice_of_format(name, flag, format):
    assert choose_format(name and Path(name), flag) == format


@pytest.mark.parametrize(("name", "flag"), [("a.xls", None), ("a.csv.gz", None), ("a.csv", "yaml")])
def test_unknown_formats(name, flag):
    with pytest.raises(RoadrunnerError, match="parquet"):
        choose_format(Path(name), flag)


def test_typed_cells(out):
    write(out, TYPED, iter(TYPED_ROWS))
    first, empty = {
        ".csv": (("1225", "9.90", "2024-02-29"), ""),
        ".tsv": (("1225", "9.90", "2024-02-29"), ""),
        ".parquet": (TYPED_ROWS[0][1:], None),
        ".xlsx": ((1225, 9.9, datetime(2024, 2, 29)), None),
    }.get(out.suffix, ((1225, 9.9, "2024-02-29"), None))
    assert read_back(out, "books") == [(TYPED_ROWS[0][0], *first), ("00123", *[empty] * 3)]
    assert list(out.parent.iterdir()) == [out]


def test_a_table_without_rows(out):
    write(out, TYPED, [])
    assert read_back(out, "books") == []


def test_text_stays_text(out):
    texts = [("=1+1",), ("{=A1}",), ("1e5",), ("https://example.com/",), ("<r><t>a</t></r>",), ("a\nb",), ("😀",)]
    write(out, TEXTS, texts, guard_formulas=out.suffix not in (".csv", ".tsv"))
    assert read_back(out, "texts") == texts


def test_a_file_name_that_is_not_utf8(out):
    write(out, TEXTS, [("café\udcff.html",)])
    assert read_back(out, "texts") == [("café\\udcff.html",)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("failure", [KeyboardInterrupt, FileNotFoundError])
def test_a_failed_run_changes_nothing(out, failure):
    def fail():
        with pytest.raises(failure), table_writer(out, choose_format(out, None), [TEXTS]) as writer:
            writer.write("texts", [("new",)] * 10)
            raise failure

    fail()
    assert list(out.parent.iterdir()) == []
    write(out, TEXTS, [("old",)])
    before = out.read_bytes()
    fail()
    assert out.read_bytes() == before
    assert list(out.parent.iterdir()) == [out]


def test_a_missing_folder_is_reported_before_any_work(out):
    with pytest.raises(RoadrunnerError, match="Create its folder"), table_writer(out / "a", out.suffix[1:], [TEXTS]):
        pytest.fail("entered")


@posix_only
def test_a_disk_that_fills_up(out):
    code = f"""
import os, resource
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try:
    with table_writer(Path({str(out)!r}), {out.suffix[1:]!r}, [Layout("t", ("a",), ("text",))]) as writer:
        writer.write("t", ([os.urandom(100).hex()] for _ in range(2000)))
except RoadrunnerError as error:
    print(error)
"""
    done = python(code, capture_output=True, text=True)
    assert (done.stdout[:12], done.stderr) == ("Cannot write", "")
    assert list(out.parent.iterdir()) == []


def test_all_tables(out):
    format = out.suffix[1:]
    is_one_file = format in ("xlsx", "sqlite")
    with table_writer(out, format, [PARENTS, CHILDREN], folder=True) as writer:
        for number in (1, 2):
            writer.write("pages", [(number, "author")])
            writer.write("books", [(number, number, "title")])
    for table, last in (("pages", ["2", "author"]), ("books", ["2", "2", "title"])):
        rows = read_back(out if is_one_file else out / f"{table}.{format}", table)
        assert [str(cell) for cell in rows[1]] == last


def test_a_folder_gets_all_tables_or_none(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    for folder in (tmp_path, tmp_path / "new"):
        with pytest.raises(KeyboardInterrupt), table_writer(folder, "csv", [PARENTS, CHILDREN], folder=True) as writer:
            writer.write("pages", [(1, "a")])
            raise KeyboardInterrupt
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_table_names_stay_inside_the_folder(tmp_path):
    write(tmp_path / "out", TEXTS._replace(name="../up"), [], folder=True)
    assert [path.name for path in tmp_path.rglob("*.csv")] == ["_._up.csv"]
    twins = [TEXTS, TEXTS._replace(name="Texts")]
    with pytest.raises(RoadrunnerError, match="Two tables"), table_writer(tmp_path, "csv", twins, folder=True):
        pass


@settings(derandomize=True, deadline=None)
@given(st.lists(st.lists(st.text(',"\t\r\n é=\\'), min_size=2, max_size=2)), st.sampled_from(["csv", "tsv"]))
def test_the_csv_module_reads_any_cells_back(tmp_path_factory, rows, format):
    path = tmp_path_factory.getbasetemp() / f"any.{format}"
    write(path, Layout("t", ("a", "b"), ("text", "text")), rows, guard_formulas=False)
    assert read_back(path, "t") == list(map(tuple, rows))


def test_a_row_of_one_empty_cell_is_kept(tmp_path):
    write(tmp_path / "a.csv", TEXTS, [(None,)], bom=True)
    assert (tmp_path / "a.csv").read_bytes() == b'\xef\xbb\xbftext\n""\n'


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "＝1", "+1-555-0100", "-1\n=2"])
def test_formulas_are_neutralized_in_cells_and_headers(text, capsys):
    write(None, Layout("t", (text,), ("text",)), [(text,)])
    assert list(csv.reader(io.StringIO(capsys.readouterr().out))) == [["'" + text]] * 2


@pytest.mark.parametrize("text", ["-5", "+3.5", "-1,234.50", "-1e-5", "-12%", "-$4.00", "-", "a=b"])
def test_signed_numbers_are_left_alone(text, capsys):
    write(None, TEXTS, [(text,)])
    assert list(csv.reader(io.StringIO(capsys.readouterr().out)))[1] == [text]


def test_nested_records(capsys):
    with record_writer(None, "jsonl") as writer:
        writer.write({"имя": "=é", "all": [{"price": Decimal("0.12345678901234567890"), "day": date(2024, 1, 2)}]})
    expected = '{"имя": "=é", "all": [{"price": 0.12345678901234567890, "day": "2024-01-02"}]}\n'
    assert capsys.readouterr().out == expected


@pytest.mark.parametrize("format", ["csv", "json"])
def test_standard_output_gets_nothing_from_a_run_that_fails_at_once(format, capsys):
    with pytest.raises(KeyboardInterrupt), table_writer(None, format, [TEXTS]):
        raise KeyboardInterrupt
    assert capsys.readouterr().out == ""


def test_a_closed_standard_output(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    with pytest.raises(RoadrunnerError, match="closed"):
        write(None, TEXTS, [])


def test_a_text_like_rich_text_is_escaped_once_in_xlsx(tmp_path):
    write(tmp_path / "a.xlsx", TEXTS, [("<r>_x0041_ \x01 a&b</r>",), ("<r>" + "&" * 30_000 + "</r>",)])
    with zipfile.ZipFile(tmp_path / "a.xlsx") as book:
        assert b"<t>&lt;r&gt;_x005F_x0041_ _x0001_ a&amp;b&lt;/r&gt;</t>" in book.read("xl/worksheets/sheet1.xml")
    assert len(read_back(tmp_path / "a.xlsx", "texts")[1][0]) == 30_007


@pytest.mark.parametrize("format", ["csv", "tsv", "json", "jsonl"])
def test_a_terminal_gets_utf8_and_no_control_characters(format, monkeypatch):
    monkeypatch.setattr(sys, "stdout", Terminal(io.BytesIO(), encoding="ascii"))
    write(None, Layout("t", ("\x1b",), ("text",)), [("é\x1b[2J\x9b\x7f\r\x07",)], format)
    shown = sys.stdout.buffer.getvalue().decode()
    assert "é" in shown
    assert shown.replace("\n", "").isprintable()


@posix_only
def test_a_closed_pipe_reaches_the_caller(monkeypatch):
    reader, writer = os.pipe()
    os.close(reader)
    with io.TextIOWrapper(io.FileIO(writer, "w")) as stdout, pytest.raises(BrokenPipeError):
        monkeypatch.setattr(sys, "stdout", stdout)
        write(None, TEXTS, [("a",)])


@pytest.mark.parametrize(("format", "module"), [("parquet", "pyarrow"), ("xlsx", "xlsxwriter")])
def test_a_missing_library_names_the_extra(format, module, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(RoadrunnerError, match=rf'pip install "\.\[{format}\]"'):
        write(tmp_path / "a", TEXTS, [], format)


def test_parquet_is_written_in_groups(tmp_path, monkeypatch):
    parquet = pytest.importorskip("pyarrow.parquet")
    monkeypatch.setattr(binary, "_GROUP_CELLS", 10)
    write(tmp_path / "a.parquet", TEXTS, [(str(number),) for number in range(25)])
    metadata = parquet.read_metadata(tmp_path / "a.parquet")
    assert (metadata.num_row_groups, metadata.num_rows) == (3, 25)


@pytest.mark.parametrize(
    ("layout", "rows", "message"),
    [
        (TEXTS, [("a",)] * 3, "rows"),
        (TEXTS, [("a" * 32_768,)], "characters a cell"),
        (TEXTS, [("😀" * 16_384,)], "characters a cell"),
        (TEXTS._replace(name="n" * 32), [], "sheet"),
        (TEXTS._replace(name="a/b"), [], "sheet"),
    ],
)
def test_excel_limits_are_errors(layout, rows, message, tmp_path, monkeypatch):
    pytest.importorskip("xlsxwriter")
    monkeypatch.setattr(binary, "_SHEET_ROWS", 3)
    with pytest.raises(RoadrunnerError, match=message):
        write(tmp_path / "a.xlsx", layout, rows)
    assert list(tmp_path.iterdir()) == []


def test_what_excel_would_alter_is_written_as_text(tmp_path):
    pytest.importorskip("xlsxwriter")
    write(tmp_path / "a.xlsx", Layout("t", ("a", "b"), ("integer", "date")), [(10**16 + 1, date(1813, 1, 28))])
    assert read_back(tmp_path / "a.xlsx", "t") == [("10000000000000001", "1813-01-28")]


def test_a_database_keeps_the_users_tables_and_replaces_ours(tmp_path):
    path = tmp_path / "a.db"
    sql(path, "CREATE TABLE notes AS SELECT 'mine'")
    write(path, TEXTS, [("old",)])
    write(path, TEXTS, [("new",)])
    with pytest.raises(RoadrunnerError, match="did not write"):
        write(path, TEXTS._replace(name="Notes"), [])
    assert (read_back(path, "notes"), read_back(path, "texts")) == ([("mine",)], [("new",)])


def test_a_file_that_is_no_database_is_left_alone(tmp_path):
    (tmp_path / "a.db").write_text("my notes")
    with pytest.raises(RoadrunnerError, match="not a database"):
        write(tmp_path / "a.db", TEXTS, [])
    assert (tmp_path / "a.db").read_text() == "my notes"


@posix_only
def test_permissions_and_links(tmp_path):
    plain, target, link = tmp_path / "plain", tmp_path / ("t" * 255), tmp_path / "link"
    plain.touch()
    link.symlink_to(target.name)
    with whole_file(link) as stream:
        stream.write(b"one")
        assert not target.exists()
    assert target.stat().st_mode == plain.stat().st_mode
    target.chmod(0o600)
    with whole_file(link) as stream:
        stream.write(b"two")
    assert (link.is_symlink(), target.read_bytes(), stat.S_IMODE(target.stat().st_mode)) == (True, b"two", 0o600)


def test_a_folder_is_not_a_file(tmp_path):
    with pytest.raises(RoadrunnerError, match="Cannot write"), whole_file(tmp_path):
        pytest.fail("entered")


@posix_only
def test_a_fifo_is_written_directly(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with io.FileIO(os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK)) as reader:
        write(tmp_path / "fifo", TEXTS, [("a",)])
        assert reader.read() == b"text\na\n"


@posix_only
def test_dev_stdout_appends_where_the_shell_appends(tmp_path):
    (tmp_path / "log").write_text("one ")
    with (tmp_path / "log").open("a") as log:
        python("with whole_file(Path('/dev/stdout')) as stream: stream.write(b'two')", stdout=log)
    assert (tmp_path / "log").read_text() == "one two"


@pytest.mark.skipif(os.name != "posix" or os.geteuid() != 0, reason="only root may give a file away")
def test_a_replaced_file_keeps_its_owner(out):
    write(out, TEXTS, [("old",)])
    os.chown(out, 1234, 5678)
    write(out, TEXTS, [("new",)])
    assert (out.stat().st_uid, out.stat().st_gid, read_back(out, "texts")) == (1234, 5678, [("new",)])


@posix_only
def test_a_process_that_may_not_set_the_owner_still_sets_the_group(tmp_path, monkeypatch):
    groups = []

    def fchown(_, user, group):
        if user != -1:
            raise PermissionError
        groups.append(group)

    write(tmp_path / "a.csv", TEXTS, [("old",)])
    monkeypatch.setattr(os, "fchown", fchown)
    write(tmp_path / "a.csv", TEXTS, [("new",)])
    assert (groups, read_back(tmp_path / "a.csv", "texts")) == ([(tmp_path / "a.csv").stat().st_gid], [("new",)])
