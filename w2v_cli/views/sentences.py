"""The explorer's example sentences, which only the holder of its key may read.

Any account on the machine can reach the server, and the corpus may be a file that only its owner
can open. The key travels after the `#` of the printed address and then in a header. A cookie would
not do, since a browser sends it to every port of the machine.
"""

import secrets
import threading
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from flask import Blueprint, Response, abort, jsonify, request

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import printable
from w2v_cli.corpus.settings import ReadSettings
from w2v_cli.vectors.model import Model
from w2v_cli.views.watching import WatchedModel

MOST_SENTENCES = 50
_LONGEST_WORD = 1000


class Keys:
    def __init__(self) -> None:
        self.key = secrets.token_urlsafe(16)
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """Can be exchanged for the key, once. For a command line, which other accounts can see."""
        self._tickets.add(ticket := secrets.token_urlsafe(16))
        return ticket

    def is_key(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.key.encode())

    def spend(self, ticket: str) -> bool:
        try:
            self._tickets.remove(ticket)
        except KeyError:
            return False
        return True


@dataclass(frozen=True)
class SentenceSource:
    """Where the explorer's sentences come from: `files`, or else the model's own corpus."""

    files: list[Path] = field(default_factory=list)
    settings: ReadSettings = field(default_factory=ReadSettings)
    keys: Keys = field(default_factory=Keys)

    def has_text_for(self, model: Model) -> bool:
        return bool(self.files or model.recipe.find("train"))


def sentence_routes(watched: WatchedModel, source: SentenceSource) -> Blueprint:
    routes = Blueprint("sentences", __name__)
    keys, searching = source.keys, threading.Lock()

    @routes.get("/key")
    def key() -> Response:
        given = request.headers.get("X-Key", "")
        if not (keys.is_key(given) or keys.spend(given)):
            abort(403)
        return jsonify(keys.key)

    @routes.get("/examples")
    def examples() -> tuple[Response, int]:
        if not keys.is_key(request.headers.get("X-Key", "")):
            return _notes("To read sentences, open the address with a key that w2v printed."), 403
        word, topn = request.args.get("q", ""), request.args.get("topn", 0, type=int)
        if not (1 <= topn <= MOST_SENTENCES and len(word) <= _LONGEST_WORD):
            return _notes(f"Ask for 1 to {MOST_SENTENCES} sentences, with one word."), 400
        # The page asks again. Searches that waited in line would hold up every other request.
        if not searching.acquire(blocking=False):
            return _notes(), 503
        try:
            return _found(watched.current()[0], word, source, topn), 200
        except (W2VError, OSError) as error:
            return _notes(str(error)), 404
        finally:
            searching.release()

    @routes.after_request
    def keep_off_the_disk(response: Response) -> Response:
        response.headers["Cache-Control"] = "no-store"
        return response

    return routes


def _found(model: Model, word: str, source: SentenceSource, topn: int) -> Response:
    from w2v_cli.analysis.examples import find_examples

    found, sources = find_examples(model, word, source.files, topn, source.settings)
    sentences = [
        {
            "parts": list(map(printable, example.parts)),
            "source": printable(f"{Path(example.file).name}:{example.place}"),
            "file": printable(example.file),
        }
        for example in found
    ]
    nothing = [] if found else ["No sentence with this word was found."]
    return _notes(*sources.troubles, *nothing, sentences=sentences)


def _notes(*notes: str, sentences: Sequence[dict[str, Any]] = ()) -> Response:
    return jsonify(sentences=sentences, notes=list(map(printable, notes)))
