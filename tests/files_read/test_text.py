import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eyechart.errors import EyechartError
from eyechart.files.readers import read_rows
from eyechart.files.text import read_lines, read_text

ENGLISH = "image,question,answer\n" + "a.png,What colour is the circle on the left?,red\n" * 20


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.txt"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "text",
    [
        *("", "×\n", "½\n", "a\0\ufffd", "GIF89a,é", "~{<:Ky2;S{#~} +AGEAYgBj-", "上\n下\n"),
        '<?xml version="1.0" encoding="GBK"?>\n<a>é对</a>',
        '<meta charset="windows-1252">é',
    ],
)
def test_unicode_is_read_as_it_is(file, capsys, text, encoding):
    mark = "\ufeff" * (encoding == "utf-16-be")
    file.write_bytes((mark + text.replace("\n", "\r\n")).encode(encoding))
    assert read_text(file) == "".join(read_lines(file)) == text
    assert not capsys.readouterr().err


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff"), max_size=12))
def test_short_utf8_is_never_misread(file, text):
    file.write_bytes(text.encode())
    assert read_text(file) == text


@pytest.mark.parametrize("above", ["", ENGLISH], ids=["alone", "below English"])
@pytest.mark.parametrize(
    ("encoding", "row"),
    [
        *(("cp1252", f"What does it say?,{key}") for key in ("café", "€5", "£7.50", "25°C", "½")),
        ("cp1252", "What’s the area?,2 m²"),
        ("cp1252", "Wie groß ist die Tür?,zwei Meter"),
        ("mac_roman", "Wie groß ist die Tür?,zwei Meter"),
        ("cp1250", "Jaký je počet koček?,tři"),
        ("cp1251", "Сколько кошек?,три"),
        ("gbk", "图中有几只猫？,三只"),
        ("gbk", "What does the sign say?,出口"),
        ("big5", "圖中有幾隻貓？,三隻"),
        ("cp932", "猫は何匹いますか？,三匹"),
        ("cp949", "고양이는 몇 마리입니까?,세 마리"),
        ("utf-16-le", "What does it say?,café"),
    ],
)
def test_a_sheet_is_read_in_the_encoding_that_it_was_saved_in(file, above, encoding, row):
    file.write_bytes((text := f"{above}a.png,{row}\n").encode(encoding))
    assert read_text(file) == text


def test_a_few_characters_that_repeat_on_many_lines_are_read(file):
    text = "".join(f"no{n},{'对错'[n % 2]},How many cats are there?\n" for n in range(50))
    file.write_bytes(text.encode("gbk"))
    assert read_text(file) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize(
    "template", ["image\tanswer\n{0}\tcafé\n", '{{"image": "{0}", "answer": "café"}}']
)
def test_the_first_accent_may_be_megabytes_into_a_file(file, encoding, template):
    file.write_bytes(template.format("A" * 3_000_000).encode(encoding))
    assert [row["answer"] for row in read_rows(file)] == ["café"]


@pytest.mark.parametrize(
    "data",
    [
        "雪人\n".encode("utf-8-sig") + b"caf\xe9\n",
        "crème\n".encode() + b"caf\xe9\n",
        "word\ncat".encode("utf-16")[:-1],
    ],
)
def test_damaged_unicode_is_refused_with_its_line(file, data):
    file.write_bytes(data)
    with pytest.raises(EyechartError, match=r"mine\.txt, line 2: not UTF-"):
        read_text(file)


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("lines", [4096, 9000])
def test_a_fault_far_into_a_stream_has_its_line(file, end, lines):
    file.write_bytes("\ufeff".encode() + (b"a" + end) * lines + b"\xe9x" + end)
    with pytest.raises(EyechartError, match=f"line {lines + 1}: not UTF-8"):
        list(read_lines(file))
