"""The work folder, where each stage finds the output of the one before."""

from dataclasses import dataclass
from pathlib import Path

from w2v_cli.errors import W2VError

DEFAULT_FOLDER = Path("w2v-data")


@dataclass(frozen=True)
class WorkFolder:
    root: Path = DEFAULT_FOLDER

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


def newest(*candidates: Path, made_by: str) -> Path:
    """The most recently written of a stage's usual inputs; of equals, the last."""
    present = [path for path in reversed(candidates) if path.is_file()]
    if not present:
        raise W2VError(f"There is no {candidates[0]} yet. Run `w2v {made_by}`, or name a file.")
    return max(present, key=lambda path: path.stat().st_mtime_ns)
