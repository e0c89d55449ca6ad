"""The options of `finish`, which `train` and `run` take too."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from w2v_cli.base.errors import W2VError
from w2v_cli.base.recipe import Recipe
from w2v_cli.base.report import log, printable
from w2v_cli.base.settings import Settings, option

if TYPE_CHECKING:
    from w2v_cli.finishing.teachers import Teacher


@dataclass(frozen=True, kw_only=True)
class FinishSettings(Settings):
    dim: int | None = option(
        None,
        "Numbers in a vector. Default: all that were trained, and 200 with a teacher.",
        least=1,
        most=10_000,
    )
    chars: bool | None = option(
        None,
        "Let words learn from others that share their characters, and give unknown words a "
        "vector. Default: on.",
        flag="--chars/--no-chars",
    )
    teacher: str | None = option(
        None,
        "A pretrained model to learn from: a Hugging Face name, which is downloaded, "
        "a model's folder, or a .w2v file.",
    )
    plain: bool = option(False, "The method's own vectors, as trained, with no finishing.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.plain and (self.chars or self.teacher):
            other = "--chars" if self.chars else "--teacher"
            raise W2VError(f"--plain leaves out all finishing, and so {other}. Give only one.")

    @property
    def uses_chars(self) -> bool:
        return not self.plain and self.chars is not False

    @cached_property
    def opened_teacher(self) -> "Teacher | None":
        if not self.teacher:
            return None
        from w2v_cli.finishing.teachers import open_teacher

        return open_teacher(self.teacher)

    def after(self, earlier: Recipe) -> "FinishSettings":
        """With the --dim and --no-chars of an earlier model, unless they are given anew.

        Never with its teacher: a model from someone else must not start a download.
        """
        stored = earlier.settings
        if stored.get("teacher") and not (self.teacher or self.plain):
            log.warning(
                "The model had a teacher (%s), and the new one has none. "
                "To keep it, give --teacher again.",
                printable(str(stored["teacher"])),
            )
        if self.plain or stored.get("plain"):
            return self
        chars = stored.get("chars") if self.chars is None else self.chars
        return replace(self, dim=self.dim or stored.get("finished_dim"), chars=chars)

    def for_update_of(self, earlier: Recipe) -> "FinishSettings":
        """As `after`, and the update of a --plain model is plain unless finishing is asked for."""
        if earlier.settings.get("plain") and not (self.chars or self.teacher):
            return replace(self, plain=True)
        return self.after(earlier)

    def for_recipe(self) -> dict[str, Any]:
        """The recipe's `dim` is that of the weights. The digest goes no further than the notes."""
        teacher = self.opened_teacher
        return {
            "chars": self.uses_chars,
            "plain": bool(self.plain),
            "finished_dim": self.dim and int(self.dim),
            "teacher": teacher and teacher.label,
            "teacher_digest": teacher and teacher.digest,
        }
