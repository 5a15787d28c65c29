"""benchopt's names, `name[key=value,...]`, taken apart and shortened."""

import re

_PARAMETRIZED = re.compile(r"([^\[]*)\[(\w+=.*)\]", re.DOTALL)
_UNSET_PARAMETER = re.compile(r"(?<=[\[,])\w+=(?:auto|None)(?:,|(?=\]))")


def short_name(name: str) -> str:
    """The name without the parameters left at `auto` or `None`."""
    return _UNSET_PARAMETER.sub("", name).replace(",]", "]").replace("[]", "")


def split_name(name: str) -> tuple[str, dict[str, str]]:
    """The name of the class, and its parameters."""
    if not (match := _PARAMETRIZED.fullmatch(name)):
        return name, {}
    pairs = re.split(r",(?=\w+=)", match[2])
    return match[1], dict(pair.split("=", 1) for pair in pairs)
