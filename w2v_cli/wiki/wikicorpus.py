"""`--engine wikicorpus`: each page as gensim's `WikiCorpus` would give it.

The class reads only bz2, hangs on a cut file and ends quietly on Ctrl-C. So the pages come from
our reader, and go through `process_article`, which is all that the class does to one.
"""

from types import ModuleType

from w2v_cli.base.errors import import_extra
from w2v_cli.wiki.tidy import plain_lines


def load() -> ModuleType:
    return import_extra("gensim.corpora.wikicorpus", "gensim", "--engine wikicorpus")


def clean(wikitext: str) -> list[str]:
    lines: list[str] = load().process_article((wikitext, "", ""), tokenizer_func=whole_lines)[0]
    return lines


def whole_lines(text: str, *_lengths_and_case: int) -> list[str]:
    """Replaces gensim's tokenizer, which deletes numbers and every clause over 15 characters."""
    return plain_lines(text)
