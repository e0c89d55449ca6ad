"""The work folder, where each stage finds the output of the one before."""

import os
from dataclasses import dataclass
from pathlib import Path

from w2v_cli.base.errors import W2VError
from w2v_cli.base.files import digest_of
from w2v_cli.base.recipe import read_recipe

DEFAULT_FOLDER = Path("w2v-data")


@dataclass(frozen=True)
class WorkFolder:
    root: Path = DEFAULT_FOLDER

    @classmethod
    def usual(cls) -> "WorkFolder":
        """The one that a command without --dir uses."""
        return cls(Path(os.environ.get("W2V_DIR") or DEFAULT_FOLDER))

    @property
    def extracted(self) -> Path:
        return self.root / "extracted.txt"

    @property
    def simplified(self) -> Path:
        return self.root / "simplified.txt"

    @property
    def tokens(self) -> Path:
        return self.root / "tokens.txt"

    @property
    def phrases(self) -> Path:
        return self.root / "phrases.txt"

    @property
    def model(self) -> Path:
        return self.root / "model.w2v"

    @property
    def groups(self) -> Path:
        return self.root / "groups"

    def notes(self, fingerprint: str) -> Path:
        """What the model with this fingerprint knows of its corpus, and must not carry."""
        return self.root / "notes" / f"{fingerprint}.notes"


def folders_near(model: Path, named: WorkFolder | None) -> list[WorkFolder]:
    """The work folders that a model may have come from, likeliest first."""
    home = model.resolve().parent
    roots = home, home / DEFAULT_FOLDER, home.parent, DEFAULT_FOLDER
    folders = [named or WorkFolder.usual(), *map(WorkFolder, roots)]
    return list({folder.root.resolve(): folder for folder in folders}.values())


def newest(source: Path, derived: Path | None = None, *, made_by: str) -> Path:
    """A stage's usual input: `derived` if it was made from `source` as that now is.

    File times, which copying a folder shuffles, decide only where no recipe links the two.
    """
    present = [path for path in (derived, source) if path and path.is_file()]
    if not present:
        raise W2VError(f"There is no {source} yet. Run `w2v {made_by}`, or name a file.")
    if len(present) == 2 and (recipe := read_recipe(present[0])):
        if digest_of(source) in (item.digest for item in recipe.inputs):
            return present[0]
        if source.name in (item.name for item in recipe.inputs):
            return source
    return max(present, key=lambda path: path.stat().st_mtime_ns)
