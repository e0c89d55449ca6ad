"""The real `w2v explore`, in headless Chromium."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest

from tests.views.helpers import ODD_SENTENCE, ODD_WORDS, overlaps, save_model

playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright (the dev extra)")
expect = playwright.expect

NAMES = ("chromium", "chromium-browser", "google-chrome")
CHROMIUM = os.environ.get("W2V_TEST_BROWSER") or next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs chromium on PATH, or W2V_TEST_BROWSER")

# A text's own box includes the font's line gap, which is not ink.
LABEL_BOXES = """labels => labels.map(label => {
    const {x, width} = label.getBBox(), y = label.y.baseVal[0].value;
    const size = label.getAttribute("font-size");
    return [x, y - 0.9 * size, x + width, y + 0.25 * size];
})"""


@contextmanager
def started(model_path, *arguments, **streams):
    command = [sys.executable, "-m", "w2v_cli", "explore", "-m", model_path, "--port", "0"]
    with subprocess.Popen(
        [*command, *arguments], stdout=subprocess.PIPE, text=True, **streams
    ) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def exploring(model_path):
    with started(model_path) as process:
        yield process.stdout.readline().strip()


@pytest.fixture(scope="module")
def address(model_path):
    with exploring(model_path) as address:
        yield address


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, address):
    """Fails the test on a script error, a breach of the page's policy or an outside request."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(base_url=address, permissions=permissions) as context:
        page, faults, requests = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Policy" in line.text and faults.append(line.text))
        page.on("request", lambda request: requests.append(request.url))
        yield page
    assert not faults
    assert all(url.startswith((address, "file:")) for url in requests)


def arrived(page, title):
    expect(page.locator("h1")).to_have_text(title)
    page.wait_for_load_state()


def test_search_and_browse_by_keyboard(page, model):
    page.goto("/")
    expect(page.get_by_role("combobox")).to_be_focused()
    page.keyboard.type("数")
    expect(page.get_by_role("option")).to_contain_text(["数学", "数学家"])
    page.keyboard.press("Escape")
    expect(page.get_by_role("option")).to_have_count(0)
    page.keyboard.type("学")
    expect(page.get_by_role("option")).to_have_count(2)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    arrived(page, "数学家")

    second = model.most_similar("数学家")[1].word
    page.keyboard.press("ArrowDown")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".map .lit:visible")).to_have_text(second)
    page.keyboard.press("Enter")
    arrived(page, second)

    page.keyboard.press("/")
    page.keyboard.type("音乐\n")
    arrived(page, "音乐")


def test_keys_are_left_to_the_input_method_while_it_composes(page):
    page.goto("/")
    box = page.get_by_role("combobox")
    box.fill("数")
    expect(page.get_by_role("option")).to_have_count(2)
    box.dispatch_event("keydown", {"key": "ArrowDown", "isComposing": True})
    expect(page.get_by_role("option", selected=True)).to_have_count(0)


def test_clicks_history_and_shared_links(page):
    page.goto("/?q=数学&topn=6")
    page.locator(".list").get_by_role("link", name="函数").click()
    arrived(page, "函数")
    page.locator(".map").get_by_role("link", name="定理").click()
    arrived(page, "定理")
    page.get_by_role("button", name="Copy link").click()
    expect(page.locator("#copy")).to_have_text("Copied")
    link = page.evaluate("navigator.clipboard.readText()")
    page.go_back()
    arrived(page, "函数")
    page.goto(link)
    arrived(page, "定理")
    expect(page.locator(".list a")).to_have_count(6)


def test_analogy(page):
    page.goto("/")
    page.get_by_role("link", name="Analogy").click()
    arrived(page, "B is to A as C is to what?")
    page.get_by_role("combobox", name="A", exact=True).fill("王")
    page.get_by_role("option", name="王子").click()
    page.keyboard.type("男")
    page.keyboard.press("Tab")
    page.keyboard.type("女\n")
    arrived(page, "王子 − 男 + 女")
    expect(page.locator(".list a").first).to_have_text("公主")


def test_odd_words_stay_text(page):
    page.goto("/?" + urlencode({"q": ODD_WORDS[0], "topn": len(ODD_WORDS) - 1}))
    for word in ODD_WORDS[1:]:
        page.locator(".list").get_by_role("link", name=word, exact=True).click()
        arrived(page, word)
        assert page.get_by_role("combobox").input_value() == word
        assert sorted(page.locator(".wide a text").all_text_contents()) == sorted(ODD_WORDS)
    for typed, word in [("</", "</svg><b>bold</b>"), ("$", "$&")]:
        page.get_by_role("combobox").fill(typed)
        page.get_by_role("option", name=word).click()
        arrived(page, word)
    page.goto("/?" + urlencode({"q": '"><b>unknown</b>'}))
    expect(page.get_by_role("alert")).to_contain_text('"><b>unknown</b> is not in the model')


@pytest.mark.parametrize("width", [320, 1280])
def test_pages_fit_the_window_and_labels_do_not_overlap(page, width):
    page.set_viewport_size({"width": width, "height": 800})
    for path in (
        "/?q=wow&topn=99",
        "/analogy?a=王子&b=男&c=女",
        "/map?words=数学+wow&neighbours=6",
        "/axis?positive=数学+函数+定理+实数+复数+学院+mammal+illicit&negative=音乐+钢琴",
    ):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        boxes = page.locator(".map text:visible").evaluate_all(LABEL_BOXES)
        assert len(boxes) > 5 and not overlaps(boxes)


def test_a_saved_plot_follows_the_dark_setting(page, w2v, model_path):
    assert w2v("plot", "-m", model_path, "数学", "wow", "-n", 9, "-o", "map.html").code == 0
    page.goto(Path("map.html").resolve().as_uri())
    assert not overlaps(page.locator("text:visible").evaluate_all(LABEL_BOXES))
    expect(page.locator("text").first).to_have_css("fill", "rgb(29, 95, 196)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("text").first).to_have_css("fill", "rgb(125, 177, 255)")


@pytest.mark.parametrize(
    ("path", "text", "cursor", "expected"),
    [
        ("/map", "数 音乐 wow", 1, "数学家 音乐 wow"),
        ("/map", "音乐，数", 4, "音乐，数学家 "),
        ("/", "音乐 - 数", 6, "音乐 - 数学家"),
        ("/", "音乐-数+wow", 4, "音乐-数学家+wow"),
        ("/", "数 - covid-", 10, "数 - covid-19"),
    ],
)
def test_a_suggestion_completes_the_word_at_the_cursor(page, path, text, cursor, expected):
    page.goto(path)
    box = page.get_by_role("combobox")
    box.evaluate(
        "(box, [text, at]) => { box.value = text; box.setSelectionRange(at, at) }",
        [text[: cursor - 1] + text[cursor:], cursor - 1],
    )
    page.keyboard.insert_text(text[cursor - 1])
    page.evaluate("addEventListener('submit', event => { event.preventDefault(); sent = true })")
    page.get_by_role("option").last.click()
    expect(box).to_have_value(expected)
    assert not page.evaluate("window.sent")


def out_of_view(page, selector):
    """The shapes that reach past a side of the window."""
    boxes = page.locator(f"{selector}:visible").evaluate_all(
        "shapes => shapes.map(shape => shape.getBoundingClientRect())"
    )
    assert boxes
    return [box for box in boxes if box["left"] < 0 or box["right"] > page.viewport_size["width"]]


@pytest.fixture
def many_words():
    vectors = np.random.default_rng(1).normal(size=(600, 8))
    words = [f"很长很长的词语{number}" for number in range(len(vectors))]
    return save_model(Path("many.w2v").resolve(), dict(zip(words, vectors, strict=True))), words


@pytest.mark.parametrize("width", [390, 1280])
def test_large_maps_and_suggestions_stay_in_view(browser, w2v, many_words, width):
    path, words = many_words
    with exploring(path) as address, browser.new_page(base_url=address) as page:
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(f"/?q={words[0]}&topn=500")
        assert not out_of_view(page, ".map :is(circle, text)")
        expect(page.locator(".map text:visible").first).to_have_text(words[0])
        last = page.locator(".list a").last
        last.hover()
        expect(page.locator(".map .lit text:visible")).to_have_text(last.inner_text())

        page.goto("/analogy")
        for name in "ABC":
            page.get_by_role("combobox", name=name, exact=True).fill("很")
            expect(page.get_by_role("option", name="很")).to_have_count(8)
            assert not out_of_view(page, "[role=listbox]")

        assert w2v("plot", "-m", path, *words[:5], "-n", 20, "-o", "map.html").code == 0
        page.goto(Path("map.html").resolve().as_uri())
        assert not out_of_view(page, ":is(circle, text)")
        page.get_by_label("Actual size").check()
        assert page.locator("text:visible").count() > page.locator("circle:visible").count()


def test_the_server_outlives_a_copy_over_its_model(browser, many_words, model_path):
    path, words = many_words
    with exploring(path) as address, browser.new_page(base_url=address) as page:
        assert page.goto(f"/?q={words[-1]}").ok
        path.write_bytes(b"")  # As `cp` begins.
        assert page.reload().ok
        expect(page.get_by_role("status")).to_contain_text("the earlier model")
        shutil.copyfile(model_path, path)
        assert page.goto("/?q=数学").ok
        expect(page.get_by_role("status")).to_have_count(0)


def test_sentences_need_the_printed_key_and_stay_text(browser, model_path):
    lines = [ODD_SENTENCE, *(f"第{number}首是音乐。" for number in range(9))]
    Path("diary.txt").write_text("\n".join(lines), "utf-8")
    with (
        started(model_path, "diary.txt", "-q", stderr=subprocess.PIPE) as process,
        browser.new_page(base_url=process.stdout.readline().strip()) as page,
    ):
        page.goto("/?q=数学")
        expect(page.locator("#sentences")).to_contain_text("address with a key")
        with page.expect_response("**/key") as exchange:
            page.goto(process.stderr.readline().split()[-1])
        exchange.value.finished()
        assert "key" not in page.url
        page.get_by_role("combobox").fill("数学")
        page.keyboard.press("Enter")
        expect(page.locator("#sentences li span")).to_have_text(ODD_SENTENCE)
        expect(page.locator("#sentences li span *")).to_have_text(["數學"])
        page.goto("/?q=音乐")
        page.get_by_role("button", name="More sentences").click()
        expect(page.locator("#sentences li")).to_have_count(9)


def test_an_axis_by_keyboard(page):
    page.goto("/axis")
    for text, key in [("男", "Tab"), ("女", "Tab"), ("公主 王子", "Enter")]:
        page.keyboard.type(text)
        page.keyboard.press(key)
    arrived(page, "男 / 女")
    expect(page.locator(".map a:visible")).to_have_text(["王子", "公主"])
