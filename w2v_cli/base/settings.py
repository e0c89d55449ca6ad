"""Settings are frozen dataclasses. Each field is one option, for the CLI and the Python API."""

import math
from dataclasses import Field, dataclass, field, fields
from typing import Any, Literal, get_args, get_origin

from w2v_cli.base.errors import W2VError


def option(
    default: Any,
    help: str,
    *,
    flag: str | None = None,
    least: float | None = None,
    above: float | None = None,
    most: float | None = None,
) -> Any:
    """A field with its help text and bounds. `flag` replaces the name made from the field's."""
    metadata = {"help": help, "flag": flag, "least": least, "above": above, "most": most}
    return field(default=default, metadata=metadata)


def flag_for(name: str) -> str:
    return "--" + name.replace("_", "-")


def flag_of(setting: Field[Any]) -> str:
    return str(setting.metadata["flag"] or flag_for(setting.name))


@dataclass(frozen=True, kw_only=True)
class Settings:
    def __post_init__(self) -> None:
        for setting in fields(self):
            value = getattr(self, setting.name)
            if value is not None and (demand := _unmet_demand(setting, value)):
                raise W2VError(f"{flag_of(setting)} must be {demand}, not {value}.")


def check_positive(flag: str, value: int | None) -> None:
    """Refuses a count under 1 that is a plain argument, and no field of a `Settings`."""
    if value is not None and value < 1:
        raise W2VError(f"{flag} must be at least 1, not {value}.")


def _unmet_demand(setting: Field[Any], value: Any) -> str | None:
    kinds = [setting.type, *get_args(setting.type)]
    choices = [choice for kind in kinds if get_origin(kind) is Literal for choice in get_args(kind)]
    least, above, most = (setting.metadata[bound] for bound in ("least", "above", "most"))
    if choices and value not in choices:
        return "one of " + ", ".join(choices)
    if int in kinds and not hasattr(value, "__index__"):
        return "a whole number"
    if isinstance(value, float) and not math.isfinite(value):
        return "a finite number"
    if least is not None and value < least:
        return f"at least {least}"
    if above is not None and value <= above:
        return f"above {above}"
    if most is not None and value > most:
        return f"at most {most}"
    return None
