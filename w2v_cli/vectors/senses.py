"""`--in`: a word's vector as one sentence uses it.

An ambiguous word lies between its senses. The words that are near both it and the rest of the
sentence could stand in its place there, and so show the sense in use. The word moves toward their
mean. Adding the sentence's own vector would give the sentence's topic instead.
"""

from typing import TYPE_CHECKING

import numpy as np

from w2v_cli.base.errors import W2VError
from w2v_cli.base.report import log, printable
from w2v_cli.vectors.matrix import unit
from w2v_cli.vectors.search import best_of

if TYPE_CHECKING:
    from w2v_cli.vectors.model import Entry, Model, Query

_SUBSTITUTES = 20
# Above 1, since the words of a rare sense are not very near the word.
_CONTEXT_EXPONENT = 1.25
# Against 1 for the substitutes' mean.
_OWN_WEIGHT = 0.5
# A context word of this frequency has half the say of a rare one.
_HALF_SAY = 1e-3


def in_context(model: "Model", query: "Query", sentence: str) -> "Query":
    """The query, turned toward the sense that its words have in the sentence."""
    others = _other_words(model, [entry.word for entry in query.entries], sentence)
    if not others:
        log.warning("The model knows no other word of the sentence, so that changes nothing.")
        return query
    tokens = 1 if model.counts is None else model.counts.sum()
    says = [1 / (1 + (model.count(entry.word) or 0) / (_HALF_SAY * tokens)) for entry in others]
    context = unit(np.array(says) @ unit(np.array([entry.vector for entry in others])))
    to_word, to_context = model.matrix.cosines(np.stack([query.direction, context])).clip(min=0)
    fits = to_word * to_context**_CONTEXT_EXPONENT
    fits[[entry.row for entry in [*query.entries, *others] if entry.row is not None]] = 0
    (rows,), (scores,) = best_of(fits[None], _SUBSTITUTES)
    sense = unit(scores @ model.matrix.unit_rows(rows))
    return query._replace(direction=unit(_OWN_WEIGHT * query.direction + sense))


def _other_words(model: "Model", words: list[str], sentence: str) -> list["Entry"]:
    """Those that have a vector. The query's words may be part of longer ones, as in 苹果公司."""
    tokens = model.tokenize(sentence)
    forms = sentence.casefold(), "".join(tokens).casefold(), "_".join(tokens).casefold()
    if not any(word.casefold() in form for word in words for form in forms):
        raise W2VError(
            f"The sentence does not hold {printable(' or '.join(words))}. "
            "Give --in a sentence that uses the word."
        )
    entries = map(model.find, dict.fromkeys(tokens))
    return [entry for entry in entries if entry and entry.word not in words]
