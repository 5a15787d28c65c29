"""`vigw init`: copying the benchmark folders out of the installed package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_FOLDERS = ("benchmark_gw", "benchmark_vi")
_GENERATED = {"outputs", "__cache__", "__pycache__"}


def benchmarks_root() -> Path:
    """The folder that holds the benchmarks as they are shipped."""
    # A wheel carries the folders inside the package; a checkout has them beside it.
    packaged = _PACKAGE / "benchmarks"
    return packaged if packaged.is_dir() else _PACKAGE.parent


def copy_benchmarks(destination: Path) -> str:
    """Add the files that `destination` lacks, touch no other, and say what was done."""
    root = benchmarks_root()
    copied, kept = 0, []
    for folder in _FOLDERS:
        if not (root / folder).is_dir():
            raise ValueError(f"{root / folder} is missing: reinstall vigw-bench")
        for source in sorted((root / folder).rglob("*")):
            relative = source.relative_to(root)
            generated = any(p in _GENERATED or p[0] == "." for p in relative.parts)
            if generated or source.is_dir():
                continue
            copy = destination / relative
            copy.parent.mkdir(parents=True, exist_ok=True)
            # Contents only: the copy of a read-only install must be writable.
            content = source.read_bytes()
            try:
                with copy.open("xb") as file:
                    file.write(content)
                copied += 1
            except FileExistsError:
                if copy.read_bytes() != content:
                    kept.append(f"Kept your version of {copy}")
    return "\n".join(
        [
            *kept,
            f"Copied {copied} files to {destination}. From there, run:",
            "  benchopt run benchmark_gw --config benchmark_gw/presets/quick.yml "
            "--no-plot --output quick",
            "  vigw report benchmark_gw/outputs/quick.parquet",
        ]
    )
