"""The settings of `extract`."""

from dataclasses import dataclass
from typing import Literal

from w2v_cli.base.settings import Settings, option


@dataclass(frozen=True, kw_only=True)
class ExtractSettings(Settings):
    engine: Literal["builtin", "wikicorpus"] = option(
        "builtin", "What removes the markup: our cleaner, or that of gensim's WikiCorpus."
    )
    limit: int | None = option(None, "Read only the first so many articles.", least=1)
