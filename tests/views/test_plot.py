import html
import re
import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.views.helpers import ENGLISH, KOREAN, MATHS, ODD_WORDS, overlaps, save_model
from w2v_cli.base.recipe import Recipe

# matplotlib warns of each glyph that it draws as a box.
pytestmark = pytest.mark.filterwarnings("error:Glyph")


@pytest.fixture
def plot(w2v, model_path):
    return lambda *arguments: w2v("plot", "-m", model_path, *arguments)


@pytest.fixture
def fonts(monkeypatch):
    """The fonts module, with a list of fonts that the test may change."""
    pytest.importorskip("matplotlib", reason="needs the plot extra")
    from w2v_cli.views import fonts

    monkeypatch.setattr(fonts.fontManager, "ttflist", list(fonts.fontManager.ttflist))
    return fonts


@pytest.fixture
def cjk_font(fonts):
    families, missing = fonts.choose_families("数학", None)
    if missing:
        pytest.skip("needs a Chinese and Korean font, such as fonts-noto-cjk")
    return next(face.fname for face in fonts.fontManager.ttflist if face.name == families[0])


def forget_installed_fonts(fonts):
    own = [face for face in fonts.fontManager.ttflist if "mpl-data" in face.fname]
    fonts.fontManager.ttflist = own


@pytest.fixture
def figures(fonts, monkeypatch):
    """Every figure that gets saved."""
    from matplotlib.figure import Figure

    saved, save = [], Figure.savefig

    def keep(figure, *arguments, **options):
        saved.append(figure)
        save(figure, *arguments, **options)

    monkeypatch.setattr(Figure, "savefig", keep)
    return saved


def labels_in(path):
    page = Path(path).read_text("utf-8").partition('<div class="narrow">')[0]
    return [html.unescape(text) for text in re.findall("<text[^>]*>([^<]*)</text>", page)]


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?")])
def test_images_of_chinese_and_korean(plot, cjk_font, kind, start):
    drawn = plot(*MATHS, *KOREAN, "-o", f"map.{kind}", "--json").json
    assert [point["word"] for point in drawn["points"]] == MATHS + KOREAN
    assert Path(f"map.{kind}").read_bytes().startswith(start)


def test_labels_as_drawn_do_not_overlap(plot, cjk_font, figures):
    assert plot("数学", "mammal", "수학", "$x$", "-n", 11).code == 0
    assert Path("w2v-data/map.png").is_file()
    texts = figures[0].axes[0].texts
    assert len(texts) > 30
    assert not overlaps([text.get_window_extent().extents.tolist() for text in texts])


def test_odd_words_stay_text_in_images(plot, figures):
    import matplotlib

    with matplotlib.rc_context({"text.usetex": True}):
        assert plot("-o", "map.svg", "--", *ODD_WORDS).code == 0
    labels = figures[0].axes[0].texts[:-1]
    assert [label.get_text() for label in labels] == ODD_WORDS
    assert not any(label.get_parse_math() or label.get_usetex() for label in labels)
    tags = {element.tag.split("}")[1] for element in ElementTree.parse("map.svg").iter()}
    assert not tags & {"script", "b"}


def test_html_stands_alone_and_keeps_odd_words_as_text(plot):
    assert plot("-o", "map.html", "--", *ODD_WORDS, "数学").code == 0
    assert labels_in("map.html")[:-1] == [*ODD_WORDS, "数学"]
    assert not re.search(
        r"<script|<b>|<link|src=|url\(|https?:", Path("map.html").read_text("utf-8")
    )


def test_html_needs_no_matplotlib_and_images_say_so(model_path):
    program = "import sys, w2v_cli.cli.app as a; sys.modules['matplotlib'] = None; a.main()"
    command = [sys.executable, "-c", program, "plot", "男", "女", "-m", model_path, "-o"]
    assert subprocess.run([*command, "map.html"]).returncode == 0
    refused = subprocess.run([*command, "map.png"], capture_output=True)
    assert refused.returncode == 1 and b"`plot` extra" in refused.stderr


def test_unknown_words_are_listed_and_left_out(plot):
    outcome = plot("数学", "香蕉", "音乐", "-o", "map.html", "--quiet")
    assert outcome.code == 0 and "Left out: 香蕉 is not in the model" in outcome.err
    assert labels_in("map.html")[:-1] == ["数学", "音乐"]


def test_analogy_draws_the_answer(plot):
    drawn = plot("王子", "男", "女", "--analogy", "-o", "map.html", "--json").json
    assert drawn["arrows"] == [["男", "王子"], ["女", "公主"]]


def test_without_a_font_it_says_what_to_install(plot, fonts, monkeypatch):
    forget_installed_fonts(fonts)
    monkeypatch.setattr(fonts, "findSystemFonts", list)
    for words in (["数学", "수학"], ["mammal", "-n", 30]):
        outcome = plot(*words, "-o", "map.png")
        assert outcome.code == 1 and "Install one" in outcome.err and "--font" in outcome.err
        assert not Path("map.png").exists()
    assert plot(*ENGLISH, "-o", "map.png").code == 0


def test_a_font_installed_since_matplotlib_looked_is_found(plot, fonts, cjk_font):
    forget_installed_fonts(fonts)
    assert plot("数学", "수학").code == 0


def test_font_takes_a_file(plot, fonts, cjk_font, monkeypatch):
    forget_installed_fonts(fonts)
    monkeypatch.setattr(fonts, "findSystemFonts", list)
    shutil.copy(cjk_font, "mine.ttc")
    assert plot("数学", "函数", "--font", "mine.ttc").code == 0


def test_font_takes_a_family_and_others_fill_its_gaps(plot, cjk_font, figures):
    assert plot("数学", "wow", "--font", "dejavu serif").code == 0
    assert figures[0].axes[0].texts[0].get_fontfamily()[0] == "DejaVu Serif"


def test_a_neighbour_that_no_font_has_is_drawn_as_its_code(plot, cjk_font, figures):
    outcome = plot("符号", "-n", 1)
    assert outcome.code == 0 and "drawn as their codes" in outcome.err
    assert figures[0].axes[0].texts[1].get_text() == "[U+10FFFD]"


@pytest.mark.parametrize(
    ("font", "message"), [("No Such Sans", "neither a file nor"), ("notes.ttf", "is not a font")]
)
def test_a_wrong_font(plot, fonts, font, message):
    Path("notes.ttf").write_text("not a font")
    outcome = plot("wow", "mammal", "--font", font)
    assert outcome.code == 1 and message in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name the words"),
        (["数学"], "at least two words"),
        (["香蕉", "苹果"], "at least two words"),
        (["数学", "-n", "-1"], "--neighbours must be"),
        (["男", "女", "王子", "--arrows"], "王子 has no partner"),
        (["男", "女", "--analogy"], "three words"),
        (["男", "女", "-o", "map.gif"], ".png, .svg, .pdf or .html"),
        (["男", "--loss"], "Give it no words"),
        (["--loss"], "no record of its loss"),
    ],
)
def test_mistakes(plot, arguments, message):
    outcome = plot(*arguments)
    assert outcome.code == 1 and message in outcome.err
    assert not list(Path().iterdir())


@pytest.fixture
def trained():
    losses = {"skipgram": [2.5, 2.1, 2.0], "cbow": [1.5, 1.2, 1.1]}
    recipe = Recipe("train", counts={"losses": losses})
    return save_model(Path("trained.w2v"), {"a": [1, 0]}, recipe), losses


def test_loss_has_a_curve_for_each_member(w2v, trained):
    path, losses = trained
    assert w2v("plot", "--loss", "-m", path, "-o", "loss.html", "--json").json == losses
    assert {"skipgram", "cbow", "epoch", "3"} <= set(labels_in("loss.html"))


def test_loss_as_an_image(w2v, trained, fonts):
    assert w2v("plot", "--loss", "-m", trained[0]).code == 0
    assert Path("w2v-data/loss.png").read_bytes().startswith(b"\x89PNG")


def test_an_expression_needs_no_quotes(plot):
    drawn = plot("王子", "-", "男", "+", "女", "公主", "-o", "map.html", "--json").json
    assert [point["word"] for point in drawn["points"]] == ["王子 - 男 + 女", "公主"]


@pytest.mark.parametrize("kind", ["png", "svg", "pdf", "html"])
def test_a_plot_replaces_an_earlier_plot(plot, fonts, kind):
    for _ in range(2):
        assert plot("wow", "mammal", "-o", f"map.{kind}").code == 0
    assert [path.name for path in Path().glob("map*")] == [f"map.{kind}"]


def test_a_dictionary_colours_the_words(plot, model):
    rows = "category,word", "<b>,數學", "<b>,函数", "<b>,香蕉", "art,钢琴", "art,函数", "other,wow"
    Path("d.csv").write_text("\n".join(rows), "utf-8")

    def groups(*arguments):
        drawn = plot("--dict", "d.csv", "-o", "map.html", "--json", *arguments).json
        names = [*drawn["categories"], None]
        return {point["word"]: names[point["group"]] for point in drawn["points"]}

    assert groups() == {"数学": "<b>", "函数": "<b>", "钢琴": "art", "wow": "other"}
    assert ">&lt;b&gt;</text>" in Path("map.html").read_text("utf-8")
    assert groups("钢琴", "男") == {"钢琴": "art", "男": None}
    assert list(groups("--min-count", model.count("函数"))) == ["数学", "函数"]
    assert "香蕉" in plot("--dict", "d.csv", "-o", "map.html").err


def test_a_minimum_count_keeps_rare_neighbours_off_the_map(plot, model):
    drawn = plot(
        "复数", "-n", 5, "--min-count", model.count("数学家"), "-o", "m.html", "--json"
    ).json
    assert {point["word"] for point in drawn["points"]} == {"复数", "数学", "数学家"}
