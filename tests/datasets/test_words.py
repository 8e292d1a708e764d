from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from eyechart.errors import EyechartError
from eyechart.game.words import word_list
from eyechart.rules.guesses import is_hit
from eyechart.store.record import ANCHOR, ZONES, Word

HEADER = "word,zone,synonyms\n"
ROWS = "自行车,regular,单车|脚踏车\n雪人,regular,\n游泳,action,游水\n"
CLEAN = HEADER + ROWS
WORDS = (
    Word("自行车", "regular", ("单车", "脚踏车")),
    Word("雪人", "regular", ()),
    Word("游泳", "action", ("游水",)),
)
ARTICLE = (
    "苹果 孤独 选择困难 掩耳盗铃 狐假虎威 指鹿为马 你画我猜 剁手 键盘侠 甲方需求 特种兵旅游"
    " 蒸馏 过拟合 神经网络 鱼钓人 老鼠追猫 猫给人铲屎"
)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="mine.csv"):
        file = tmp_path / name
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    return save


def refusal(*args, **options):
    with pytest.raises(EyechartError) as error:
        word_list(*args, **options)
    return error.value.message


@pytest.mark.parametrize("name", ["zh", "en"])
def test_a_shipped_list_has_the_zones_of_the_protocol(name):
    shipped = word_list(name)
    assert (shipped.name, shipped.location, shipped.language) == (name, name, name)
    counts = Counter(word.zone for word in shipped.words)
    assert counts == dict(zip(ZONES, (70, 20, 10, 10, 10), strict=True))
    for word in shipped.words:
        assert all(is_hit(f"ANSWER: {guess}", word.accepted) for guess in word.accepted)


def test_the_default_list_has_the_words_that_the_article_names():
    assert set(ARTICLE.split()) <= {word.word for word in word_list().words}


@pytest.mark.parametrize(
    ("name", "scenes"),
    [
        ("zh", "钓鱼,人钓鱼,猫追老鼠,人给猫铲屎,遛狗,骑马,兔子吃胡萝卜,剪羊毛"),
        ("en", "fishing,cat chasing a mouse,dog walking,horse riding,sheep shearing"),
    ],
)
def test_a_reversed_scene_does_not_accept_the_ordinary_one(name, scenes):
    for word in word_list(name, zones="counterintuitive").words:
        assert not any(is_hit(scene, word.accepted) for scene in scenes.split(","))


@pytest.mark.parametrize("text", [CLEAN, ROWS], ids=["header", "no header"])
@pytest.mark.parametrize("separator", ",;\t|，")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_any_usual_separator_and_encoding_is_read(saved, text, separator, encoding):
    content = text.replace(",", separator).replace("\n", "\r\n").encode(encoding)
    assert word_list(saved(content)).words == WORDS


@pytest.mark.parametrize("between", [*"，、｜；;,/ ", " | ", ", "])
@pytest.mark.parametrize("text", [CLEAN, ROWS], ids=["header", "no header"])
def test_synonyms_are_split_at_any_usual_mark(saved, text, between):
    assert word_list(saved(text.replace("|", between))).words == WORDS


LAYOUTS = {
    "capitals": " Word , ZONE ,Synonyms\n" + ROWS.replace("action", "Action"),
    "chinese": "词语,分区,同义词（用|分隔）\n" + ROWS.replace("action", "动作"),
    "other names": "name,type,aliases\n" + ROWS,
    "misspelt names": "word,zon,synonims\n" + ROWS,
    "title": "My words,,\nExported,2026-01-01\n\n" + CLEAN,
    "long preamble": "My words\n" + "# a comment\n" * 50 + CLEAN,
    "hint": "sep=;\n" + ROWS.replace(",", ";"),
    "gaps": CLEAN.replace("\n", ",,\n,,\n\n# a comment\n"),
    "joined files": CLEAN.replace("游泳", f"\ufeff{HEADER}游泳"),
    "placeholder": CLEAN.replace("雪人,regular,", "雪人,-,N/A"),
    "own word as a synonym": CLEAN.replace("游水", "游泳|游水|游水|"),
    "cell of lines": CLEAN.replace("单车|脚踏车", '"单车\n脚踏车"'),
    "spill before zone": "word,synonyms,zone\n自行车,单车,脚踏车,regular\n雪人,,\n游泳,游水,action",
    "numbered": "word,synonym 1,synonym 2,zone\n自行车,单车,脚踏车\n雪人\n游泳,游水,,action",
    "extra columns": ",zone,category,word,synonyms,notes\n0,,车,自行车,单车|脚踏车,easy\n"
    "1,,,雪人\n2,action,,游泳,游水",
    "zone first": "regular,自行车,单车|脚踏车\nregular,雪人\naction,游泳,游水",
    "zone last": "自行车,单车|脚踏车,regular\n雪人,,regular\n游泳,游水,action",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_ordinary_sheet_reads_like_a_clean_one(saved, layout):
    assert word_list(saved(LAYOUTS[layout])).words == WORDS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("apple\nword\n007\nanchor\nNA", [("apple",), ("word",), ("007",), ("anchor",), ("NA",)]),
        ("word,regular,term\ncat", [("word", "term"), ("cat",)]),
        ("word,synonyms\n船锚,锚", [("船锚", "锚")]),
        ("C\nC++\nC#", [("C",), ("C++",), ("C#",)]),
        ("robot,android|AI\n", [("robot", "android", "AI")]),
        ("hello, world\tmeme\thi\n", [("hello, world", "hi")]),
        ('test,ai,"A/B test|1,000 tests"', [("test", "A/B test", "1,000 tests")]),
    ],
)
def test_awkward_words_stay_as_they_are(saved, text, words):
    assert [word.accepted for word in word_list(saved(text)).words] == words


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "雪 人,meme,", 'line 5: the word "雪 人" repeats "雪人" (line 3)'),
        (
            CLEAN + "摩托,,单车",
            'line 5: the guess "单车" would hit both "摩托" and "自行车" (line 2)',
        ),
        (CLEAN + "单车,,", 'line 5: the guess "单车" would hit both'),
        (CLEAN + "摩托,,雪人", 'line 5: the guess "雪人" would hit both'),
        (HEADER + "hot dog\nA Hot-Dog", 'line 3: the word "A Hot-Dog" repeats "hot dog"'),
        (HEADER + "🍎", 'line 2: the word "🍎" has no letters or digits'),
        (HEADER + "cat,,??", 'line 2: the synonym "??" of "cat" has no letters'),
        (HEADER + ",regular,kitty", "line 2: the word is missing"),
        (HEADER + "cat,kitty|puss", 'line 2: the zone of "cat" is'),
        (HEADER + "yes, sir,anchor,", 'line 2: the zone "anchor" is among the synonyms of "yes"'),
        (CLEAN + "灯塔，anchor", "line 5: '灯塔，anchor' is more than one word"),
        (HEADER + '"cat,regular\ndog,regular', "line 2: a cell's quotation marks"),
        ("cat,regular,\n" + HEADER + "zebra", 'line 1: "cat" is above the header'),
        ("cat,kitty\nword,synonyms\nzebra,", 'line 1: "cat" is above the header'),
        ("cat,regular,\n" * 50 + HEADER + "zebra", 'line 1: "cat" is above the header'),
        ("word,zone\ncat,regular,kitty", "line 2: it has 3 cells, and the header 2"),
        ("word,synonyms,notes\ncat,kitty,puss,easy", "line 2: it has 4 cells"),
        ("word,synonyms,zone\ncat,kitty,puss,", 'line 2: "puss" could be a zone or a synonym'),
        ("cat,kitty\nsofa,couch", 'line 1: "kitty" could be a zone or a synonym'),
        ("word,also\ncat,kitty|puss", 'line 1: the column "also" seems to hold synonyms'),
        ("word,zone,private\ncat,regular,yes", 'line 1: the column "private" would be ignored'),
        ("word,zone,Word\ncat,regular,dog", 'line 1: the header names the column "Word" twice'),
        ("thing,zone,synonyms\ncat,,", 'line 1: the header has no column "word"'),
        ("synonyms\nkitty", 'line 1: the header has no column "word"'),
        ("My list\n\ncat,regular\ndog,regular", 'line 1: "My list" could be a title or a word'),
        ("word zone\ncat regular", "line 1: spaces can't separate columns"),
        ("word\njalape\ufffdo", "line 2: it has damaged characters"),
        ("\ufeffword\n".encode() + "jalapeño".encode("cp1252"), "line 2: not UTF-8"),
        (b"PK\x03\x04\xff", "save the sheet as CSV"),
        (HEADER, "it has no words"),
        ("", "it has no words"),
    ],
)
def test_a_bad_list_is_refused_with_its_row_and_cause(saved, content, cause):
    file = saved(content)
    message = refusal(file)
    assert message.startswith(str(file))
    assert cause in message


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], deadline=None)
@given(st.lists(st.sampled_from([*',;|\t"\n\n #，a猫', "word", "zone", "synonyms", "ai", ANCHOR])))
def test_any_text_is_read_or_refused_without_a_traceback(saved, pieces):
    file = saved("".join(pieces))
    with suppress(EyechartError):
        assert word_list(file).words
    with suppress(EyechartError):
        assert word_list(saved("雪人", "public.csv"), file).words


@pytest.mark.parametrize(
    "text",
    [
        "word,synonyms\n灯塔,航标塔\n海星,",
        "灯塔,航标塔\n海星",
        "灯塔,regular,航标塔\n海星,meme,",
        "灯塔,mine,航标塔\n海星,mine,",
        "灯塔,,航标塔\n海星",
        HEADER + "灯塔,whatever,航标塔\n海星,,",
    ],
)
def test_every_row_of_an_anchor_file_is_an_anchor(saved, text):
    words = word_list(saved(CLEAN), saved(text, "anchors.csv")).words
    assert words == (*WORDS, Word("灯塔", ANCHOR, ("航标塔",)), Word("海星", ANCHOR, ()))


@pytest.mark.parametrize("text", ["sofa,couch,settee\npram,buggy,stroller", "sofa,couch\nrobot,AI"])
def test_an_anchors_synonym_is_never_ignored_as_a_zone(saved, text):
    assert '"couch" could be a zone or a synonym' in refusal("en", saved(text))


@pytest.mark.parametrize("column", ["zone", "set"])
@pytest.mark.parametrize(
    "zone", ["anchor", " ANCHOR", "Anchors", "ancor", "anchro", "锚点", "锚点词", "錨點", "private"]
)
def test_a_near_miss_of_anchor_stays_private_and_comes_last(saved, column, zone):
    words = word_list(saved(f"word,{column}\n灯塔,{zone}\n雪人,Winter\n海星,Sea")).words
    assert [word.zone for word in words] == ["winter", "sea", ANCHOR]


def test_a_clash_across_the_files_names_both(saved):
    public, private = saved(CLEAN), saved("word\n单车", "anchors.csv")
    message = refusal(public, private, zones="action")
    assert f"{private}, line 2" in message
    assert f"{public}, line 2" in message


@pytest.mark.parametrize("zones", ["ai, Meme", ["meme", "AI"], ("ai", "meme")])
def test_zones_keep_only_those_named(zones):
    assert Counter(word.zone for word in word_list(zones=zones).words) == {"meme": 10, "ai": 10}


@pytest.mark.parametrize("zones", ["memes", "anchor", ""])
def test_a_zone_that_the_list_lacks_is_refused(zones):
    assert f'no zone "{zones}"; it has regular, action' in refusal(zones=zones)


def test_the_language_is_that_of_the_whole_list(saved):
    assert word_list(saved(CLEAN + "GPU,ai,"), zones="ai").language == "zh"
    assert word_list(saved("cat\ndog\n雪人")).language == "en"


def test_a_relative_path_is_recorded_in_full(saved, tmp_path, monkeypatch):
    file = saved(CLEAN, "a,b.csv")
    monkeypatch.chdir(tmp_path)
    mine = word_list(["a", "b.csv"])  # As Inspect passes it.
    assert (mine.name, mine.location) == ("a,b", str(file))


def test_a_missing_file_is_refused():
    assert 'no such file; words must be "zh", "en" or a CSV file' in refusal("fr")
    assert "path is empty; anchors must be" in refusal(anchors="")
