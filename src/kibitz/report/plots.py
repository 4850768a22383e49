"""A result's charts as pictures and pages. Altair loads only once there is something to draw."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from kibitz.report.topics import charts_of
from kibitz.rules.address_space import HOW_TO_LIFT, address_space_cap, cap_in_words
from kibitz.rules.errors import KibitzError
from kibitz.rules.output_files import FileName, check_output, write_whole

if TYPE_CHECKING:
    from kibitz.analysis.result import AnalysisResult
    from kibitz.report.formats.charts.base import Chart

__all__ = ["can_draw_pictures", "charts_of", "check_plot_path", "save_plot", "svg_of"]

_FORMATS = (".png", ".svg", ".html")
_ONE_COLUMN = 3
_PIXELS_PER_POINT = 2
# vl-convert draws with V8, which reserves this much as it starts, and ends the process if it cannot.
_V8_ADDRESS_SPACE = 70 * 10**9
_FOR_THE_REST = 10 * 10**9


def check_plot_path(path: FileName) -> Path:
    """Raises `UsageError` for an ending that is no format of ours, and `KibitzError` if the file cannot be written."""
    file = check_output(path, _FORMATS, "--plot")
    if file.suffix.lower() != ".html" and not can_draw_pictures():
        raise KibitzError(
            f"{file}: a picture cannot be drawn, because {cap_in_words()}\n"
            f"The library that draws PNG and SVG reserves {_V8_ADDRESS_SPACE / 1e9:.0f} GB, though it uses little. "
            f"Write a page instead: {file.with_suffix('.html')}\n{HOW_TO_LIFT}"
        )
    return file


def can_draw_pictures() -> bool:
    return (cap := address_space_cap()) is None or cap >= _V8_ADDRESS_SPACE + _FOR_THE_REST


def save_plot(result: "AnalysisResult", path: FileName) -> None:
    """Draw all of a result's charts in one file, whose ending names the format. No format needs the network."""
    file = check_plot_path(path)
    charts = charts_of(result)
    if not charts:
        raise KibitzError(f"{file}: this result has nothing to draw.")
    import vl_convert

    match file.suffix.lower():
        case ".png":
            content = vl_convert.vegalite_to_png(_sheet(charts), scale=_PIXELS_PER_POINT, allowed_base_urls=[])
        case ".svg":
            content = vl_convert.vegalite_to_svg(_sheet(charts), allowed_base_urls=[]).encode()
        case _:
            from kibitz.report.formats.page.rendering import plot_page

            content = plot_page(str(getattr(result, "game", result.topic)), charts)
    write_whole(file, content)


def svg_of(chart: "Chart") -> str:
    import vl_convert

    return vl_convert.vegalite_to_svg(_sheet([chart]), allowed_base_urls=[])


def _sheet(charts: "list[Chart]") -> dict[str, Any]:
    """One Vega-Lite specification, in which each chart keeps its own scales and legends."""
    import altair

    from kibitz.report.formats.charts.theme import spec_of

    if len(charts) == 1:
        return spec_of(charts[0])
    apart = dict.fromkeys(("color", "fill", "stroke", "shape", "strokeDash", "opacity", "size"), "independent")
    columns = 1 if len(charts) <= _ONE_COLUMN else 2
    return spec_of(altair.concat(*charts, columns=columns, spacing=36).resolve_scale(**apart))  # type: ignore[arg-type]
