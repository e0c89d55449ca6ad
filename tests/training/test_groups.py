import csv
import random
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.training.corpora import topic_purity, write_topics
from tests.vectors.helpers import random_model, refused
from w2v_cli.training.groups import GroupTrainer, _turned
from w2v_cli.vectors.groups import file_names
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model import Model, load

QUICK = "--lang", "en", "--epochs", 5, "--workers", 1
GROUPS = Path("w2v-data/groups")


def write_table(sizes, seed=0):
    """So many rows of each year, in no order."""
    years = [year for year, size in sizes.items() for _ in range(size)]
    random.Random(1).shuffle(years)
    lines = Path(write_topics(lines=len(years), seed=seed)).read_text().splitlines()
    with Path("in.csv").open("w", newline="", encoding="utf-8") as stream:
        rows = (
            [year, f"{line} only{sorted(sizes).index(year)}"]
            for year, line in zip(years, lines, strict=True)
        )
        csv.writer(stream).writerows([["year", "text"], *rows])
    return "in.csv", "--column", "text", *QUICK


def write_folders(*years):
    for year in years:
        Path(f"news/{year}/may").mkdir(parents=True)
        for day in range(3):
            write_topics(f"news/{year}/may/{day}.txt", lines=100, seed=year + day)


def names():
    return sorted(path.name for path in GROUPS.iterdir())


def test_each_value_gets_a_model_of_its_own_rows_in_one_space(w2v):
    outcome = w2v("run", *write_table({"9": 400, "10": 300, "tiny": 5, "": 7}), "--by", "year")
    assert "Too small to train" in outcome.err and ": tiny." in outcome.err
    assert "7 documents have no year" in outcome.err
    whole, (first, second) = load("w2v-data/model.w2v"), w2v_cli.load_groups()
    assert (first.path.name, second.path.name) == ("9.w2v", "10.w2v")
    assert (first.count("only2"), second.count("only2"), second.count("only1")) == (400, None, 300)
    assert first.recipe.counts["tokens"] == 400 * 13
    assert first.tokenize("T0w0, the t1w1") == ["t0w0", "t1w1"]
    words = [word for word in whole.words if word.startswith("t")]
    for group in (first, second):
        assert topic_purity(group) > 0.95
        assert np.vecdot(unit(group[words]), unit(whole[words])).mean() > 0.7
        assert whole.recipe.settings.items() <= group.recipe.settings.items()


def test_folders_in_an_archive_with_phrases_and_replicates():
    write_folders(2023, 2024)
    Path("news/index.txt").write_text("t0w0 t0w1\n")
    with tarfile.open("news.tar", "w") as archive:
        archive.add("news")
    options = {"lang": "en", "epochs": 2, "workers": 1, "phrases": True}
    w2v_cli.run("news.tar", by="folder", replicates=5, **options)
    assert names() == ["2023.w2v", "2024.w2v"]
    for group in w2v_cli.load_groups():
        shuffled = group.file.replicates.shuffled_counts
        assert (len(group.replicates), len(shuffled), group.recipe.counts["documents"]) == (5, 2, 3)
        assert shuffled.sum(axis=1) == pytest.approx(group.counts.sum(), rel=0.01)
        assert (shuffled != group.counts).any()


def test_a_teacher_serves_groups_and_their_replicates(w2v):
    table = write_table({"a": 200, "b": 200})
    w2v("train", "topics.txt", "--epochs", 5, "-o", "teacher.w2v")
    w2v("run", *table, "--by", "year", "--replicates", 2, "--teacher", "teacher.w2v")
    assert min(map(topic_purity, load(GROUPS / "b.w2v").replicates)) > 0.9


@pytest.mark.parametrize("method", ["skipgram", "fasttext"])
def test_composed_vectors_are_turned_with_the_words(method):
    lines = Path(write_topics()).read_text().translate(str.maketrans("0123tw", "甲乙丙丁天地"))
    model = w2v_cli.train(map(str.split, lines.splitlines()), model=method, epochs=3)
    turned = Model(_turned(model.file, np.eye(model.dim, dtype=np.float32)[::-1]), model.path)
    assert turned["天甲地甲"] == pytest.approx(model["天甲地甲"][::-1], abs=0.05)
    assert turned.similarity("甲乙", "天甲地甲") == pytest.approx(
        model.similarity("甲乙", "天甲地甲"), abs=1e-4
    )


def test_a_group_is_fit_to_share(w2v):
    w2v("run", *write_table({"Acme": 200, "Zenith": 200}), "--by", "year", "--replicates", 2)
    content = (GROUPS / "Acme.w2v").read_bytes()
    assert not any(secret in content for secret in (b"Acme", b"Zenith", b"year", b"in.csv"))
    assert load(GROUPS / "Acme.w2v").recipe.settings["group"] == "Acme"


def test_a_second_run_does_only_what_is_missing(w2v, monkeypatch):
    command = "run", *write_table({"a": 200, "b": 200, "c": 200}), "--by", "year"
    train_group = GroupTrainer._train_group

    def stop_at_the_last(self, retrainer, groups, number, *rest):
        if number == 2:
            raise KeyboardInterrupt
        train_group(self, retrainer, groups, number, *rest)

    with monkeypatch.context() as patch:
        patch.setattr(GroupTrainer, "_train_group", stop_at_the_last)
        assert w2v(*command).code == 130
    assert "does not hold just one run's groups" in w2v("compare").err
    assert w2v(*command, "--resume").err.count("groups: training") == 1
    assert "the 3 in" in w2v(*command).err
    assert w2v(*command, "--replicates", 2).err.count("groups: training") == 3


def test_stale_groups_are_set_aside_and_other_models_stay(w2v):
    w2v("run", *write_table({"a": 200, "b": 200, "c": 200}), "--by", "year")
    random_model(9, 2, GROUPS / "mine.w2v")
    table = write_table({"a": 200, "b": 200}, seed=1)
    assert "c.w2v.earlier-1" in w2v("run", *table, "--by", "year").err
    assert [model.path.name for model in w2v_cli.load_groups()] == ["a.w2v", "b.w2v"]
    w2v("run", *table, "--dim", 8)
    assert len(w2v_cli.load_groups()) == 2
    w2v("run", "topics.txt", *QUICK)
    refused(w2v("compare"), "no groups")
    assert [path.name for path in GROUPS.glob("*.w2v")] == ["mine.w2v"]


def test_a_file_that_moves_to_another_folder_is_noticed(w2v):
    write_folders(2023, 2024)
    w2v("run", "news", "--by", "folder", *QUICK)
    shutil.move("news/2023/may/2.txt", "news/2024/a.txt")  # Still the third to be read.
    again = w2v("run", "news", "--by", "folder", *QUICK)
    assert f"train: {Path('w2v-data/model.w2v')} is up" in again.err
    assert [model.recipe.counts["documents"] for model in w2v_cli.load_groups()] == [2, 4]


def test_values_become_safe_and_distinct_names():
    expected = {
        "../../etc": "_._.._etc",
        "..": "_.",
        "2023/05": "2023_05",
        "2023:05": "2023_05-2",
        "2023_05-2": "2023_05-2-2",
        "Sport": "Sport",
        "sport": "sport-2",
        "-1": "-1",
        "--json": "_-json",
        "4.5": "4.5",
        "NUL": "_NUL",
        "a\nb\0$(x)": "a_b___x_",
        "体育" * 100: "体育" * 16 + "体",
    }
    assert file_names(expected) == [f"{name}.w2v" for name in expected.values()]


def test_what_cannot_be_grouped_is_refused_before_any_training(w2v):
    table = write_table({"a": 200})
    random_model(9, 2, "old.w2v")
    refused(w2v("run", *table, "--by", "yaer"), "no column yaer", "year, text")
    refused(w2v("run", *table, "--by", "text"), "is the text")
    refused(w2v("run", *table, "--by", "folder"), "two folders")
    refused(w2v("run", "topics.txt", *QUICK, "--by", "year"), "is no table", "--by folder")
    refused(w2v("run", *table, "--by", "year", "--update", "old.w2v"), "--update")
    refused(w2v("run", *table, "--by", "year", "-o", GROUPS / "a.w2v"), "-o")
    dump = Path(__file__).parents[2] / "examples" / "zhwiki-sample.xml"
    refused(w2v("run", dump, "--by", "folder"), "is a dump")
    assert not Path("w2v-data/tokens.txt").exists()
    refused(w2v("run", *table, "--by", "year", "-q"), "fewer than two groups")
    refused(w2v("run", *write_table({"a": 200, "b": 5}), "--by", "year", "-q"), "large enough")
    assert not Path("w2v-data/model.w2v").exists()
