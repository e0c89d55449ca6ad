"""The settings of all that reads text."""

from dataclasses import dataclass
from typing import Literal

from w2v_cli.base.settings import Settings, option


@dataclass(frozen=True, kw_only=True)
class TextSettings(Settings):
    encoding: str | None = option(None, "The text's encoding, such as gbk. Default: detected.")


@dataclass(frozen=True, kw_only=True)
class ReadSettings(TextSettings):
    column: tuple[str, ...] = option(
        (), "The column or JSON field with the text. Repeatable. Default: the one that holds prose."
    )
    raw: bool = option(
        False, "Take files as plain lines: keep tags, addresses and @names, and rejoin no lines."
    )


@dataclass(frozen=True, kw_only=True)
class RowSettings(ReadSettings):
    per: Literal["line", "file"] | None = option(
        None, "What a row is in plain text. Default: a line of one file, or each file of several."
    )
