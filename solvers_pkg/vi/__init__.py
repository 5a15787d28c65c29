"""Monotone variational inequalities: `solve`, the problems, and the methods."""

from .api import (
    aduca,
    coder,
    coder_linesearch,
    extragradient,
    graal,
    gradient_projection,
    lipschitz_constant,
    pccm,
    pdhg,
    prox_sdca,
    solve,
)
from .errors import NotApplicableError
from .problems.affine import AffineBox
from .problems.base import Problem
from .problems.custom import OperatorVI
from .problems.game import MatrixGame
from .problems.huber import ConstrainedHuber
from .problems.saddle import SaddleProblem
from .problems.svm.problem import ElasticNetSVM
from .problems.traffic.problem import TrafficEquilibrium
from .prox.maps import L1, Ball, Box, ElasticNet, Simplex
from .result import VIResult

__all__ = [
    "L1",
    "AffineBox",
    "Ball",
    "Box",
    "ConstrainedHuber",
    "ElasticNet",
    "ElasticNetSVM",
    "MatrixGame",
    "NotApplicableError",
    "OperatorVI",
    "Problem",
    "SaddleProblem",
    "Simplex",
    "TrafficEquilibrium",
    "VIResult",
    "aduca",
    "coder",
    "coder_linesearch",
    "extragradient",
    "graal",
    "gradient_projection",
    "lipschitz_constant",
    "pccm",
    "pdhg",
    "prox_sdca",
    "solve",
]
