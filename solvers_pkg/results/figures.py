"""Numbers as they are shown in every table and message."""

import math


def number(value: float, digits: int = 3) -> str:
    rounded = float(f"{value:.{digits}g}")
    if rounded == 0 or 1e-3 <= abs(rounded) < 1e6:
        return f"{rounded:g}"
    return f"{value:.{max(digits - 2, 0)}e}".replace("e-0", "e-").replace("e+0", "e")


def with_spread(value: float, spread: float) -> str:
    return number(value) + (f" ±{number(spread, 1)}" if spread > 0 else "")


def seconds(value: float, spread: float = math.nan) -> str:
    factor, unit = (1, "s") if value >= 1 else (1000, "ms")
    return f"{with_spread(value * factor, spread * factor)} {unit}"


def counted(n: int, noun: str) -> str:
    return f"{n} {noun}{'' if n == 1 else 's'}"
