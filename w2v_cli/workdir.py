"""The work folder, where each stage finds the output of the one before."""

import os
from dataclasses import dataclass
from pathlib import Path

from w2v_cli.errors import W2VError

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

    def notes(self, fingerprint: str) -> Path:
        """What the model with this fingerprint knows of its corpus, and must not carry."""
        return self.root / "notes" / f"{fingerprint}.notes"


def folders_near(model: Path, named: WorkFolder | None) -> list[WorkFolder]:
    """The work folders that a model may have come from, likeliest first."""
    home = model.resolve().parent
    roots = home, home / DEFAULT_FOLDER, home.parent, DEFAULT_FOLDER
    folders = [named or WorkFolder.usual(), *map(WorkFolder, roots)]
    return list({folder.root.resolve(): folder for folder in folders}.values())


def newest(*candidates: Path, made_by: str) -> Path:
    """The most recently written of a stage's usual inputs; of equals, the last."""
    present = [path for path in reversed(candidates) if path.is_file()]
    if not present:
        raise W2VError(f"There is no {candidates[0]} yet. Run `w2v {made_by}`, or name a file.")
    return max(present, key=lambda path: path.stat().st_mtime_ns)
