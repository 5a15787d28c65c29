"""The Euclidean projection of Z = T + step·G onto the transport polytope.

With A T = (T 1, Tᵀ 1), r = (p, q) and the potentials y = (u, v), its dual is

    g(y) = ½ ‖max(Z + u ⊕ v, 0)‖² - <r, y>,

whose gradient is the marginal error of T(y) = max(Z + u ⊕ v, 0). Z is n x m, and y and
r have n + m entries. Each solver starts from the y that it is given, and updates it.
"""
