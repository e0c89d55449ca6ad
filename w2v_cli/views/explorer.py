"""The explorer's pages. An address holds the whole query, so every page can be linked to."""

import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
from flask import Flask, Response, jsonify, request

from w2v_cli.analysis.axes import has_slash
from w2v_cli.analysis.placing import axis
from w2v_cli.base.errors import W2VError
from w2v_cli.vectors.expressions import (
    DEFAULT_METHOD,
    SIGNS,
    expressions_among,
    guessed_reading,
    signed_words,
)
from w2v_cli.vectors.lexicon import Absence, UnknownWord
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.model import Model, Neighbour
from w2v_cli.views.axis_picture import draw_axis
from w2v_cli.views.map_picture import NARROW, draw_map
from w2v_cli.views.pages import PageWriter, render
from w2v_cli.views.picture import Picture
from w2v_cli.views.sentences import SentenceSource, sentence_routes
from w2v_cli.views.watching import WatchedModel
from w2v_cli.views.word_map import WordMap, anchor_for, map_analogy, map_anchors, map_words

MOST_NEIGHBOURS = 500
LONGEST_QUERY = 10_000

_SUGGESTIONS = 8
_EXAMPLES = 24
_MOST_NOTICES = 5
_ANSWERS_ON_THE_MAP = 5
_LAYOUTS = {"wide": (720, 560), "narrow": NARROW}
_WORD_BOXES = ("q", "a", "b", "c", "words", "positive", "negative")
_COMMAS = ",，、"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    # Or another site could tell from an error whether the model holds a word.
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Notice:
    text: str
    respellings: dict[str, dict[str, str]] = field(default_factory=dict)
    """Each near spelling, with the query that has it in place of the missing word."""


@dataclass(frozen=True)
class Result:
    title: str
    pictures: dict[str, Picture]
    """By the name of their layout."""
    neighbours: list[Neighbour] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    word: str | None = None
    """The one to show sentences for."""
    intervals: list[list[float]] | None = None
    recurrence: list[int] | None = None


def create_app(first: Model, source: SentenceSource | None = None) -> Flask:
    """Serves whichever model is at `first.path` when a request comes."""
    watched, source = WatchedModel(first), source or SentenceSource()
    # The Windows registry may call these plain text, which a browser then refuses.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app = Flask(__name__)
    # Under any other name, the visitor is a page whose own name was pointed at this machine.
    app.config["TRUSTED_HOSTS"] = ["localhost", "127.0.0.1"]

    app.register_blueprint(sentence_routes(watched, source))
    views = {"similar": _similar, "analogy": _analogy, "map": _map, "axis": _axis}
    for view, answer in views.items():
        page = partial(_page, watched, source, view, answer)
        app.add_url_rule("/" if view == "similar" else f"/{view}", view, page)

    @app.get("/suggest")
    def suggest() -> Response:
        model, _ = watched.current()
        prefix = request.args.get("q", "")
        words = model.suggest(prefix, _SUGGESTIONS) if 0 < len(prefix) <= LONGEST_QUERY else []
        return jsonify([{"word": word, "count": model.count(word)} for word in words])

    @app.get("/theme.css")
    def theme() -> Response:
        return Response(render("theme.css"), mimetype="text/css")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        # The same address may serve another model tomorrow.
        response.cache_control.no_cache = True
        return response

    return app


def _page(
    watched: WatchedModel,
    source: SentenceSource,
    view: str,
    answer: Callable[[Model], Result | None],
) -> tuple[str, int]:
    model, trouble = watched.current()
    shown: dict[str, Any] = {"result": None, "problem": None, "trouble": trouble}
    status = 200
    try:
        shown["result"] = result = answer(model)
        if result is None:
            shown["examples"] = _examples(model)
    except UnknownWord as error:
        status, shown["problem"] = 404, _missing(error.absence)
    except W2VError as error:
        status, shown["problem"] = 400, Notice(str(error))
    asked = request.args.to_dict()
    # A word's link keeps these, so that they hold from page to page.
    names = ("topn", "min_count") if view == "similar" else ("min_count",)
    shown["kept"] = {name: asked[name] for name in names if asked.get(name)}
    shown["has_text"] = source.has_text_for(model)
    page = render(f"{view}.html", view=view, model=model, asked=asked, path=request.path, **shown)
    return page, status


def _similar(model: Model) -> Result | None:
    if not (text := _typed(model, "q")):
        return None
    anchor = anchor_for(model, text, group=1)
    topn, min_count = _number("topn", 20, least=1), _min_count()
    [found] = model.most_similar_batch([anchor.query], topn=topn, min_count=min_count)
    word_map = map_anchors(model, [anchor._replace(neighbours=found)])
    points = [point._replace(group=int(point.asked)) for point in word_map.points]
    notices = _reading(text, anchor.query.read_as)
    notices += _composed(model, [entry.word for entry in anchor.query.entries])
    result = Result(anchor.word, _drawn(replace(word_map, points=points)), found, notices)
    if len(anchor.query.entries) == 1:
        result = replace(result, word=anchor.query.entries[0].word)
    words = [word for word, _ in found]
    if bounds := model.interval(lambda one: unit(one[words]) @ one.query(text).direction):
        intervals = np.clip(bounds, -1, 1).T.tolist()
        return replace(
            result, intervals=intervals, recurrence=model.recurrence(text, found, min_count)
        )
    return result


def _analogy(model: Model) -> Result | None:
    a, b, c = words = [_typed(model, name) for name in "abc"]
    if not any(words):
        return None
    if not all(words):
        raise W2VError("An analogy takes three words. Fill in all three boxes.")
    method: Any = request.args.get("method", DEFAULT_METHOD)
    found = model.analogy(
        a, b, c, topn=_number("topn", 10, least=1), method=method, min_count=_min_count()
    )
    word_map = map_analogy(model, words, found[:_ANSWERS_ON_THE_MAP])
    return Result(f"{a} − {b} + {c}", _drawn(word_map), found, _composed(model, words))


def _map(model: Model) -> Result | None:
    if not (texts := _listed(model, _typed(model, "words"))):
        return None
    neighbours = _number("neighbours", 0, least=0)
    word_map = map_words(model, texts, neighbours, "arrows" in request.args, _min_count())
    notices = []
    for text in dict.fromkeys(texts):
        terms = signed_words(text, model.__contains__)
        notices += _reading(text, guessed_reading(text, terms))
        if text in word_map.left_out:
            absence = next(filter(None, (model.why_missing(word) for _, word in terms)), None)
            plain = Notice(f"Left out: {word_map.left_out[text]}")
            notices.append(_missing(absence, opening="Left out: ") if absence else plain)
    return Result(" ".join(texts), _drawn(word_map), notices=notices)


def _axis(model: Model) -> Result | None:
    positive, negative, words = (_typed(model, name) for name in ("positive", "negative", "words"))
    if not (positive or negative or words):
        return None
    poles = (positive, negative) if negative else positive
    if has_slash(words) and words not in model:
        placed = axis(model, poles, groups=words)
    else:
        placed = axis(model, poles, words, min_count=_min_count())
    pictures = {
        layout: draw_axis(placed, PageWriter.measure, width)
        for layout, (width, _) in _LAYOUTS.items()
    }
    absences = list(filter(None, map(model.why_missing, placed.missing[:_MOST_NOTICES])))
    notices = [_missing(absence, opening="Left out: ") for absence in absences]
    explained = {absence.word for absence in absences}
    if others := [word for word in placed.missing if word not in explained]:
        notices.append(Notice(f"Left out, with no vector: {', '.join(others)}."))
    notices += map(Notice, placed.weat.cautions if placed.weat else ())
    title = " / ".join(" ".join(pole) for pole in (placed.positive, placed.negative) if pole)
    return Result(title, pictures, notices=notices)


def _drawn(word_map: WordMap) -> dict[str, Picture]:
    return {
        layout: draw_map(word_map, PageWriter.measure, *size, fit=True)
        for layout, size in _LAYOUTS.items()
        if word_map.points
    }


def _listed(model: Model, text: str) -> list[str]:
    """The words and expressions in a box, parted by spaces or commas."""
    chunks = [
        word
        for chunk in text.split()
        for word in ([chunk] if chunk in model else re.findall(f"[^{_COMMAS}]+", chunk))
    ]
    # A box has no quotes, so a lone sign is a sign even if the model holds it as a word.
    return expressions_among(chunks, lambda chunk: chunk not in SIGNS and chunk in model)


def _typed(model: Model, name: str) -> str:
    text = request.args.get(name, "")
    if len(text) > LONGEST_QUERY:
        raise W2VError(f"A query holds at most {LONGEST_QUERY:,} characters. Shorten it.")
    return text if text and text in model else text.strip()


def _number(name: str, default: int, least: int) -> int:
    if not request.args.get(name):
        return default
    value = request.args.get(name, type=int)
    if value is None or not least <= value <= MOST_NEIGHBOURS:
        raise W2VError(f"Ask for a whole number of words from {least} to {MOST_NEIGHBOURS}.")
    return value


def _min_count() -> int | None:
    value = request.args.get("min_count", type=int)
    if request.args.get("min_count") and (value is None or value < 1):
        raise W2VError("The minimum count is a whole number, from 1 up.")
    return value


def _reading(text: str, read_as: str | None) -> list[Notice]:
    return [Notice(f"Reading {text} as {read_as}.")] if read_as else []


def _composed(model: Model, words: list[str]) -> list[Notice]:
    return [
        _missing(absence, f" Its vector is composed from {entry.source}.")
        for word in dict.fromkeys(words)
        if (absence := model.why_missing(word)) and (entry := model.find(word))
    ]


def _missing(absence: Absence, outcome: str = "", opening: str = "") -> Notice:
    respellings = {word: _respelled(absence.word, word) for word in absence.suggestions}
    return Notice(f"{opening}{absence._replace(suggestions=[])}{outcome}", respellings)


def _respelled(wrong: str, right: str) -> dict[str, str]:
    """The query that was asked, with one word put right."""
    letter = rf"[^\s{_COMMAS}{re.escape(''.join(SIGNS))}]"
    whole_word = re.compile(f"(?<!{letter}){re.escape(wrong)}(?!{letter})")
    return {
        name: whole_word.sub(lambda _: right, text) if name in _WORD_BOXES else text
        for name, text in request.args.items()
    }


def _examples(model: Model) -> list[str]:
    """Common words, from past the very commonest, which say little."""
    common = model.words[min(100, len(model) // 10) : 3000]
    common = [word for word in common if len(word) > 1 and word.isalpha()] or common
    return common[:: max(1, len(common) // _EXAMPLES)][:_EXAMPLES]
