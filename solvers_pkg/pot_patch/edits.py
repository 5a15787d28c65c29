"""The lines that POT's own files gain. Each edit is a no-op once it has been made."""

import re

FUNCTIONS = (
    "ipg_gromov_wasserstein",
    "ipg_gromov_wasserstein2",
    "ipg_fused_gromov_wasserstein",
    "ipg_fused_gromov_wasserstein2",
)
# The paper's number in the copied files: the first that POT 0.9.7's README leaves free.
REFERENCE = 93

_PAPER = "https://arxiv.org/abs/2605.04175"
_EXAMPLE = "https://pythonot.github.io/auto_examples/gromov/plot_ipg_gromov.html"
_NUMBERED = re.compile(r"^\\?\[(\d+)\\?\] (.*)", re.MULTILINE)
_METHOD = """\
        With "ipg", exact balanced (F)GW is solved by inexact projected gradient:
        see :any:`ot.gromov.ipg_fused_gromov_wasserstein`.
"""
_ROUTE = """\
if method == "ipg":
        if reg or unbalanced is not None or unbalanced_type.lower() == "semirelaxed":
            raise NotImplementedError('method="ipg" solves exact balanced (F)GW only')

        value, log = ipg_fused_gromov_wasserstein2(
            M,
            Ca,
            Cb,
            a,
            b,
            loss_fun=loss_fun,
            symmetric=symmetric,
            alpha=1.0 if M is None else alpha,
            log=True,
            G0=plan_init,
            max_iter=10000 if max_iter is None else max_iter,
            tol_rel=1e-9 if tol is None else tol,
            verbose=verbose,
        )

        value_linear = log["lin_loss"]
        value_quad = log["quad_loss"]
        plan = log["T"]
        potentials = (log["u"], log["v"])
        status = log["warning"] or "Converged"

    """
_PARAGRAPH = f"""
Conditional gradient moves towards a vertex from its first iteration, and on graphs
it often ends in a poor local minimum. The `inexact projected gradient method
<{_PAPER}>`_ leaves the uniform plan gradually, and still
ends at a sparse plan with no regularization parameter to choose. It is available in
:any:`ot.gromov.ipg_gromov_wasserstein` and
:any:`ot.gromov.ipg_fused_gromov_wasserstein`, and as :code:`method="ipg"` in
:any:`ot.solve_gromov`.
"""


def reference_number(readme: str) -> int:
    """The number that the paper has in POT's README, or else the one it will get."""
    references = _NUMBERED.findall(readme)
    if not references:
        raise ValueError("README.md has no numbered references")
    for number, text in references:
        if _PAPER in text:
            return int(number)
    return max(REFERENCE, *(int(number) + 1 for number, _ in references))


def with_exports(init: str) -> str:
    if FUNCTIONS[0] in init:
        return init
    found = _find(
        r"\n+__all__ = \[\n(?:.*,\n)*(?=\])",
        init,
        "ot/gromov/__init__.py has no __all__",
    )
    imports = "".join(f"    {name},\n" for name in FUNCTIONS)
    names = "".join(f'    "{name}",\n' for name in FUNCTIONS)
    before, after = init[: found.start()], init[found.end() :]
    return f"{before}\n\nfrom ._ipg import (\n{imports}){found[0]}{names}{after}"


def with_relative_imports(module: str) -> str:
    """A module that imports POT, as one inside ot/gromov."""
    return module.replace("\nfrom ot.gromov.", "\nfrom .").replace(
        "\nfrom ot.", "\nfrom .."
    )


def with_route(solvers: str) -> str:
    """`ot.solve_gromov` gains `method="ipg"`."""
    if FUNCTIONS[3] in solvers:
        return solvers
    complaint = "ot.solve_gromov is not as in POT 0.9.7"
    start = _find(r"^def solve_gromov\(", solvers, complaint).start()
    head, body = solvers[:start], solvers[start:]
    imports = _find(r"^from \.+gromov import \(\n", head, complaint).end()
    method = _find(r"^    method : .*\n(?:        .*\n)+", body, complaint).end()
    branch = _find(r"^    (?=if reg is None or reg == 0:)", body, complaint).end()
    return (
        f"{head[:imports]}    {FUNCTIONS[3]},\n{head[imports:]}"
        f"{body[:method]}{_METHOD}{body[method:branch]}{_ROUTE}el{body[branch:]}"
    )


def with_guide_paragraph(guide: str) -> str:
    if FUNCTIONS[0] in guide:
        return guide
    end = _find(
        r"^:any:`ot.gromov.entropic_gromov_wasserstein`.\n",
        guide,
        "the user guide does not present the Gromov-Wasserstein solvers",
    ).end()
    return guide[:end] + _PARAGRAPH + guide[end:]


def with_feature_and_reference(readme: str, number: int) -> str:
    if _EXAMPLE not in readme:
        line = _find(
            r"^\* \[Quantized \(Fused\) Gromov-Wasserstein",
            readme,
            "README.md does not list the Gromov-Wasserstein solvers",
        ).start()
        feature = (
            "* [Inexact projected gradient solver for (Fused) Gromov-Wasserstein]"
            f"({_EXAMPLE}) \\[{number}].\n"
        )
        readme = readme[:line] + feature + readme[line:]
    if _PAPER not in readme:
        last = list(_NUMBERED.finditer(readme))[-1].start()
        end = last + _find(r"(?s).*?(?=\n\s*\n|\s*\Z)", readme[last:], "").end()
        reference = (
            f"\n\n\\[{number}] Liang & Yang (2026). [A Provably Convergent and "
            f"Practical Algorithm for Gromov-Wasserstein Optimal Transport]({_PAPER}). "
            "arXiv preprint 2605.04175."
        )
        readme = readme[:end] + reference + readme[end:]
    return readme


def with_release_note(releases: str, next_version: str) -> str:
    """The note goes to the release in development, which is opened if there is none."""
    if FUNCTIONS[0] in releases:
        return releases
    note = (
        "- Add an inexact projected gradient (iPG) solver for (Fused) "
        f"Gromov-Wasserstein: `ot.gromov.{FUNCTIONS[0]}`, `ot.gromov.{FUNCTIONS[2]}` "
        "and their `2` variants\n"
    )
    latest = _find(
        r"^## (.*)\n(?:(?!## ).*\n)*", releases, "RELEASES.md lists no release"
    )
    features = re.search(r"^#### New features.*\n+", latest[0], re.MULTILINE)
    if "dev" not in latest[1]:
        at, note = latest.start(), f"## {next_version}\n\n#### New features\n\n{note}\n"
    elif features:
        at = latest.start() + features.end()
    else:
        at, note = latest.end(), f"#### New features\n\n{note}\n"
    return releases[:at] + note + releases[at:]


def _find(pattern: str, text: str, complaint: str) -> re.Match[str]:
    found = re.search(pattern, text, re.MULTILINE)
    if found is None:
        raise ValueError(complaint)
    return found
