"""The starts that enter a race, and the plan and step with which each begins."""

from typing import Any, NamedTuple

from .loop import Run


class Start(NamedTuple):
    """One way into the search. Unless greedy, it begins at

    T = p qᵀ ∘ max(1 + Σ tilt_k s_k u_k v_kᵀ + noise, 0),

    where u_k and v_k are the sides' axes, and the sign s_k is the one that their signatures
    and M favour. The fields are all floats, so that compiled code can read them from a table.
    """

    greedy: float = 0.0  #: if positive, the signatures' weight in `greedy.greedy`
    tilt_1: float = 0.0
    tilt_2: float = 0.0
    tilt_3: float = 0.0
    noise: float = 0.0
    step: float = 1.0  #: the first, times the gradient's constant
    change: float = 0.25  #: the share of a dense plan that an iteration is to change
    #: The most iterations on the relaxed objective, its convexity and its signatures' weight.
    relaxed_iterations: float = 0.0
    convexity: float = 0.0
    guidance: float = 0.0
    iterations: float = 0.0  #: the most on the surrogate


def begin(surrogate: Any, start: Start, words: Any) -> Run:
    """A run at the start's first plan."""
    kernels, first, second = surrogate.kernels, surrogate.first, surrogate.second
    if start.greedy:
        plan = surrogate.greedy_plan(start.greedy)
    else:
        U, V = first.axes.copy(), second.axes
        guidance = surrogate.share * surrogate.options.orientation_guidance
        for k, tilt in enumerate((start.tilt_1, start.tilt_2, start.tilt_3)):
            pull = guidance * float(first.moments[k] @ second.moments[k])
            pull += surrogate.linear_form(U[k], V[k])
            kernels.scale(U[k], tilt if pull >= 0 else -tilt)
        plan = kernels.tilted(first.weights, second.weights, U, V, start.noise, words)
        plan = surrogate.allowed_part(plan)
    step = start.step / surrogate.constant
    run = Run(kernels, surrogate.options, surrogate.polytope, plan, step)
    run.rule.dense_change = start.change
    return run
