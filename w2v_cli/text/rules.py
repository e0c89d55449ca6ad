"""Everything that decides a corpus's tokens, as plain values that fit in a recipe."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields, replace
from typing import Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.text.characters import as_token
from w2v_cli.text.libraries import if_installed
from w2v_cli.text.scripts import convert_text
from w2v_cli.text.settings import SIMPLIFY, SegmentSettings
from w2v_cli.text.word_lists import WordList, built_in_stopwords, read_word_list

MAX_TOKEN_BYTES = 1000
_FINDINGS = ("learnt_words", "loose_characters")


@dataclass(frozen=True)
class Rules:
    lang: str = "zh"
    segmenter: str = "rjieba"
    conversion: str | None = SIMPLIFY
    built_in_stopwords: bool = False
    stopwords: list[str] = field(default_factory=list)
    user_words: dict[str, int | None] = field(default_factory=dict)
    raw: bool = False
    """Whether web markup and hard-wrapped lines are left as they are."""
    holds_user_words: bool = False
    """Whether a user word beats the words that jieba glues to it. In w2v 0.1.0 it does not."""
    merges_regional: bool = False
    """Whether 义大利 becomes 意大利."""
    new_words: bool = False
    """Whether the next two are learnt from the corpus."""
    learnt_words: dict[str, int] = field(default_factory=dict)
    """Each with a frequency for jieba's dictionary."""
    loose_characters: list[str] | None = None
    """Those that are words by themselves. With None, jieba's guesses are never taken apart."""

    @classmethod
    def of(cls, settings: SegmentSettings, converted_with: str | None = None) -> "Rules":
        """The rules that the settings give, before `with_lists` adds the user's words."""
        lang = settings.lang or "zh"
        converts = lang == "zh" and not settings.no_convert
        conversion = SIMPLIFY if converts else None
        if converted_with:
            conversion = if_installed(converted_with)
        rules = cls(lang, settings.segmenter_for(lang), conversion, not settings.no_stopwords)
        if lang == "zh":
            rules = replace(rules, holds_user_words=True, new_words=settings.new_words)
        return replace(rules, raw=settings.raw)._with_built_in_list()

    @classmethod
    def from_recipe(cls, segmenting: Recipe) -> "Rules":
        settings = segmenting.counts | segmenting.settings
        rules = cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})
        rules = replace(rules, conversion=if_installed(rules.conversion))
        if rules.lang == "ko" and rules.segmenter != "mecab":  # w2v 0.1.0 says rjieba for Kiwi.
            rules = replace(rules, segmenter="kiwi")
        # A shared model lists no word outside its vocabulary.
        return rules._with_built_in_list() if "stopwords" in segmenting.withheld else rules

    def _with_built_in_list(self) -> "Rules":
        if not self.built_in_stopwords:
            return self
        words = built_in_stopwords(self.lang)
        if self.lang == "zh" and self.conversion != SIMPLIFY:  # The text may be in either script.
            words += convert_text("\n".join(words), "s2tw").replace("著", "着").split()
        return replace(self, stopwords=sorted({*self.stopwords, *self.tokens_for(words)}))

    def read_lists(self, settings: SegmentSettings) -> list[WordList]:
        """The user's lists, with their entries spelt as the text will be spelt."""
        lists = []
        for paths, is_dictionary in ((settings.user_dict, True), (settings.stopwords, False)):
            for path in paths:
                entries = read_word_list(path, settings.encoding, self.lang, is_dictionary)
                spelt = dict(zip(self.tokens_for(entries), entries.values(), strict=True))
                spelt.pop("", None)
                longest = max(spelt, key=len, default="")
                if is_dictionary and len(longest.encode()) > MAX_TOKEN_BYTES:
                    raise W2VError(
                        f"{path} has an entry of over {MAX_TOKEN_BYTES:,} bytes ({longest[:12]}…). "
                        "A user dictionary has one word a line."
                    )
                lists.append(WordList(path, is_dictionary, spelt))
        return lists

    def with_lists(self, lists: Iterable[WordList]) -> "Rules":
        stopwords, user_words = set(self.stopwords), dict(self.user_words)
        for listed in lists:
            (user_words if listed.is_dictionary else stopwords).update(listed.entries)
        return replace(self, stopwords=sorted(stopwords), user_words=user_words)

    def as_settings(self) -> dict[str, Any]:
        """For a recipe, without the `findings`, which are results and go among its counts."""
        return {f.name: getattr(self, f.name) for f in fields(self) if f.name not in _FINDINGS}

    def findings(self) -> dict[str, Any]:
        return {
            name: getattr(self, name) for name in _FINDINGS if self.loose_characters is not None
        }

    def convert(self, text: str) -> str:
        return convert_text(text, self.conversion) if self.conversion else text

    def tokens_for(self, entries: Iterable[str]) -> list[str]:
        """One token for each entry, which holds no line break."""
        lines = self.convert("".join(f"{entry}\n" for entry in entries)).split("\n")
        return [as_token(line) for line in lines[:-1]]
