"""What a model's recipe says about its words, so that queries are spelt as its corpus was."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.text.characters import as_token
from w2v_cli.text.libraries import standard_jieba
from w2v_cli.text.model_phrases import ModelPhrases, pairs_in
from w2v_cli.text.regional import mainland_spelling
from w2v_cli.text.rules import MAX_TOKEN_BYTES, Rules
from w2v_cli.text.tokeniser import Tokeniser


@dataclass(frozen=True)
class CorpusRules:
    rules: Rules
    may_hold_phrases: bool

    @classmethod
    def from_recipe(cls, recipe: Recipe | None) -> "CorpusRules":
        """Tokens made elsewhere are taken for simplified Chinese, perhaps with phrases."""
        segment = recipe.find("segment") if recipe else None
        if not recipe or not segment:
            return cls(Rules(), True)
        return cls(Rules.from_recipe(segment), bool(recipe.find("phrases") or pairs_in(recipe)))

    def spellings(self, word: str) -> list[str]:
        """The forms to try when `word` is not in the model, likeliest first."""
        word = _clean(word)
        joined = word.replace(" ", "_")
        forms = [joined, self._token(word), as_token(word)]
        if self.rules.merges_regional:
            forms.append(mainland_spelling(forms[1]))
        if self.may_hold_phrases or self.rules.lang != "zh":
            # Korean and English words change when segmented: 먹었다 is 먹다, king's is king.
            parts = self.parts(word)
            kept = [part for part in parts if part not in self._stopwords]
            forms.append("_".join(parts))
            if self.rules.lang == "ko" and len(kept) == 1:
                forms += kept
            forms.append("_".join(kept) if len(kept) > 1 else "")
        if self.may_hold_phrases and not word.isascii():
            # In running text, the segmenter may have cut it elsewhere.
            token = self._token(word)
            forms += [f"{token[:cut]}_{token[cut:]}" for cut in range(1, len(token))]
        return [form for form in dict.fromkeys(forms) if form]

    def is_stopword(self, word: str) -> bool:
        return self._token(_clean(word)) in self._stopwords

    def parts(self, word: str) -> list[str]:
        """How the segmenter splits `word`, with its stopwords but without Korean particles."""
        return self._tokeniser.tokens(_clean(word))

    def _token(self, word: str) -> str:
        return self.rules.tokens_for([word])[0]

    @cached_property
    def _stopwords(self) -> frozenset[str]:
        return frozenset(self.rules.stopwords)

    @cached_property
    def _tokeniser(self) -> Tokeniser:
        # rjieba cuts as the original does, and starts in a tenth of the time.
        segmenter = "rjieba" if self.rules.lang == "zh" else self.rules.segmenter
        rules = replace(self.rules, stopwords=[], segmenter=segmenter)
        try:
            return Tokeniser(rules)
        except W2VError:  # Whoever queries a model may lack the extra that made its corpus.
            return Tokeniser(replace(rules, lang="zh", segmenter="rjieba"))


class ModelTokeniser:
    """Cuts documents as a model's corpus was cut. `words` is its vocabulary, one a line.

    With `raw`, it leaves web markup in. It also leaves in the stopwords for which `spares` holds,
    save any that the segmenter would then take apart.
    """

    def __init__(
        self,
        recipe: Recipe,
        words: bytes,
        raw: bool = False,
        spares: Callable[[str], bool] | None = None,
    ) -> None:
        rules = CorpusRules.from_recipe(recipe).rules
        wanted = filter(spares, rules.stopwords) if spares else ()
        self.spared = frozenset(word for word in wanted if rules.lang != "zh" or _stays_whole(word))
        stopwords = [word for word in rules.stopwords if word not in self.spared]
        self.rules = replace(rules, raw=rules.raw or raw, stopwords=stopwords)
        self.without_phrases = Tokeniser(self.rules)
        self._phrases = ModelPhrases.of(recipe, words)
        self.has_phrases = bool(self._phrases.pairs or self._phrases.unranked)

    def __call__(self, documents: Any, column: Sequence[str] = ()) -> list[list[str]]:
        return self.with_phrases(self.without_phrases.tokens_of_documents(documents, column))

    def with_phrases(self, lines: list[list[str]]) -> list[list[str]]:
        if not self.has_phrases:
            return lines
        text = self._phrases.join("".join(" ".join(tokens) + "\n" for tokens in lines))
        return [line.split() for line in text.split("\n")[:-1]]


def _stays_whole(word: str) -> bool:
    """Whether glue rules leave it alone: they part only longer words, and the HMM's guesses."""
    return len(word) == 1 or word.isascii() or (len(word) == 2 and standard_jieba().has_word(word))


def _clean(word: str) -> str:
    """The word without what no token holds: line breaks, undecodable bytes and great length."""
    return " ".join(word[: MAX_TOKEN_BYTES + 1].encode(errors="replace").decode().split())
