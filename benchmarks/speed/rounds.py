"""Let the contenders take turns, and print the medians of their figures."""

import statistics
from collections.abc import Awaitable, Callable, Mapping

Figures = dict[str, float]
Contenders = Mapping[str, Callable[[], Awaitable[Figures]]]


async def compare(title: str, contenders: Contenders, rounds: int) -> dict[str, Figures]:
    """The range of the first figure is printed too."""
    print(f"\n{title}", flush=True)
    results: dict[str, list[Figures]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            results[name].append(await measure())
    medians = {
        name: {column: statistics.median(run[column] for run in runs) for column in runs[0]}
        for name, runs in results.items()
    }
    columns = list(dict.fromkeys(column for figures in medians.values() for column in figures))
    _print_row("", [*columns, f"range of {columns[0]}"], columns)
    for name, figures in medians.items():
        first = [run[columns[0]] for run in results[name]]
        cells = [_shown(figures[column]) if column in figures else "" for column in columns]
        _print_row(name, [*cells, f"{_shown(min(first))} to {_shown(max(first))}"], columns)
    return medians


def _shown(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 20 or figure == int(figure) else f"{figure:.1f}"


def _print_row(name: str, cells: list[str], columns: list[str]) -> None:
    figures = "".join(cell.rjust(len(column) + 3) for cell, column in zip(cells, columns, strict=False))
    print(f"  {name:36}{figures}   {cells[-1]}", flush=True)
