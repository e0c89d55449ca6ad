"""Which language a corpus is in."""

import re
from collections import defaultdict
from collections.abc import Iterable

from w2v_cli.base.alphabets import HAN, HANGUL
from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log
from w2v_cli.text.settings import Language

NAMES: dict[str, str] = {"zh": "Chinese", "ko": "Korean", "en": "English"}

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
_SYLLABLES = {"zh": f"[{HAN}]", "ko": f"[{HANGUL}]", "ja": "[ぁ-ゖァ-ヺ]", "en": "[A-Za-z]{3}"}
_SPACE_AMONG_HAN = re.compile(f"[{HAN}] +(?=[{HAN}])")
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


def check_language(samples: dict[str, str], lang: str, is_assumed: bool) -> None:
    """Tell the user, once for each kind, of files that `lang`'s segmenter would get wrong."""
    files: dict[str | None, list[str]] = defaultdict(list)
    for name, sample in samples.items():
        files[_apparent_kind(sample)].append(name)
    for kind, names in files.items():
        subject = f"{names[0]} looks" if len(names) == 1 else f"{names[0]} and other files look"
        if kind == "ja" and lang == "zh" and is_assumed:
            message = (
                f"{subject} like Japanese, which w2v would simplify and cut as Chinese. Cut it "
                "with a tool such as MeCab, and give the tokens to `w2v train`. "
                "To read it as Chinese all the same, give --lang zh."
            )
            if len(files) == 1:
                raise W2VError(message)
            log.warning(message)
        elif kind == "cut" and lang == "zh":
            log.warning(
                f"{subject} already cut into words, and will be cut again. "
                "To keep its tokens, give it to `w2v train`."
            )
        # Whatever --lang says, Chinese that is split only at punctuation has no words.
        elif kind in NAMES and kind != lang and (is_assumed or kind == "zh"):
            if kind == "en" and "zh" in files:
                continue  # English words come through whole, and the Chinese would not.
            log.warning(
                f"{subject} like {NAMES[kind]}, so its words are only split at spaces and "
                f"punctuation. To segment it as {NAMES[kind]}, give --lang {kind}."
            )


def _apparent_kind(sample: str) -> str | None:
    """A language's code, or `cut` for Chinese with spaces between its words."""
    counts = {lang: len(re.findall(syllable, sample)) for lang, syllable in _SYLLABLES.items()}
    likeliest = max(counts, key=counts.__getitem__)
    if counts[likeliest] <= _LEAST_SYLLABLES_A_CHARACTER * len(sample):
        return None
    if likeliest == "en":
        # Advice that would leave much Chinese uncut is worse than none.
        return "en" if 10 * counts["zh"] < counts["en"] else "zh"
    if likeliest == "zh" and 3 * counts["ja"] > counts["zh"]:
        return "ja"
    if likeliest == "zh" and 6 * len(_SPACE_AMONG_HAN.findall(sample)) > counts["zh"] > 20:
        return "cut"
    return likeliest
