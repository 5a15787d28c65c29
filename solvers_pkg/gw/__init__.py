"""Gromov-Wasserstein transport by the inexact projected gradient method (iPG)."""

from .api import ipg
from .geometry.points import Points
from .options import Options
from .result import GWResult

__all__ = ["GWResult", "Options", "Points", "ipg"]
