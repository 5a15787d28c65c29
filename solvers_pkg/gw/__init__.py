"""Gromov-Wasserstein transport by the inexact projected gradient method (iPG)."""

from .api import ipg
from .geometry.points import Points
from .options import Options
from .pairs import NotConvergedWarning, pairwise
from .result import GWResult

__all__ = ["GWResult", "NotConvergedWarning", "Options", "Points", "ipg", "pairwise"]
