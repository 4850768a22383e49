"""The pages in Chromium, with no network."""

from contextlib import contextmanager

import pytest

import kibitz
from kibitz.report.plots import save_plot
from tests.analysis.report.toys import NAMES

DESKTOP, PHONE = 1280, 360

DRAWINGS = """() => [...document.querySelectorAll("figure")].map(figure => ({
    title: figure.querySelector("b").textContent,
    marks: figure.querySelectorAll("svg .role-mark > *").length,
    axes: [...figure.querySelectorAll("svg .role-axis-title")].filter(title => title.textContent).length,
    width: figure.querySelector("svg").getBoundingClientRect().width,
    room: figure.querySelector(".chart").clientWidth,
    drawnAt: Number(figure.querySelector("svg").getAttribute("width")),
    hasTooltips: [...figure.querySelectorAll("svg .role-mark > *")].some(mark => mark.__data__?.tooltip),
}))"""


@contextmanager
def opened(browser, path, width):
    """Fails for a console error, a dialog, or a request for anything but the file itself."""
    program, sync_playwright = browser
    trouble = []
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        page = chromium.new_context(offline=True, viewport={"width": width, "height": 900}).new_page()
        page.set_default_timeout(120_000)
        page.on("console", lambda message: message.type in ("error", "warning") and trouble.append(message.text))
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url != path.as_uri() and trouble.append(request.url))
        page.goto(path.as_uri())
        page.wait_for_function("() => !document.querySelector('figure:not(.drawn, .failed)')")
        assert not trouble
        yield page
    assert not trouble


def check_layout(page, width):
    drawings = page.evaluate(DRAWINGS)
    for drawing in drawings:
        assert drawing["marks"] > 0 and drawing["axes"] == 2 and drawing["hasTooltips"], drawing
        assert 0.9 * drawing["room"] <= drawing["width"] <= drawing["room"] + 1, drawing
        assert drawing["width"] > 0.9 * drawing["drawnAt"], drawing
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    return [drawing["title"] for drawing in drawings]


@pytest.fixture(scope="module")
def pairs_page(browser, tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "pairs.html"
    kibitz.report("pairs", out=path, games=100, search_games=4, seed=5, engine="python")
    return path


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_every_chart_is_drawn_and_fits(browser, pairs_page, width):
    with opened(browser, pairs_page, width) as page:
        assert check_layout(page, width) == [
            "Does the seat matter?",
            "Final scores",
            "Seats by number of players, in random play",
            "Seats by number of players, in skilled play",
            "How well does each player do?",
            "How sure is that?",
            "The length of a game",
            "Decisions by number of players",
            "Tally: rounds",
            "Do the options narrow?",
            "The lead in one game",
            "The lead in many games",
            "When is the game decided?",
            "The measures",
        ]
        assert page.locator("main h2").first.inner_text() == "Findings"
        assert "seed 5" in page.inner_text("footer") and kibitz.__version__ in page.inner_text("footer")
        assert page.inner_text("code").startswith("kibitz report pairs --games 100")

        page.locator("figure .mark-symbol.role-mark path").first.hover()
        tooltip = page.locator("#vg-tooltip-element.visible").inner_text()
        assert "seat 0" in tooltip and "95% interval" in tooltip


def test_names_stay_text_in_a_page_of_several_settings(browser, odd_rules, tmp_path):
    agent, path = "longest:mood=</script>", tmp_path / "odd.html"
    options = {"games": 60, "search_games": 4, "seed": 1, "engine": "python"}
    kibitz.report(odd_rules, out=path, agent=agent, vary={"motto": NAMES[1:3]}, **options)

    with opened(browser, path, PHONE) as page:
        assert "The measures side by side" in check_layout(page, PHONE)
        assert page.inner_text("h1") == odd_rules.stem
        words, drawn = page.inner_text("body"), " ".join(page.locator("svg text").all_text_contents())
        assert all(name in words for name in [*NAMES[:-1], r"\x1b[2J", "<script>alert(2)</script> & more"])
        assert "motto==1+1" in drawn and "<script> in a game" in drawn
        assert page.locator("img").count() == 0


def test_names_stay_text_in_a_plot(browser, odd_rules, tmp_path):
    path = tmp_path / "plot.html"
    save_plot(kibitz.simulate(odd_rules, games=200, seed=1, engine="python", by="picked"), path)

    with opened(browser, path, DESKTOP) as page:
        check_layout(page, DESKTOP)
        page.locator("figure").nth(1).locator(".mark-symbol.role-mark path").nth(2).hover()
        tooltip = page.locator("#vg-tooltip-element.visible").inner_text()
        assert any(name in tooltip for name in NAMES[:2] + NAMES[5:6])
        assert page.locator("img").count() == 0


def test_a_page_that_is_printed_at_once_has_its_charts(browser, pairs_page):
    program, sync_playwright = browser
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        page = chromium.new_page()
        # The page is held where it has drawn nothing by itself.
        page.add_init_script("MessagePort.prototype.postMessage = () => {}")
        page.goto(pairs_page.as_uri())
        page.evaluate("addEventListener('afterprint', () => window.drawn = document.querySelectorAll('.drawn').length)")
        page.pdf()
        assert page.evaluate("window.drawn") == page.locator("figure").count()


def test_on_a_phone_a_tap_shows_a_tooltip_and_no_label_is_clipped(browser, tmp_path):
    program, sync_playwright = browser
    save_plot(kibitz.draw(deck=60, cards=30, want="4>=1"), path := tmp_path / "draw.html")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as chromium:
        page = chromium.new_page(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
        page.goto(path.as_uri())
        page.locator(".drawn .mark-rect.role-mark path").first.tap(position={"x": 5, "y": 5})
        page.wait_for_selector("#vg-tooltip-element.visible", timeout=10_000)
        chart, labels = page.locator(".chart svg").bounding_box(), page.locator(".role-mark text").all()
        ends = [box["x"] + box["width"] for box in (each.bounding_box() for each in labels)]
        assert len(ends) == 2 and max(ends) <= chart["x"] + chart["width"]
