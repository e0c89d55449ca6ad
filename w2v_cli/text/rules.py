"""Everything that decides a corpus's tokens, as plain values that fit in a recipe."""

from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from w2v_cli.errors import W2VError
from w2v_cli.text.characters import as_token
from w2v_cli.text.libraries import if_installed
from w2v_cli.text.scripts import convert_text
from w2v_cli.text.settings import SIMPLIFY, SegmentSettings
from w2v_cli.text.word_lists import built_in_stopwords, read_entries, read_user_words

MAX_TOKEN_BYTES = 1000


@dataclass(frozen=True)
class Rules:
    lang: str = "zh"
    segmenter: str = "rjieba"
    conversion: str | None = SIMPLIFY
    built_in_stopwords: bool = False
    stopwords: list[str] = field(default_factory=list)
    user_words: dict[str, int | None] = field(default_factory=dict)

    @classmethod
    def of(cls, settings: SegmentSettings, converted_with: str | None = None) -> "Rules":
        """Reads the word lists, and spells their entries as the text will be spelt."""
        lang = settings.lang or "zh"
        converts = lang == "zh" and not settings.no_convert
        conversion = SIMPLIFY if converts else None
        if converted_with:
            conversion = if_installed(converted_with)
        rules = cls(lang, settings.segmenter, conversion, not settings.no_stopwords)

        stopwords = built_in_stopwords(lang) if rules.built_in_stopwords else []
        if lang == "zh" and conversion != SIMPLIFY:  # The text may be in either script.
            stopwords += convert_text("\n".join(stopwords), "s2tw").replace("著", "着").split()
        for path in settings.stopwords:
            stopwords += read_entries(path, settings.encoding)

        user_words: dict[str, int | None] = {}
        for path in settings.user_dict:
            entries = read_user_words(path, settings.encoding)
            for token, frequency in zip(rules.tokens_for(entries), entries.values(), strict=True):
                if len(token.encode()) > MAX_TOKEN_BYTES:
                    raise W2VError(
                        f"{path} has an entry of over {MAX_TOKEN_BYTES:,} bytes ({token[:12]}…). "
                        "A user dictionary has one word a line."
                    )
                if token:
                    user_words[token] = frequency
        stopwords = sorted(set(rules.tokens_for(stopwords)) - {""})
        return replace(rules, stopwords=stopwords, user_words=user_words)

    @classmethod
    def from_dict(cls, settings: dict[str, Any]) -> "Rules":
        rules = cls(**{f.name: settings[f.name] for f in fields(cls) if f.name in settings})
        return replace(rules, conversion=if_installed(rules.conversion))

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    def convert(self, text: str) -> str:
        return convert_text(text, self.conversion) if self.conversion else text

    def tokens_for(self, entries: Iterable[str]) -> list[str]:
        """One token for each entry, which holds no line break."""
        lines = self.convert("".join(f"{entry}\n" for entry in entries)).split("\n")
        return [as_token(line) for line in lines[:-1]]
