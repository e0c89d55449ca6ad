"""The stages for Python callers. Keyword options are the commands' own: `min_count=5`."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from functools import lru_cache
from itertools import chain, dropwhile, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from w2v_cli.analysis.settings import ExpandSettings, ScoreSettings
from w2v_cli.base.alphabets import OTHER_SPACES
from w2v_cli.base.arrays import Array
from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import AnyPath, Paths, as_paths, digest_of
from w2v_cli.base.parallel import Compute, Cores
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.scratch import temporary_folder
from w2v_cli.base.settings import Settings
from w2v_cli.base.workdir import DEFAULT_FOLDER, WorkFolder
from w2v_cli.corpus.in_memory import is_gap, items_of, sentence_of
from w2v_cli.corpus.settings import RowSettings
from w2v_cli.finishing.settings import FinishSettings
from w2v_cli.text.settings import ConvertSettings, PhraseSettings, SegmentSettings
from w2v_cli.training.settings import TrainSettings
from w2v_cli.vectors.model import Model, load
from w2v_cli.wiki.settings import ExtractSettings

if TYPE_CHECKING:
    from w2v_cli.analysis.dictionaries import AnyDictionary
    from w2v_cli.analysis.expansion import DictionaryEntry
    from w2v_cli.text.tokeniser import Tokeniser
    from w2v_cli.training.train import Trainer

Corpus = Paths | Iterable[Any]

_FILE_NAME = re.compile(r"[^\s，。]{1,255}\.(?:txt|gz|bz2|xz|csv|tsv|xlsx|jsonl?|parquet|zip)")
_SEPARATORS = re.compile(rf"[\0- {OTHER_SPACES}]+")


def extract(dumps: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.wiki.extract import extract

    return extract(as_paths(dumps), Path(output), *_settings(options, ExtractSettings, Compute))


def convert(files: Paths, output: AnyPath, **options: Any) -> Recipe:
    from w2v_cli.text.convert import convert

    return convert(as_paths(files), Path(output), *_settings(options, ConvertSettings, Compute))


def segment(
    files: Paths, output: AnyPath, *, model: Model | AnyPath | None = None, **options: Any
) -> Recipe:
    """Cut documents into tokens. With a `model`, they are cut as its corpus was."""
    from w2v_cli.text.segment import segment

    settings, compute = _settings(options, SegmentSettings, Compute)
    like = None if model is None else (model if isinstance(model, Model) else load(model)).file
    return segment(as_paths(files), Path(output), settings, compute, like=like)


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
    """`segment`, for a string or for each of many. It learns no words: see `Model.tokenize`."""
    [settings] = _settings(options, SegmentSettings)
    tokeniser = _tokeniser(settings, tuple(map(digest_of, settings.word_lists)))
    tokens = tokeniser.tokens_of_documents(
        [text] if isinstance(text, str) else text, settings.column
    )
    return tokens[0] if isinstance(text, str) else tokens


def train(corpus: Corpus, output: AnyPath | None = None, **options: Any) -> Model:
    """Train on token files, on lists of tokens, or on raw sentences, which are segmented first.

    Sentences and lists may be a Series, or a DataFrame's `column`. An iterable is read once.
    Without `output`, the model lasts only as long as the result.
    """
    with temporary_folder() as folder:
        scratch = WorkFolder(folder)
        path = Path(output or scratch.model)
        trainer, files = _prepared(corpus, scratch, None if output else scratch, options)
        trainer.train(files, path)
        return load(path)


def finish(model: Model | AnyPath, output: AnyPath | None = None, **options: Any) -> Model:
    """New vectors from a model's stored weights. Without `output`, they replace the model's."""
    from w2v_cli.finishing.refinish import refinish

    source, folder = (model.path, model.folder) if isinstance(model, Model) else (Path(model), None)
    path = Path(output or source)
    settings, compute = _settings(options, FinishSettings, Cores)
    refinish(source, path, settings, compute.cores, folder)
    return load(path, dir=folder.root if folder else None)


def run(
    inputs: Paths,
    output: AnyPath | None = None,
    *,
    dir: AnyPath = DEFAULT_FOLDER,
    phrases: bool = False,
    threshold: float | None = None,
    by: str | int | None = None,
    **options: Any,
) -> Model:
    """Every stage, from dumps and text files to a model, in the work folder `dir`.

    With `by`, each group gets a model too, which `load_groups` opens.
    """
    from w2v_cli.pipeline import Stages, run_pipeline

    kinds = ExtractSettings, SegmentSettings, TrainSettings, Compute
    extracting, segmenting, training, compute = _settings(options, *kinds)
    folder = WorkFolder(Path(dir))
    path = Path(output or folder.model)
    stages = Stages(
        extracting, segmenting, phrases, threshold, training, None if by is None else str(by)
    )
    run_pipeline(as_paths(inputs), folder, path, stages, compute)
    return load(path, dir=dir)


def expand(
    model: Model, seeds: "AnyDictionary", output: AnyPath | None = None, **options: Any
) -> list["DictionaryEntry"]:
    """Grow `seeds`, a file or a dict of lists of words, into a dictionary that `score` takes."""
    from w2v_cli.analysis.expansion import expand

    [settings] = _settings(options, ExpandSettings)
    return expand(model, seeds, None if output is None else Path(output), settings)


@overload
def score(
    model: Model, documents: Corpus, output: None = None, **options: Any
) -> dict[str, Array]: ...
@overload
def score(model: Model, documents: Corpus, output: AnyPath, **options: Any) -> Recipe: ...
def score(
    model: Model, documents: Corpus, output: AnyPath | None = None, **options: Any
) -> dict[str, Array] | Recipe:
    """Score files, texts or a DataFrame by `dict=` or `axis=`.

    Without `output`, the result has an array for each new column, with NaN for an empty score.
    """
    from w2v_cli.analysis.scoring import score

    words, poles = options.pop("dict", None), options.pop("axis", None)
    scoring, reading, cores = _settings(options, ScoreSettings, RowSettings, Cores)
    path = None if output is None else Path(output)
    return score(model, _documents(documents), path, words, poles, scoring, reading, cores.cores)


@overload
def embed(model: Model, documents: Corpus, output: None = None, **options: Any) -> Array: ...
@overload
def embed(model: Model, documents: Corpus, output: AnyPath, **options: Any) -> Recipe: ...
def embed(
    model: Model, documents: Corpus, output: AnyPath | None = None, **options: Any
) -> Array | Recipe:
    """`Model.embed`, for files too. With `output`, the vectors stream there."""
    from w2v_cli.analysis.embedding import TextEmbedder, embed

    reading, cores = _settings(options, RowSettings, Cores)
    if output is None:
        return TextEmbedder(model, reading.raw)(_documents(documents), reading, cores.cores)
    return embed(model, _documents(documents), Path(output), reading, cores.cores)


def _documents(source: Any) -> Any:
    """A list of paths if `source` names files. Anything else holds texts."""
    if isinstance(source, str | os.PathLike):
        return [Path(source)]
    source = list(source) if isinstance(source, Iterator) else source
    are_files = isinstance(source, list | tuple) and source and all(map(_names_a_file, source))
    return as_paths(source) if are_files else source


def _prepared(
    corpus: Corpus, scratch: WorkFolder, home: WorkFolder | None, options: dict[str, Any]
) -> tuple["Trainer", list[Path]]:
    """A trainer whose work folder is `home`, and the corpus as files of tokens."""
    from w2v_cli.pipeline import tokens_for
    from w2v_cli.training.train import Trainer

    column = _columns(options.get("column"))
    if isinstance(corpus, str | os.PathLike):
        corpus = [Path(corpus)]
    rest = dropwhile(is_gap, items_of(corpus, column))
    first = list(islice(rest, 1))
    if not first:
        raise W2VError("The corpus is empty. Give files, sentences or lists of tokens.")
    items = chain(first, rest)
    are_files = not hasattr(corpus, "itertuples") and _names_a_file(first[0])
    if are_files and not column:
        training, compute = _settings(options, TrainSettings, Compute)
        return Trainer(training, compute, home), as_paths(items)
    if not are_files and _is_list(first[0]):
        options = {name: value for name, value in options.items() if name != "column"}
        training, compute = _settings(options, TrainSettings, Compute)
        trainer = Trainer(replace(training, encoding="utf-8"), compute, home)
        _write_lines(map(_joined, items), scratch.tokens)
        return trainer, [scratch.tokens]
    segmenting, training, compute = _settings(options, SegmentSettings, TrainSettings, Compute)
    trainer = Trainer(training, compute, home)
    files = as_paths(items) if are_files else [scratch.root / "sentences.jsonl"]
    if not are_files:
        # As rows, sentences are never joined to each other, or taken for a table.
        rows = ({"text": sentence_of(item)} for item in items)
        _write_lines(map(json.JSONEncoder(ensure_ascii=False).encode, rows), files[0])
        segmenting = replace(segmenting, encoding="utf-8", column=("text",))
    return trainer, [tokens_for(trainer, files, scratch, segmenting, None, compute)]


def _is_list(item: object) -> bool:
    return isinstance(item, Iterable) and not isinstance(item, str | bytes)


def _names_a_file(item: object) -> bool:
    """A misspelt name counts, so that it is reported and not trained on as a sentence."""
    if not isinstance(item, str):
        return isinstance(item, os.PathLike)
    # os.path.isfile, unlike pathlib's, takes a sentence that is too long to be a name.
    return os.path.isfile(item) or bool(_FILE_NAME.fullmatch(item))  # noqa: PTH113


def _joined(sentence: Any) -> str:
    if is_gap(sentence):
        return ""
    if not _is_list(sentence):
        raise W2VError("The corpus mixes lists of tokens with raw sentences. Give one kind.")
    tokens = [token if type(token) is str else _token_of(token) for token in sentence]
    if (letters := "".join(tokens)).isprintable() and " " not in letters:
        return " ".join(tokens)
    return " ".join(_SEPARATORS.sub("_", token.strip()) for token in tokens)


def _token_of(item: object) -> str:
    """Ids such as 101 become the words "101"."""
    if isinstance(item, bytes) or _is_list(item):
        raise W2VError(f"A token must be a string or a number, and not {type(item).__name__}.")
    return "" if is_gap(item) else str(item)


def _write_lines(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="ignore") as stream:
        stream.writelines(line + "\n" for line in lines)


@lru_cache(maxsize=4)
def _tokeniser(settings: SegmentSettings, word_list_digests: tuple[str | None, ...]) -> "Tokeniser":
    from w2v_cli.text.tokeniser import Tokeniser

    return Tokeniser.of(settings)


def _columns(names: Any) -> tuple[str, ...]:
    return () if names is None else tuple(map(str, names if _is_list(names) else [names]))


def _settings(options: dict[str, Any], *kinds: type[Settings]) -> list[Any]:
    """One object of each kind, from the options that are its fields."""
    types = {field.name: field.type for kind in kinds for field in fields(kind)}
    if unknown := options.keys() - types.keys():
        raise TypeError(f"{min(unknown)} is not an option here. These are: {', '.join(types)}.")
    given = {name: value for name, value in options.items() if value is not None}
    for name, value in given.items():
        if types[name] == tuple[Path, ...]:
            given[name] = tuple(as_paths(value))
        elif name == "column":
            given[name] = _columns(value)
        elif name == "teacher":
            given[name] = os.fspath(value.path if isinstance(value, Model) else value)
        elif types[name] == Path | None:
            given[name] = Path(value)
    return [
        kind(**{field.name: given[field.name] for field in fields(kind) if field.name in given})
        for kind in kinds
    ]
