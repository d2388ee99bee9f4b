"""Tables in Excel's local encodings, as workbooks, and from platforms in other languages."""

import random
from datetime import date, datetime

import chardet
import pytest
from downloads import table_of, workbook_of

from grader.errors import UsageError
from grader.platforms import workbook
from grader.platforms.exports.columns import gradebook_columns
from grader.platforms.people import TITLES, read_people
from grader.platforms.roster import read_roster
from grader.platforms.spreadsheet import read_table

NAMES = {
    "cp1252": ["Zoë Müller", "José Núñez", "François Lefèvre"],
    "cp1250": ["Łukasz Wiśniewski", "Małgorzata Dąbrowska", "Paweł Zając"],
    "cp1251": ["Иван Петров", "Мария Смирнова", "Ольга Кузнецова"],
    "cp1253": ["Μαρία Παπαδοπούλου", "Νίκος Γεωργίου", "Ελένη Νικολάου"],
    "cp1254": ["Ayşe Yılmaz", "Çağrı Doğan", "Gül Şahin"],
    "gbk": ["王小明", "李华", "张伟"],
    "cp950": ["陳怡君", "林志明", "張雅婷"],
    "cp932": ["山田 太郎", "佐藤 花子", "鈴木 一郎"],
    "cp949": ["김민준", "이서연", "박지훈"],
    "utf-16-le": ["Zoë Müller", "王小明"],
}


@pytest.mark.parametrize("others", [0, 60])
@pytest.mark.parametrize("encoding", NAMES)
def test_a_few_names_in_a_local_encoding(saved, caplog, encoding, others):
    names = [f"Test Student{n}" for n in range(others)] + NAMES[encoding]
    content = table_of([["id", "name"], *enumerate(names)], encoding)
    assert [person.name for person in read_roster(saved(content))] == names
    assert (NAMES[encoding][0] in caplog.text) == (encoding != "utf-16-le")


@pytest.mark.parametrize("guess", ["cp1252", "cp1251", "gb18030", "cp932", "cp949", "big5hkscs"])
def test_a_wrong_guess_moves_no_mark_and_changes_no_other_byte(saved, monkeypatch, guess):
    monkeypatch.setattr(chardet, "detect", lambda *_, **__: {"encoding": guess})
    chance, read = random.Random(2), 0
    for _ in range(200):
        encoding = chance.choice(list(NAMES)[:-1])
        rows = [["name", "id", "mark", "again"]]
        rows += [[name, f"s{n}", "", name] for n, name in enumerate(NAMES[encoding])]
        style = {"delimiter": chance.choice(",;\t")}
        try:
            table = read_table(saved(table_of(rows, encoding, **style)), TITLES)
        except UsageError as error:
            assert "CSV UTF-8" in str(error)
            continue
        number, read = chance.randrange(3), read + 1
        (person,) = (p for p in read_people(table) if p.identifiers == {"id": f"s{number}"})
        table.fill(person.row, 2, 7.5)
        rows[number + 1][2] = "7.5"
        assert table.to_bytes() == table_of(rows, encoding, **style)
    assert read


def test_a_letter_with_two_spellings_keeps_the_one_that_windows_wrote(saved):
    text = "id,name,mark\r\n1,山田 太郎,\r\n2,佐藤 花子,\r\n3,?橋 一郎,{}\r\n"
    before, after = (text.format(m).encode("cp932").replace(b"?", b"\xfb\xfc") for m in ("", 9))
    table = read_table(saved(before), TITLES)
    table.fill(table.rows[2], 2, 9)
    assert (table.rows[2][1], table.to_bytes()) == ("髙橋 一郎", after)


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        (20261234567.0, "20261234567"),
        ("007", "007"),
        ((7, "000"), "007"),
        ((7.25, "0"), "7.25"),
        ((0.07, "0%"), "7%"),
        ((7, '0"%"'), "7"),
        ((date(2026, 10, 3), "d/m/yy"), "2026-10-03"),
        ((datetime(2026, 10, 3), "d/m/yy h:mm"), "2026-10-03 00:00:00"),
        ("@a\nb", "@a\nb"),
    ],
)
def test_a_workbooks_cell_reads_as_it_was_typed(saved, cell, text):
    sheets = {"Read me": [["Fill in the marks"]], "Marks": [["Term 1"], [], ["id", "x"], [1, cell]]}
    (row,) = read_table(saved(workbook_of(sheets)), ["id"]).records()
    assert (row.line, row[1]) == (4, text)


def test_a_workbook_is_written_as_csv_without_formulas(saved):
    rows = [["id", "mark", "time", "note"], ["é", None, "-", "@SUM(1)"], ["b"]]
    table = read_table(saved(workbook_of({"A": rows}), "g.xlsx"), ["id"])
    table.fill(table.rows[1], 1, 2.5)
    assert table.upload_name == "g.csv"
    assert table.to_bytes().decode() == "\ufeffid,mark,time,note\r\né,,-,'@SUM(1)\r\nb,2.5,,\r\n"


def test_a_workbook_that_cannot_be_read_names_the_cause(saved, monkeypatch):
    one = [["id"], [1], [2]]
    with pytest.raises(UsageError, match="both 'A' and 'B'"):
        read_roster(saved(workbook_of({"A": one, "B": one})))
    with pytest.raises(UsageError, match="damaged workbook"):
        read_roster(saved(workbook_of({"A": one})[:-99]))
    for limit, cause in {"MOST_CELLS": "more than 3 cells", "MOST_UNPACKED_BYTES": "unp"}.items():
        monkeypatch.setattr(workbook, limit, 3)
        with pytest.raises(UsageError, match=cause):
            read_roster(saved(workbook_of({"A": one})))


WORKSHEETS = {
    "Russian": ("Участник", "Идентификатор,Полное имя,Адрес,Статус,Оценка,Максимум,Можно,Изменено"),
    "Basque": (
        "Partaidea",
        "Identifikatzailea,Izen osoa,Posta,Egoera,Kalifikazioa,Gehien,Alda,Noiz",
    ),
    "Japanese": ("参加者 ", "ID,姓名,メールアドレス,ステータス,評点,最大評点,変更可,最終更新日時"),
}


@pytest.mark.parametrize("save", [table_of, lambda rows: workbook_of({"A": rows})])
@pytest.mark.parametrize(("word", "titles"), WORKSHEETS.values(), ids=WORKSHEETS)
def test_a_moodle_worksheet_in_any_language(saved, save, word, titles):
    rows = [
        titles.split(","),
        [f"{word}731", "Ann Test", "a@x.example", "Да", "20,00", "20,00", "Да", "2 янв 2027, 9:43"],
        [f"{word}8", "Bo Sample", "b@x.example", "Да", "20,00", "20,00", "Нет", "-"],
    ]
    table = read_table(saved(save(rows)), TITLES)
    assert [(person.name, person.identifiers) for person in read_people(table)] == [
        ("Ann Test", {"moodle": "731", "email": "a@x.example"}),
        ("Bo Sample", {"moodle": "8", "email": "b@x.example"}),
    ]
    platform, (column,) = gradebook_columns(table)
    assert (platform, column.index, column.maximum) == ("Moodle", 4, 20)


@pytest.mark.parametrize(("title", "start"), [("id", "s00"), ("username", "student")])
def test_a_list_of_the_same_shape_is_not_a_worksheet(saved, title, start):
    text = f"{title},name,mark,most,present,when\n{start}1,Ann Test,,10,yes,9:00\n"
    assert read_roster(saved(text))[0].identifiers == {title: f"{start}1"}


@pytest.mark.parametrize(
    "text",
    [
        "Student,ID,Section,A (1)\nPoints\xa0Possible,,,18\nAnn,7,x,\n```\n",
        "Student,ID,Section,A （1）\nPoints Possible,,,１８．０\nAnn,7,x,\n",
        "NAME,A [TOTAL PTS: 18 SCORE] |1\nAnn,\n",
    ],
)
def test_a_gradebook_that_was_retyped_keeps_its_maximum(saved, text):
    table = read_table(saved(text), TITLES)
    assert [column.maximum for column in gradebook_columns(table)[1]] == [18]
    assert [person.name for person in read_people(table)] == ["Ann"]


def test_blackboards_percentages_are_filled_only_where_they_equal_points(saved):
    totals = ("100 Percentage", "up to 120 Percentage", "20 Percentage")
    text = "Username," + ",".join(f"A [Total Pts: {total}] |1" for total in totals)
    _, (hundred, twenty) = gradebook_columns(read_table(saved(text), TITLES))
    assert hundred.maximum == 100
    with pytest.raises(UsageError, match="points or per cent"):
        _ = twenty.maximum
