"""Print tables of measured speed, as Markdown. The real data sets must be at hand."""

import argparse

from tabulate import tabulate

from ci.speed import ablation, alignment, all_pairs, gw, surface, vi

TABLES = {
    "graphs": gw.graphs,
    "networks": alignment.named,
    "more-networks": alignment.further,
    "collections": all_pairs.collections,
    "copies": all_pairs.copies,
    "shapes": gw.shapes,
    "small-gw": gw.small,
    "large-gw": gw.large,
    "wrapper": gw.wrapper,
    "reference": gw.patched_pot,
    "busy": gw.busy,
    "ablation": ablation.table,
    "svm": vi.svm,
    "ridge-svm": vi.ridge_svm,
    "path": vi.path,
    "busy-vi": vi.busy,
    "cycle": vi.cycle,
    "large-svm": vi.large,
    "traffic": vi.traffic,
    "operators": vi.operators_table,
    "start": surface.start,
    "growth": surface.growth,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ci.speed", description=__doc__)
    parser.add_argument(
        "tables", nargs="+", choices=["cpu", *TABLES], help="cpu: all of them"
    )
    names = parser.parse_args().tables
    for name in TABLES if "cpu" in names else names:
        table = tabulate(list(TABLES[name]()), "keys", "github", floatfmt=".3g")
        print(f"{name}\n\n{table}\n", flush=True)


main()
