"""The stages for Python callers. Keyword options are the commands' own: `min_count=5`."""

import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable
from dataclasses import fields, replace
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from w2v_cli.alphabets import OTHER_SPACES
from w2v_cli.errors import W2VError
from w2v_cli.files import AnyPath, Paths, as_paths
from w2v_cli.parallel import Compute
from w2v_cli.recipe import Recipe, digest_of
from w2v_cli.settings import Settings
from w2v_cli.text.settings import ConvertSettings, PhraseSettings, SegmentSettings
from w2v_cli.training.settings import TrainSettings
from w2v_cli.vectors.model import Model, load
from w2v_cli.wiki.settings import ExtractSettings
from w2v_cli.workdir import DEFAULT_FOLDER, WorkFolder

if TYPE_CHECKING:
    from w2v_cli.text.tokeniser import Tokeniser

Corpus = Paths | Iterable[str] | Iterable[Iterable[str]]

_FILE_NAME = re.compile(r"[^\s，。]{1,255}\.(?:txt|gz|bz2|xz)")
_SEPARATORS = re.compile(rf"[\0- {OTHER_SPACES}]+")


def extract(dumps: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.wiki.extract import extract

    return extract(as_paths(dumps), Path(output), *_settings(options, ExtractSettings, Compute))


def convert(files: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.text.convert import convert

    return convert(as_paths(files), Path(output), *_settings(options, ConvertSettings, Compute))


def segment(files: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.text.segment import segment

    return segment(as_paths(files), Path(output), *_settings(options, SegmentSettings, Compute))


def phrases(files: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.text.phrases import join_phrases

    return join_phrases(as_paths(files), Path(output), *_settings(options, PhraseSettings, Compute))


def simplify(text: str, config: str = ConvertSettings.config) -> str:
    """`convert`, for a string."""
    from w2v_cli.text.libraries import if_installed
    from w2v_cli.text.scripts import convert_text

    return convert_text(text, if_installed(config) or config)


@overload
def tokenize(text: str, **options: Any) -> list[str]: ...
@overload
def tokenize(text: Iterable[str], **options: Any) -> list[list[str]]: ...
def tokenize(text: str | Iterable[str], **options: Any) -> list[str] | list[list[str]]:
    """`segment`, for a string or for each of many."""
    [settings] = _settings(options, SegmentSettings)
    lists = tuple(map(digest_of, settings.word_lists))
    tokeniser = _tokeniser(settings, lists)
    return tokeniser.tokens(text) if isinstance(text, str) else tokeniser.tokens_of_each(text)


def train(corpus: Corpus, output: AnyPath | None = None, **options: Any) -> Model:
    """Train on token files, on lists of tokens, or on raw sentences, which are segmented first.

    An iterable is read once. Without `output`, the model lasts only as long as the result.
    """
    from w2v_cli.training.train import train

    scratch = Path(tempfile.mkdtemp(prefix="w2v-"))
    try:
        files, training, compute = _token_files(corpus, WorkFolder(scratch), options)
        path = Path(output or WorkFolder(scratch).model)
        train(files, path, training, compute, folder=None if output else WorkFolder(scratch))
        model = load(path)
    finally:
        # Windows keeps a file that is mapped; the finalizer below gets that one.
        shutil.rmtree(scratch, ignore_errors=True)
    weakref.finalize(model, shutil.rmtree, scratch, ignore_errors=True)
    return model


def run(
    inputs: Paths,
    output: AnyPath | None = None,
    *,
    dir: AnyPath = DEFAULT_FOLDER,
    phrases: bool = False,
    threshold: float | None = None,
    **options: Any,
) -> Model:
    """Every stage, from dumps and text files to a model, in the work folder `dir`."""
    from w2v_cli.pipeline import Stages, run_pipeline

    kinds = ExtractSettings, SegmentSettings, TrainSettings, Compute
    extracting, segmenting, training, compute = _settings(options, *kinds)
    folder = WorkFolder(Path(dir))
    path = Path(output or folder.model)
    stages = Stages(extracting, segmenting, phrases, threshold, training)
    run_pipeline(as_paths(inputs), folder, path, stages, compute)
    return load(path)


def _token_files(
    corpus: Corpus, folder: WorkFolder, options: dict[str, Any]
) -> tuple[list[Path], TrainSettings, Compute]:
    rest: Any = iter([Path(corpus)] if isinstance(corpus, str | os.PathLike) else corpus)
    first = list(islice(rest, 1))
    if not first:
        raise W2VError("The corpus is empty. Give files, sentences or lists of tokens.")
    items = chain(first, rest)
    if _names_a_file(first[0]):
        training, compute = _settings(options, TrainSettings, Compute)
        return as_paths(items), training, compute
    if isinstance(first[0], str):
        from w2v_cli.text.segment import segment

        segmenting, training, compute = _settings(options, SegmentSettings, TrainSettings, Compute)
        _write_lines(items, sentences := folder.root / "sentences")
        segment([sentences], folder.tokens, replace(segmenting, encoding="utf-8"), compute)
    else:
        training, compute = _settings(options, TrainSettings, Compute)
        _write_lines(map(_joined, items), folder.tokens)
    return [folder.tokens], replace(training, encoding="utf-8"), compute


def _names_a_file(item: object) -> bool:
    """A misspelt name counts, so that it is reported and not trained on as a sentence."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    # os.path.isfile, unlike pathlib's, takes a sentence that is too long to be a name.
    return os.path.isfile(item) or bool(_FILE_NAME.fullmatch(item))  # noqa: PTH113


def _joined(tokens: Iterable[str]) -> str:
    if isinstance(tokens, str):
        raise W2VError("The corpus mixes lists of tokens with raw sentences. Give one kind.")
    tokens = list(tokens)  # jieba.cut gives a generator.
    if (letters := "".join(tokens)).isprintable() and " " not in letters:
        return " ".join(tokens)
    return " ".join(_SEPARATORS.sub("_", token.strip()) for token in tokens)


def _write_lines(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(line + "\n" for line in lines)


@lru_cache(maxsize=4)
def _tokeniser(settings: SegmentSettings, word_list_digests: tuple[str | None, ...]) -> "Tokeniser":
    from w2v_cli.text.tokeniser import Tokeniser

    return Tokeniser.of(settings)


def _settings(options: dict[str, Any], *kinds: type[Settings]) -> list[Any]:
    """One object of each kind, from the options that are its fields."""
    types = {field.name: field.type for kind in kinds for field in fields(kind)}
    if unknown := options.keys() - types.keys():
        raise TypeError(f"{min(unknown)} is not an option here. These are: {', '.join(types)}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if types[name] == tuple[Path, ...]:
            given[name] = tuple(as_paths(value))
        elif types[name] == Path | None:
            given[name] = Path(value)
    return [
        kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})
        for kind in kinds
    ]
