import csv
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import w2v_cli
from tests.vectors.helpers import model_of, random_model, refused, saved
from w2v_cli.analysis.comparison import compare
from w2v_cli.base.recipe import Recipe
from w2v_cli.vectors.model_file import Replicates, row_norms

SIZE, DIM = 2000, 20
WORDS = [f"词{n}" for n in range(SIZE)]


def two_periods(with_counts=True, extra_dimensions=0):
    """Rotated copies in which noise grows with rarity, and 词30 has moved towards 词31."""
    random = np.random.default_rng(1)
    before = random.standard_normal((SIZE, DIM))
    after = before + random.standard_normal((SIZE, DIM)) * np.linspace(0.05, 1.5, SIZE)[:, None]
    after[30] = 0.8 * before[30] + before[31]
    wider = DIM + extra_dimensions
    rotation = np.linalg.qr(random.standard_normal((wider, wider)))[0][:DIM]
    counts = np.arange(SIZE, 0, -1) if with_counts else None
    return model_of(WORDS, before, "a.w2v", counts), model_of(
        WORDS, after @ rotation, "b.w2v", counts
    )


@pytest.mark.parametrize("options", [{}, {"with_counts": False}, {"extra_dimensions": 7}])
def test_a_real_move_outranks_the_larger_noise_of_rare_words(options):
    changes = compare(*two_periods(**options), topn=SIZE)
    assert changes[0].word == "词30"
    assert changes[0].neighbours[1][0].word == "词31"
    assert sum(change.distance > changes[0].distance for change in changes) > 50


def test_a_model_does_not_differ_from_itself():
    model = random_model(500, 10)
    assert compare(model, model)[0].score == pytest.approx(0, abs=0.05)


def test_without_replicates_the_command_ranks_and_calls_nothing_changed(w2v):
    two_periods()
    (change,) = w2v("compare", "a.w2v", "b.w2v", "--topn", 1, "--json").json
    assert (change["word"], change["a"]["count"], change["changed"]) == ("词30", 1970, None)
    outcome = w2v("compare", "a.w2v", "b.w2v", "--topn", 1)
    title, _, first, second = outcome.out.splitlines()[:4]
    assert first.split()[:2] == ["词30", "?"] and second.split()[:3] == ["b", "1,970", "词31"]
    assert "noise is unknown" in title and "--replicates" in outcome.err


def test_rare_words_stay_out_unless_asked_for():
    models = two_periods()
    assert min(change.counts[0] for change in compare(*models, topn=SIZE)) == 20
    assert len(compare(*models, topn=SIZE, min_count=1)) == SIZE
    small = random_model(30, 3)
    assert len(compare(small, small, topn=SIZE)) == 30


def test_among_many_models_the_one_that_differs_is_named():
    usual = random_model(200, 10, "usual.w2v")
    moved = model_of(usual.words, usual.vectors[[1, *range(1, 200)]], "moved.w2v", usual.counts)
    [change] = compare(*[usual] * 4, moved, *[usual] * 20, word="词0")
    assert (len(change.sides), change.between) == (25, (0, 4))


def test_the_mark_of_frequency_is_no_part_of_meaning():
    plain = random_model(200, 10).file
    plain = replace(plain, recipe=Recipe("train", counts={"frequency_mark": True}))
    marked = replace(plain, vectors=plain.vectors + np.eye(200, 10, 9, np.float32) * 5)
    assert compare(saved(plain, "a.w2v"), saved(marked, "b.w2v"))[0].distance < 1e-5


def test_what_cannot_be_compared(w2v):
    random_model(9, 2, "a.w2v")
    model_of(["x"], [[1, 2]], "b.w2v")
    refused(w2v("compare", "a.w2v", "b.w2v"), "share 0 words")
    refused(w2v("compare", "a.w2v"), "two or more")
    refused(w2v("compare", "a.w2v", "b.w2v", "--min-count", 2), "b.w2v has no counts")
    refused(w2v("compare", "a.w2v", "a.w2v", "--min-count", 8), "share 2 words", "Lower")
    refused(w2v("compare", "a.w2v", "a.w2v", "--word", "无"), "None of the models has 无")


def test_a_word_that_moves_in_every_run_has_not_changed():
    """For two models that were trained apart, and so have halves and no shuffles."""
    random = np.random.default_rng(1)
    truth = random.standard_normal((SIZE, DIM))
    noise = np.exp(random.normal(-1.5, 0.3, (SIZE, 1)))
    noise[40] = 2
    moved = truth.copy()
    moved[30] += 1.5 * truth[31]

    def trained(meanings, path):
        own, *halves = meanings + noise * random.standard_normal((5, SIZE, DIM))
        halves = np.rint(15 * np.array(halves)).astype(np.int8)
        stored = Replicates(halves, np.stack(list(map(row_norms, halves))), np.ones(SIZE, "f4"))
        plain = model_of(WORDS, own, f"plain-{path}", np.arange(SIZE, 0, -1) + 50)
        return plain, saved(replace(plain.file, replicates=stored), path)

    plain, replicated = zip(trained(truth, "a.w2v"), trained(moved, "b.w2v"), strict=True)
    assert {"词30", "词40"} < {change.word for change in compare(*plain, topn=5)}
    assert [change.word for change in compare(*replicated) if change.changed] == ["词30"]
    assert compare(plain[0], replicated[1])[0].changed is None


# They occur beside any topic, so their neighbours are an accident of the sample.
WITHOUT_COMPANY = "rising", "stale"


def write_years(path, sizes):
    """Rows about a topic, of 40 in a ring, and those near it. The last year differs."""
    random = np.random.default_rng(1)
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["year", "text"])
        for year, size in sizes.items():
            is_last = year == max(sizes)
            for row in range(size):
                topic = random.integers(40)
                near = np.rint(random.normal(topic, 1.5, 12)).astype(int) % 40
                words = [f"t{each}w{random.integers(6)}" for each in near]
                words += ["mover"] * 2 * int(topic == (30 if is_last else 10))
                words += ["fresh" if is_last else "stale"] * (row % 20 == 0)
                words += ["rising"] * (row % (5 if is_last else 25) == 0)
                words += ["burst"] * (120 if (year, row) == (min(sizes), 0) else row % 100 == 0)
                writer.writerow([year, " ".join(random.permutation(words))])


@pytest.fixture(scope="module")
def years(tmp_path_factory):
    """A work folder with three groups, the first of which has three times the others' text."""
    folder = tmp_path_factory.mktemp("years")
    write_years(folder / "in.csv", {2021: 4500, 2022: 1500, 2023: 1500})
    options = {"model": "skipgram", "epochs": 4, "sample": 0, "chars": False}
    options |= {"lang": "en", "deterministic": True, "dir": folder}
    w2v_cli.run(folder / "in.csv", by="year", replicates=4, **options)
    return folder


def test_each_kind_of_change_is_found_and_nothing_else(w2v, years):
    rows = w2v("compare", "--dir", years, "--kind", "all", "--json").json
    changed = {(row["kind"], row["word"]): row for row in rows if row["changed"]}
    for word in WITHOUT_COMPANY:
        changed.pop(("meaning", word), None)
    expected = {"meaning": "mover", "new": "fresh", "vanished": "stale", "frequency": "rising"}
    assert list(changed) == list(expected.items())
    mover, fresh = changed["meaning", "mover"], changed["new", "fresh"]
    assert (mover["b"]["model"], mover["b"]["neighbours"][0]["word"][:4]) == ("2023", "t30w")
    assert [side["count"] for side in fresh["models"]] == [0, 0, 75]


def test_groups_of_unequal_size_that_do_not_differ(years):
    changes = compare(*w2v_cli.load_groups(years)[:2], kind="all", topn=SIZE)
    changes = [one for one in changes if one.kind != "meaning" or one.word not in WITHOUT_COMPANY]
    assert len(changes) > 400 and {change.changed for change in changes} == {False}


def test_one_burst_is_no_change_in_frequency(years):
    first, second, _ = w2v_cli.load_groups(years)
    [burst] = compare(first, second, word="burst", kind="frequency")
    assert burst.sides[0].per_million > 3 * burst.sides[1].per_million and burst.score < 1


def test_a_count_that_only_the_notes_hold_is_not_guessed(years):
    for model in w2v_cli.load_groups(years):
        Path(model.path.name).write_bytes(model.path.read_bytes())
    [fresh] = compare(w2v_cli.load("2021.w2v"), w2v_cli.load("2023.w2v"), kind="new")
    assert (fresh.word, fresh.counts, fresh.changed) == ("fresh", (None, 75), True)


def test_one_word_is_followed_and_drawn(w2v, years):
    outcome = w2v("compare", "--dir", years, "--word", "MOVER", "-o", "mover.html")
    _, first, _, last, _, meaning, frequency = outcome.out.splitlines()
    assert first.split()[3].startswith("t10w") and last.split()[3].startswith("t30w")
    assert meaning.startswith("Meaning: changed") and "not shown" in frequency
    page = Path("mover.html").read_text("utf-8")
    assert all(f">{text}<" in page for text in ("mover", "2021", "2023", "t10w0", "t30w0", "4/4"))
    [fresh] = w2v("compare", "--dir", years, "--word", "fresh", "--json").json
    assert (fresh["changed"], fresh["score"], fresh["a"]["neighbours"]) == (None, None, [])


def test_the_lists_as_a_table(w2v, years):
    assert w2v("compare", "--dir", years, "-n", 1, "-o", "out.csv").code == 0
    rows = list(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["word"], row["model"]) for row in rows[2:4]] == [
        ("mover", "2023"),
        ("fresh", "2021"),
    ]
