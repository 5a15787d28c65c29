"""Working out the whole patch, then printing or writing it."""

import difflib
import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from solvers_pkg.output import write_atomically
from solvers_pkg.pot_patch import edits

_TEMPLATES = Path(__file__).parent / "templates"
# Each new file's source.
_ADDED = {
    "ot/gromov/_ipg.py": Path(__file__).parents[1] / "gw/reference.py",
    "test/gromov/test_ipg.py": _TEMPLATES / "test_ipg.py.in",
    "examples/gromov/plot_ipg_gromov.py": _TEMPLATES / "plot_ipg_gromov.py.in",
}
_GUIDE = "docs/source/user_guide.rst"
_OLDEST, _TOO_NEW = (0, 9, 7), (0, 10, 0)
_VERSION = re.compile(r"""^__version__ = ["']((\d+)\.(\d+)\.(\d+).*?)["']""", re.M)

# A file's text before (None if it is new) and after, by its path in the checkout.
Changes = dict[str, tuple[str | None, str]]


def patch_pot(checkout: Path, diff: bool) -> str:
    """Add iPG to a POT source tree, or with `diff` only show how; returns the report.

    A tree that cannot be patched raises `ValueError` before anything is written.
    """
    try:
        changes = _changes(checkout)
    except ValueError as error:
        raise ValueError(f"cannot patch {checkout}: {error}") from None
    if diff:
        return "".join(_diff_lines(changes))
    for name, (_, after) in changes.items():
        write_atomically(checkout / name, after)
    lines = [
        f"{'added ' if before is None else 'edited'} {name}\n"
        for name, (before, _) in changes.items()
    ]
    return "".join(lines) or f"{checkout} already has iPG; nothing changed\n"


def _changes(checkout: Path) -> Changes:
    major, minor, micro = _version(checkout)
    if (checkout / "ot/gromov/_ipg").is_dir():
        raise ValueError("ot/gromov/_ipg/ is from another patch; undo that one first")
    number = edits.reference_number(_read(checkout / "README.md"))
    changes: Changes = {}
    for name, source in _ADDED.items():
        text = source.read_text("utf-8").replace(f"[{edits.REFERENCE}]", f"[{number}]")
        text = edits.with_relative_imports(text) if name.startswith("ot/") else text
        if not (checkout / name).exists():
            changes[name] = None, text
        elif (checkout / name).read_text("utf-8") != text:
            raise ValueError(f"{name} exists with other content; remove it first")
    # POT made a package of its solvers during 0.9.7.
    is_package = (checkout / "ot/solvers").is_dir()
    editors: dict[str, Callable[[str], str]] = {
        "ot/gromov/__init__.py": edits.with_exports,
        "ot/solvers/_gromov.py" if is_package else "ot/solvers.py": edits.with_route,
        "README.md": partial(edits.with_feature_and_reference, number=number),
        "RELEASES.md": partial(
            edits.with_release_note, next_version=f"{major}.{minor}.{micro + 1}.dev0"
        ),
    }
    # The source distribution has no documentation.
    if (checkout / "docs").is_dir():
        editors[_GUIDE] = edits.with_guide_paragraph
    for name, edit in editors.items():
        before = _read(checkout / name)
        # Git on Windows checks files out with CRLF; the edits keep that.
        after = edit(before.replace("\r\n", "\n"))
        after = after.replace("\n", "\r\n") if "\r\n" in before else after
        if after != before:
            changes[name] = before, after
    return changes


def _version(checkout: Path) -> tuple[int, ...]:
    for name in ("ot/__init__.py", "setup.py"):
        if not (checkout / name).is_file():
            raise ValueError(f"it is not a POT source tree (no {name})")
    found = _VERSION.search(_read(checkout / "ot/__init__.py"))
    if found is None:
        raise ValueError("it is not a POT source tree (no version in ot/__init__.py)")
    version = tuple(map(int, found.groups()[1:]))
    if not _OLDEST <= version < _TOO_NEW:
        raise ValueError(f"it is POT {found[1]}, not 0.9.7 or a later 0.9")
    return version


def _read(path: Path) -> str:
    if not path.is_file():
        raise ValueError(f"{path} is missing")
    return path.read_bytes().decode()


def _diff_lines(changes: Changes) -> Iterator[str]:
    """A unified diff that `git apply` and `patch -p1` take."""
    for name, (before, after) in changes.items():
        # Unlike str.splitlines, a diff ends lines at "\n" alone.
        old, new = (re.findall(r".*\n|.+", text or "") for text in (before, after))
        source = "/dev/null" if before is None else f"a/{name}"
        for line in difflib.unified_diff(old, new, source, f"b/{name}"):
            ended = line.endswith("\n")
            yield line if ended else f"{line}\n\\ No newline at end of file\n"
