import re
from pathlib import Path
from string import Formatter

import pytest

import eyechart
from eyechart.phrases import LANGUAGES, say, strings
from eyechart.results.names import file_name, public
from eyechart.results.runs import Run
from eyechart.site.accuracy.rows import named
from eyechart.site.language import money, numbered
from eyechart.site.site import Site


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("hf-vision//home/ann/my models/tuned (blind)", "hf-vision/…/tuned (blind)"),
        ("hf-vision//home/ann (2)/ann's/tuned", "hf-vision/…/tuned"),
        (r"hf-vision/C:\Users\ann\tuned", "hf-vision/…/tuned"),
        ("m (solver=/home/ann/s.py@think, adapter=~/a/b)", "m (solver=…/s.py@think, adapter=…/b)"),
        ("extra_body={'api_key': 'sk-1', 'top_k': 2}", "extra_body={'api_key': '…', 'top_k': 2}"),
        ("s3://ann:secret@bucket/a.eval?signature=1", "s3://bucket/a.eval"),
        ("openai-api/wire/m (max_tokens=9)", "openai-api/wire/m (max_tokens=9)"),
    ],
)
def test_paths_and_keys_are_taken_out_of_names(text, shown):
    assert public(text) == public(shown) == shown


def test_a_log_goes_by_its_file_name():
    assert file_name("/home/ann (2)/logs/a.eval") == file_name(r"C:\logs\a.eval") == "a.eval"


def test_a_small_cost_is_not_zero_and_an_unknown_one_is_not_a_number():
    amounts = [*map(money, (0, 0.00012, 1234.5, None))]
    assert amounts == ["0.00", "0.00012", "1,234.50", say("unknown")]


def test_names_are_made_unique(tmp_path):
    site = Site(tmp_path)
    names = [site.page_name(name) for name in ("Index", "../V*", "v", "通义", "千问")]
    assert names == ["index-2", "v", "v-2", "page", "page-2"]
    assert numbered(["a", "b", "a"]) == ["a #1", "b", "a #2"]


def test_the_provider_is_dropped_only_where_the_model_is_still_clear():
    names = ["a/x", "b/x (blind)", "a/y", "a/y (blind)", "hf-vision//home/ann/z/"]
    runs = [Run(name.split()[0], {}, {}, 1, name=name) for name in names]
    assert [row.short_name for row in named(runs)] == ["a/x", "b/x (blind)", "y", "y (blind)", "z"]


def test_a_run_does_not_shorten_to_the_name_that_another_was_given():
    runs = [Run("a/x", {}, {}, 1, name="a/x"), Run("a/y", {}, {}, 1, name="x", label="x")]
    assert [row.short_name for row in named(runs)] == ["a/x", "x"]


def test_a_string_is_in_one_file_and_in_every_language():
    files = Path(eyechart.__file__).parent.rglob("strings.yaml")
    keys = [key for f in files for key in re.findall(r"(?m)^([\w. ]+):", f.read_text("utf-8"))]
    assert sorted(keys) == sorted(strings())
    assert {len(forms) for forms in strings().values()} == {len(LANGUAGES)}


def test_both_languages_of_a_string_show_the_same_values():
    def fields(text):
        return {name for _, name, _, _ in Formatter().parse(text) if name}

    unlike = [key for key, (en, zh) in strings().items() if fields(en) != fields(zh)]
    assert strings()
    assert [key for key in unlike if not key.startswith(("acc.title.", "own_words"))] == []
