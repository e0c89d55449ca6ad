"""Ranges of characters, to be put between a regular expression's brackets."""

IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
HAN = f"〇々{IDEOGRAPHS}"
HANGUL = "\uac00-\ud7a3"
# Full-width, which parts the words of some Chinese corpora, and no-break.
OTHER_SPACES = "\u3000\xa0"
