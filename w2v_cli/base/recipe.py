"""How a file was made: inputs, settings, versions and counts, back to the first stage."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

from w2v_cli import __version__
from w2v_cli.base.files import STANDARD_STREAM, digest_of, is_on_disk, recipe_path, whole_file
from w2v_cli.base.report import log

# The settings and counts whose text is w2v's own. Any other text may be the user's, and private.
_PUBLIC_KEYS = frozenset({
    "engine", "language", "pages_skipped",
    "config", "conversion", "encoding", "lang", "scoring", "segmenter",
    "device", "given", "loss", "losses", "model", "teacher",
    "format", "quantize",
})  # fmt: skip


@dataclass(frozen=True)
class Input:
    """A file's name, without its folder, and its hash. Both are left out of a public recipe."""

    name: str
    digest: str | None
    recipe: "Recipe | None" = None

    @classmethod
    def of(cls, path: Path) -> "Input":
        return replace(cls.unread(path, read_recipe(path)), digest=digest_of(path))

    @classmethod
    def unread(cls, path: Path, recipe: "Recipe | None") -> "Input":
        return cls(path.name.encode(errors="replace").decode(), None, recipe)


@dataclass(frozen=True)
class Recipe:
    stage: str
    settings: dict[str, Any] = field(default_factory=dict)
    counts: dict[str, Any] = field(default_factory=dict)
    inputs: list[Input] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    withheld: dict[str, int] = field(default_factory=dict)
    """How many entries `public` has taken out of each setting or count."""

    def chain(self) -> Iterator["Recipe"]:
        """This recipe and all that led to it, latest first."""
        yield self
        for source in self.inputs:
            if source.recipe:
                yield from source.recipe.chain()

    def find(self, stage: str) -> "Recipe | None":
        return next((recipe for recipe in self.chain() if recipe.stage == stage), None)

    @property
    def tokens_trained(self) -> int:
        """The size of a model's corpus, with the text of all its updates."""
        return sum(step.counts.get("tokens", 0) for step in self.chain() if step.stage == "train")

    def origins(self) -> set[str | None]:
        """The digests of the files that the chain starts from. None stands for an unknown one."""
        return {item.digest for step in self.chain() for item in step.inputs if not item.recipe}

    def public(self, words: bytes) -> "Recipe":
        """What may travel with a vocabulary, given as lines: no other word, and no hash to test.

        Word lists keep their entries that are words, or parts of phrases. Dumps keep their names.
        """
        values = (item for step in self.chain() for item in (step.settings, step.counts))
        listed = {
            f"{entry}\n".encode(errors="replace")
            for group in values
            for value in group.values()
            if isinstance(value, list | tuple | dict)
            for entry in value
        }
        lines = chain(io.BytesIO(words), io.BytesIO(words.replace(b"_", b"\n"))) if listed else ()
        return self._keeping({line[:-1].decode() for line in listed.intersection(lines)})

    def _keeping(self, words: set[str]) -> "Recipe":
        withheld = Counter(self.withheld)

        def kept(key: str, value: Any) -> Any:
            if key in _PUBLIC_KEYS or _is_number(value):
                return value
            if not isinstance(value, list | tuple | dict):
                withheld[key] += 1
                return None
            entries = [entry for entry in value if _is_number(entry) or str(entry) in words]
            withheld[key] += len(value) - len(entries)
            if isinstance(value, dict):
                return {entry: kept(key, value[entry]) for entry in entries}
            return entries

        settings, counts = (
            {key: kept(key, value) for key, value in group.items()}
            for group in (self.settings, self.counts)
        )
        inputs = [
            Input(
                item.name if self.stage == "extract" else "",
                None,
                item.recipe and item.recipe._keeping(words),
            )
            for item in self.inputs
        ]
        return Recipe(self.stage, settings, counts, inputs, self.versions, dict(+withheld))

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Recipe":
        inputs = [
            Input(item["name"], item["digest"], item["recipe"] and cls.from_dict(item["recipe"]))
            for item in data["inputs"]
        ]
        settings, counts, versions = (dict(data[key]) for key in ("settings", "counts", "versions"))
        return cls(
            data["stage"], settings, counts, inputs, versions, dict(data.get("withheld", {}))
        )

    def same_work(self, other: "Recipe") -> bool:
        """Whether both describe one stage run on the same bytes in the same way."""
        digests = [source.digest for source in self.inputs]
        return (
            None not in digests
            and digests == [source.digest for source in other.inputs]
            and (self.stage, self.versions) == (other.stage, other.versions)
            and json.loads(json.dumps(self.settings)) == json.loads(json.dumps(other.settings))
        )


def plan_recipe(
    stage: str, settings: dict[str, Any], inputs: Iterable[Path], libraries: Iterable[str] = ()
) -> Recipe:
    """The recipe of work that is yet to be done, so without counts."""
    from importlib import metadata

    versions = {"w2v": __version__}
    for library in libraries:
        for found in metadata.distributions(name=library):
            versions.setdefault(library, found.version)
    return Recipe(stage, settings, {}, [Input.of(path) for path in inputs], versions)


def write_recipe(path: Path, recipe: Recipe) -> None:
    if path != STANDARD_STREAM:
        document = {"digest": digest_of(path), **recipe.as_dict()}
        with whole_file(recipe_path(path)) as stream:
            stream.write(json.dumps(document, ensure_ascii=False, indent=1).encode() + b"\n")


def read_recipe(path: Path) -> Recipe | None:
    """The recipe beside `path`, if there is one and it describes the bytes now there."""
    if not is_on_disk(path) or not recipe_path(path).is_file():
        return None
    try:
        document = json.loads(recipe_path(path).read_bytes())
        if document["digest"] == digest_of(path):
            return Recipe.from_dict(document)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        pass
    _warn_stale(path, path.stat().st_mtime_ns)
    return None


def _is_number(value: Any) -> bool:
    return value is None or isinstance(value, int | float)


@lru_cache
def _warn_stale(path: Path, version: int) -> None:
    log.warning("%s no longer matches its recipe, which is ignored.", path)
