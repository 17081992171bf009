"""The figures of Fries et al. (2021), from frames of results."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

from ecumene.outputs.report.figures import COLOURS, GREY, log_scale, panels, plain_number
from ecumene.study.workflows.compare import REFERENCE
from ecumene.workflows.compare.methods.tallies import RATIO

Colours = dict[str, str]  # by map, so that a map looks the same in every figure
DENSITY = "people per km²"


def colours_of(names: list[str]) -> Colours:
    return dict(zip(names, COLOURS, strict=False))


def pairs(bins: pd.DataFrame, names: list[str]) -> Figure:
    bins = bins.assign(x=bins.reference_from.clip(lower=1), y=bins.map_from.clip(lower=1))
    cells = bins.groupby(["map", "x", "y"], as_index=False).cells.sum().sort_values("cells")
    limits = 0.7, 2 * max(cells.x.max(), cells.y.max(), 10)
    norm = LogNorm(1, max(cells.cells.quantile(0.995), 10))
    figure, axes = panels(len(names), height=3)
    for panel, name in zip(axes, names, strict=True):
        rows = cells[cells["map"] == name]
        panel.plot(limits, limits, color=GREY, linewidth=0.8, zorder=0)
        dots = panel.scatter(rows.x, rows.y, 10, rows.cells, marker="s", norm=norm, linewidths=0)
        log_scale(panel)
        panel.set(title=name, xlabel="reference", ylabel="map", xlim=limits, ylim=limits)
    bar = figure.colorbar(
        dots, ax=axes, label="cells", shrink=0.6, extend="max", format=FuncFormatter(plain_number)
    )
    bar.minorticks_off()
    return figure


def correspondence(windows: pd.DataFrame, colours: Colours) -> Figure:
    figure, [panel] = panels()
    _lines(panel, windows, "window_m", "doc", colours)
    log_scale(panel, "x")
    panel.set(xlabel="side of the window, m", ylabel="degree of correspondence")
    return _with_legend(figure, panel)


def profiles(scores: pd.DataFrame, colours: Colours) -> Figure:
    # Above every cell of both, all maps are right about nothing.
    scores = scores[scores.true_positives + scores.false_positives + scores.false_negatives > 0]
    figure, axes = panels(3)
    for panel, score in zip(axes, ("accuracy", "recall", "precision"), strict=True):
        _lines(panel, scores, "threshold", score, colours)
        _density_axis(panel)
        panel.set(title=score.capitalize(), xlabel=f"threshold, {DENSITY}", ylim=(-0.02, 1.02))
    return _with_legend(figure, axes[0])


def distributions(bins: pd.DataFrame, colours: Colours) -> Figure:
    figure, axes = panels(3)
    _lines(axes[0], bins, "density_to", "cumulative_area_pct", colours, "steps-post")
    _lines(axes[1], bins, "density_to", "cumulative_people_pct", colours, "steps-post")
    for name, rows, colour in _each(bins[bins.density_from > 0], "density_from", colours):
        # Four powers of 1.2 are about a doubling, which smooths a small study's ragged bins.
        at = np.floor(np.log(rows.density_from) / np.log(RATIO) / 4 + 1e-6).astype(int)
        shares = 100 * np.bincount(at - at.min(), rows.people) / max(rows.people.sum(), 1e-30)
        middles = RATIO ** (4 * np.arange(at.min(), at.max() + 1) + 2)
        axes[2].plot(middles, shares, color=colour, label=name)
    titles = "Land up to a density, %", "People up to a density, %", "People at a density, %"
    for panel, title in zip(axes, titles, strict=True):
        _density_axis(panel)
        panel.set(title=title, xlabel=DENSITY, xlim=(0.1, 2 * max(bins.density_to.max(), 1)))
        panel.set_ylim(bottom=0)
    return _with_legend(figure, axes[0])


def risk(bins: pd.DataFrame, layer: str, colours: Colours) -> Figure:
    figure, [cumulative, shares] = panels(2)
    _lines(cumulative, bins, "risk_to", "cumulative_pct", colours, "steps-post")
    # A bin with nobody has no row, and must be drawn at 0.
    low, step = bins.risk_from.min(), (bins.risk_to - bins.risk_from).median()
    bins = bins.assign(at=np.rint((bins.risk_from - low) / step).astype(int))
    for _, rows, colour in _each(bins, "at", colours):
        heights = np.bincount(rows["at"], rows.people_pct, bins["at"].max() + 1)
        shares.stairs(heights, low + step * np.arange(len(heights) + 1), color=colour, lw=1.2)
    cumulative.set(title="People up to a risk, %", xlabel=layer, ylim=(0, 102))
    shares.set(title="People at a risk, %", xlabel=layer)
    return _with_legend(figure, cumulative)


def _each(
    frame: pd.DataFrame, by: str, colours: Colours
) -> Iterator[tuple[str, pd.DataFrame, str]]:
    for name, colour in ({REFERENCE: "black"} | colours).items():
        if len(rows := frame[frame["map"] == name]):
            yield name, rows.sort_values(by), colour


def _lines(
    panel: Axes, frame: pd.DataFrame, x: str, y: str, colours: Colours, style: str = "default"
) -> None:
    for name, rows, colour in _each(frame, x, colours):
        panel.plot(rows[x], rows[y].astype(float), color=colour, label=name, drawstyle=style)


def _density_axis(panel: Axes) -> None:
    log_scale(panel, "x")
    panel.xaxis.set_major_locator(LogLocator(100))  # a label at every power of ten would not fit


def _with_legend(figure: Figure, panel: Axes) -> Figure:
    lines = panel.get_lines()
    figure.legend(lines, [str(x.get_label()) for x in lines], loc="outside right center")
    return figure
