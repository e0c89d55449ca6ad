"""Which language a corpus is in."""

import re
from collections.abc import Iterable

from w2v_cli.alphabets import HAN, HANGUL
from w2v_cli.errors import W2VError
from w2v_cli.recipe import Recipe
from w2v_cli.text.settings import Language

NAMES: dict[Language, str] = {"zh": "Chinese", "ko": "Korean", "en": "English"}

# Wikipedia's codes, up to the first hyphen.
_LANGUAGES: dict[str, Language] = {
    "zh": "zh",
    "yue": "zh",
    "lzh": "zh",
    "wuu": "zh",
    "gan": "zh",
    "ko": "ko",
    "en": "en",
    "simple": "en",
}
# One match is about one syllable, so that the scripts weigh alike.
_SYLLABLES: dict[Language, str] = {"zh": f"[{HAN}]", "ko": f"[{HANGUL}]", "en": "[A-Za-z]{3}"}
_SAMPLE_BYTES = 50_000
_LEAST_SYLLABLES_A_CHARACTER = 0.1


def language_of(recipes: Iterable[Recipe | None]) -> Language | None:
    """The language of the dumps that these files came from, if any did."""
    steps = (step for recipe in recipes if recipe for step in recipe.chain())
    codes = {str(step.counts.get("language") or "") for step in steps if step.stage == "extract"}
    codes.discard("")
    languages = {_LANGUAGES.get(code.split("-")[0].lower()) for code in codes}
    listed = " and ".join(sorted(codes))
    if None in languages:
        raise W2VError(
            f"The dump's language is {listed}, and w2v segments zh, ko and en. "
            "For a language written with spaces, give --lang en --no-stopwords."
        )
    if len(languages) > 1:
        raise W2VError(f"The dumps are in {listed}. Segment them apart, or choose with --lang.")
    return next(iter(languages), None)


def apparent_language(block: bytes) -> Language | None:
    sample = block[:_SAMPLE_BYTES].decode(errors="ignore")
    counts = {lang: len(re.findall(syllable, sample)) for lang, syllable in _SYLLABLES.items()}
    likeliest = max(counts, key=counts.__getitem__)
    return likeliest if counts[likeliest] > _LEAST_SYLLABLES_A_CHARACTER * len(sample) else None
