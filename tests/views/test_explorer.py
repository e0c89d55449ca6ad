import html
import re
import socket
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest

from tests.views.helpers import save_model
from w2v_cli.base.subwords import features_of
from w2v_cli.vectors.model import load
from w2v_cli.vectors.model_file import Features
from w2v_cli.views import server
from w2v_cli.views.explorer import create_app
from w2v_cli.views.word_map import map_words


@pytest.fixture
def get(model):
    client = create_app(model).test_client()
    return lambda path, headers=None, **query: client.get(path, query_string=query, headers=headers)


def listed(response):
    found = re.findall('class="word"><a [^>]*>([^<]*)</a>.*?"score">([^<]*)', response.text, re.S)
    return [(html.unescape(word), score) for word, score in found]


def as_shown(neighbours):
    return [(word, f"{score:.3f}") for word, score in neighbours]


@pytest.mark.parametrize("query", ["数学", "學院", " 音乐 ", "王子 - 男 + 女", "new york", "=1+1"])
def test_neighbours_are_the_models(get, model, query):
    assert listed(get("/", q=query, topn=5)) == as_shown(model.most_similar(query, topn=5))


@pytest.mark.parametrize("method", ["add", "mul"])
def test_analogies_are_the_models(get, model, method):
    response = get("/analogy", a="王子", b="男", c="女", method=method, topn=3)
    assert listed(response) == as_shown(model.analogy("王子", "男", "女", topn=3, method=method))


def test_the_map_takes_commas_and_lists_what_it_left_out(get):
    page = get("/map", words="数学，音乐 香蕉").text
    assert ">数学</text>" in page and ">音乐</text>" in page
    assert "Left out: 香蕉" in page
    assert "Left out: 香蕉" in get("/map", words="香蕉").text


def test_suggestions(get, model):
    assert get("/suggest", q="數").json == [
        {"word": word, "count": model.count(word)} for word in ("数学", "数学家")
    ]
    assert get("/suggest", q="").json == []


def test_an_unknown_word_links_to_the_same_query_respelled(get):
    response = get("/", q="mammel - wow", topn=3)
    assert response.status_code == 404
    assert 'href="/?q=mammal+-+wow&amp;topn=3"' in response.text


def test_a_composed_word_is_labelled_on_the_page_and_left_off_plots():
    parts = features_of("数学系")
    names = "".join(part + "\n" for part in parts).encode()
    features = Features(names, np.ones((len(parts), 2), np.float32))
    model = load(save_model(Path("m.w2v"), {"数学": [1, 1], "音乐": [1, -1]}, features=features))
    page = create_app(model).test_client().get("/?q=数学系").text
    assert "composed from its characters" in page and "数学系 (composed)</text>" in page
    assert list(map_words(model, ["数学系", "数学"]).left_out) == ["数学系"]


@pytest.mark.parametrize(
    ("path", "query", "message"),
    [
        ("/", {"q": "数学", "topn": "many"}, "whole number"),
        ("/", {"q": "数学", "topn": "501"}, "from 1 to 500"),
        ("/", {"q": "+"}, "lacks a word"),
        ("/", {"q": "零"}, "zero vector"),
        ("/", {"q": "a" * 10_001}, "at most 10,000"),
        ("/analogy", {"a": "王子"}, "three words"),
        ("/analogy", {"a": "王子", "b": "男", "c": "女", "method": "x"}, "add or mul"),
        ("/map", {"words": "男", "arrows": "on"}, "no partner"),
    ],
)
def test_mistakes_are_explained(get, path, query, message):
    response = get(path, **query)
    assert response.status_code == 400 and message in response.text


@pytest.mark.parametrize(
    "path", ["/", "/analogy", "/map", "/axis", "/suggest", "/static/explorer.js"]
)
def test_only_this_machines_names_are_answered(get, path):
    for host in ("localhost:8642", "127.0.0.1:9000"):
        with get(path, {"Host": host}) as response:
            assert response.status_code == 200
    for host in ("other.example", "localhost.other.example:8642", "127.0.0.1.other.example"):
        response = get(path, {"Host": host}, q="数学")
        assert response.status_code == 400 and "数学" not in response.text


def test_a_port_in_use(w2v, model_path, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        outcome = w2v("explore", "-m", model_path, "--port", port)
        assert outcome.code == 1 and f"Cannot listen on port {port}" in outcome.err
        monkeypatch.setattr(server, "USUAL_PORT", port)
        with server.listen(None) as listener:
            address, other = listener.getsockname()
        assert address == "127.0.0.1" and other != port


def test_a_port_out_of_range(w2v, model_path):
    assert "--port must be" in w2v("explore", "-m", model_path, "--port", 70000).err


def test_a_retrained_model_is_served():
    path = save_model(Path("m.w2v"), {"旧": [1, 0], "老": [1, 1]})
    client = create_app(load(path)).test_client()
    assert client.get("/?q=新").status_code == 404
    save_model(Path("draft"), {"新": [1, 0], "鲜": [1, 1]}).replace(path)
    assert listed(client.get("/?q=新")) == [("鲜", "0.707")]
    assert client.get("/suggest?q=鲜").json[0]["word"] == "鲜"


def test_near_spellings_are_links_wherever_a_word_is_missing(get):
    features = Features("图\n书\n官\n".encode(), np.ones((3, 2), np.float32))
    model = load(save_model(Path("m.w2v"), {"图书馆": [1, 1], "音乐": [1, -1]}, features=features))
    page = create_app(model).test_client().get("/?q=图书官").text
    assert f'href="/?{urlencode({"q": "图书馆"})}">图书馆</a>\n  </p>' in page
    assert 'href="/map?words=wow%2Cmammal"' in get("/map", words="wow,mammel").text
    assert 'href="/?q=wow%2Bmammal"' in get("/", q="wow+mammel").text


@pytest.mark.parametrize("words", ["王子 - 男 + 女 公主", "王子 -男 +女，公主", "王子-男+女 公主"])
def test_the_map_takes_expressions(get, words):
    page = get("/map", words=words).text
    assert page.count("<circle") == 2 * 2  # Two points in each layout.
    assert ("as 王子 - 男 + 女." in page) == (" - " not in words)


def labels(response):
    wide = response.text.split('class="narrow"')[0]
    return list(map(html.unescape, re.findall("<a [^>]*><text [^>]*>([^<]*)", wide)))


def test_a_minimum_count_holds_in_every_view_and_follows_links(get, model):
    least = model.count("定理")
    common = ["数学", "数学家", "函数", "定理"]
    response = get("/", q="复数", min_count=least)
    assert sorted(word for word, _ in listed(response)) == sorted(common)
    assert f"&amp;min_count={least}" in response.text
    assert len(listed(get("/analogy", a="王子", b="男", c="女", min_count=least))) == 4
    assert len(labels(get("/map", words="复数", neighbours=9, min_count=least))) == 5
    assert sorted(labels(get("/axis", positive="男", negative="女", min_count=least))) == sorted(
        common
    )
    assert get("/", q="复数", min_count="few").status_code == 400


def test_the_axis_view(get):
    response = get("/axis", positive="男", negative="女", words="公主，mammel 数学 王子 零")
    assert labels(response) == ["王子", "数学", "公主"]
    assert "Left out: mammel" in response.text and "mammal+" in response.text
    assert "with no vector: 零" in response.text
    page = get("/axis", positive="男", negative="女", words="王子 数学 / 公主 音乐").text
    assert "WEAT effect size" in page and "p cannot fall below 0.17" in page
    assert get("/axis", positive="男", negative="男").status_code == 400


def test_replicates_give_intervals_and_recurrence(w2v):
    random = np.random.default_rng(1)
    lines = (" ".join(f"w{n}" for n in random.integers(0, 30, 8)) + "\n" for _ in range(400))
    Path("a.txt").write_text("".join(lines))
    assert w2v("train", "a.txt", "--replicates", 3, "--dim", 8, "--workers", 1).code == 0
    model = load("w2v-data/model.w2v")
    client = create_app(model).test_client()
    page, found = client.get("/?q=w1&topn=5").text, model.most_similar("w1", topn=5)
    assert re.findall(r">(\d)/3<", page) == list(map(str, model.recurrence("w1", found)))
    assert ">{:.2f} to {:.2f}<".format(*model.similarity_interval("w1", found[0].word)) in page
    assert "Bars are 90% intervals" in client.get("/axis?positive=w1&negative=w2").text
    placed = w2v("axis", "w1", "--groups", "w3 w4 / w5 w6", "--json").json
    for row in placed["words"]:  # With one word for an axis, a place is a similarity.
        assert row["interval"] == pytest.approx(
            model.similarity_interval("w1", row["word"]), abs=1e-4
        )
    low, high = placed["weat"]["interval"]
    assert -2 <= low < placed["weat"]["effect_size"] < high <= 2
