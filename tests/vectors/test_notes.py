"""What a model keeps from those it is shared with, and what its owner keeps of earlier models."""

import json
import shutil
from pathlib import Path

import pytest

from tests.training.corpora import write_topics
from w2v_cli.base.arrays import word_hashes
from w2v_cli.base.files import digest_of
from w2v_cli.base.recipe import Input, Recipe
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import read_model

MODEL = Path("w2v-data/model.w2v")
# What the first release made with `run_on_diary`. Never write it again.
STORED = Path(__file__).parent / "format-1" / "diary.w2v"
REMOVED, UNUSED, RARE, KEPT = "王小明", "秘密计划书", "13800138000", "量子纠缠态"
TEXT = f"{REMOVED}在学院研究{KEPT}，学生学习数学。\n" * 20 + f"电话{RARE}。\n"


def run_on_diary(w2v, *options):
    Path("diary.txt").write_text(TEXT, encoding="utf-8")
    Path("names.txt").write_text(REMOVED, encoding="utf-8")
    Path("terms.txt").write_text(f"{REMOVED}\n{UNUSED}\n{KEPT}\n", encoding="utf-8")
    lists = ["--stopwords", "names.txt", "--user-dict", "terms.txt"]
    assert w2v("run", "diary.txt", *lists, "--min-count", 3, "--dim", 4, *options).code == 0


def leaks(path):
    words = [REMOVED, UNUSED, RARE, "diary", str(digest_of(Path("diary.txt")))]
    escaped = [json.dumps(word)[1:-1] for word in words]
    forms = [*words, *escaped, *(json.dumps(word)[1:-1] for word in escaped)]
    traces = [*map(str.encode, forms), word_hashes([RARE.encode()]).tobytes()]
    return [trace for trace in traces if trace in Path(path).read_bytes()]


def knows_its_corpus(model):
    reasons = [model.why_missing(word).reason for word in (REMOVED, RARE)]
    return reasons == ["stopword", "rare"] and UNUSED in user_words_of(model)


def user_words_of(model):
    return model.recipe.find("segment").settings["user_words"]


@pytest.mark.parametrize("source", [MODEL, STORED], ids=["new", "stored"])
def test_nothing_made_from_a_model_leaks(w2v, source):
    run_on_diary(w2v)
    assert leaks(STORED) and knows_its_corpus(load(source))
    load(source).save("out/saved.w2v")
    for name, *options in [["all.w2v"], ["few.w2v", "--limit", 3], ["all.txt"], ["all.npz"]]:
        assert w2v("export", "-m", source, "-o", f"out/{name}", *options).code == 0
    assert w2v("train", "--update", source, "-o", "out/updated.w2v").code == 0
    assert not [(path, found) for path in [MODEL, *Path("out").iterdir()] if (found := leaks(path))]
    assert knows_its_corpus(load("out/saved.w2v")) and knows_its_corpus(load("out/updated.w2v"))


def test_notes_are_found_for_the_very_model_under_any_name(w2v, monkeypatch, tmp_path):
    run_on_diary(w2v)
    MODEL.rename("renamed")
    w2v("train", write_topics())
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert knows_its_corpus(load(tmp_path / "renamed"))
    assert load(tmp_path / MODEL).why_missing(RARE).reason == "unseen"


def test_dir_names_the_folder_of_the_notes(w2v):
    run_on_diary(w2v, "--dir", "private/work", "-o", "shared.w2v")
    assert not Path("w2v-data").exists()
    assert w2v("info", RARE, "-m", "shared.w2v", "--json").json["reason"] == "absent"
    assert (
        w2v("info", RARE, "-m", "shared.w2v", "--dir", "private/work", "--json").json["count"] == 1
    )


@pytest.mark.parametrize("lose", [Path.unlink, lambda path: path.write_bytes(b"damaged")])
def test_a_model_without_notes_answers_the_same(w2v, lose):
    run_on_diary(w2v)
    before = w2v("similar", KEPT).out
    for notes in Path("w2v-data/notes").iterdir():
        lose(notes)
    assert w2v("similar", KEPT).out == before != "" and w2v("info").code == 0
    assert list(user_words_of(load(MODEL))) == [KEPT]
    assert load(MODEL).recipe.find("segment").withheld["user_words"] == 2


def test_a_work_folder_that_cannot_be_written_costs_only_the_notes(w2v):
    Path("w2v-data").touch()
    outcome = w2v("train", write_topics(), "--epochs", 1, "-o", "mine.w2v")
    assert outcome.code == 0 and "without its notes" in outcome.err and len(load("mine.w2v")) == 48


def test_a_public_recipe_withholds_text_under_any_unknown_key():
    settings = {"lang": "zh", "column": "diagnosis", "sizes": [1, 2.5], "n": 3, "on": True}
    counts = {"learnt": {"new": 4, "secret": 1}, "nested": [["secret"]]}
    public = Recipe("segment", settings, counts, [Input("a.txt", "00")]).public(b"new_york\n")
    assert public.settings == settings | {"column": None}
    assert public.counts == {"learnt": {"new": 4}, "nested": []}
    assert public.inputs == [Input("", None)]
    assert public.withheld == {"column": 1, "learnt": 1, "nested": 1}
    assert public.public(b"new_york\n") == public


def test_a_model_of_other_text_is_kept_through_any_number_of_runs(w2v):
    run_on_diary(w2v)
    precious = MODEL.read_bytes()
    outcome = w2v("run", write_topics(), "--lang", "en", "--epochs", 1, "--quiet")
    assert "model.w2v.earlier-1" in outcome.err
    for epochs in (2, 3):
        assert (
            "model.w2v.previous" in w2v("run", "topics.txt", "--lang", "en", "--epochs", epochs).err
        )
    assert load(f"{MODEL}.previous").recipe.settings["epochs"] == 2
    assert [path.read_bytes() for path in MODEL.parent.glob("*.earlier-*")] == [precious]
    assert knows_its_corpus(load(f"{MODEL}.earlier-1"))


def test_an_export_over_a_trained_model_keeps_it(w2v):
    run_on_diary(w2v)
    shutil.copy(MODEL, "copy.w2v")
    assert w2v("export", "-o", "copy.w2v", "--limit", 2).code == 0
    [kept] = Path().glob("copy.w2v.*")
    assert kept.read_bytes() == MODEL.read_bytes()


def test_a_finished_model_outlives_a_failed_rename(w2v, monkeypatch):
    def replace(self, target, rename=Path.replace):
        if Path(target).name == MODEL.name:
            raise PermissionError(13, "Permission denied")
        return rename(self, target)

    monkeypatch.setattr(Path, "replace", replace)
    outcome = w2v("train", write_topics(), "--epochs", 1)
    assert outcome.code == 1 and "model.w2v.new-1" in outcome.err
    assert read_model(Path(f"{MODEL}.new-1")).rare is not None
