"""The pages in Chromium."""

import csv
import re
from itertools import count

import pytest

import kibitz
from tests.workbench.client import Host, Server, Socket
from tests.workbench.conftest import DESKTOP, PHONE

ODD_NAME = "<img src=x onerror=alert(1)>"
SETTLED = "#prompt:is([data-state=choosing], [data-state=over])"


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tab_to(page, selector):
    for _ in range(80):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"Tab never reaches {selector}")


def figures_of(page, version, against):
    page.wait_for_selector(f'.run[data-version="{version}"][data-against="{against}"][data-done=true]')
    rows = page.locator(".run tbody tr").all()
    return {row.locator("th").text_content(): row.locator("td b").all_text_contents() for row in rows}


def test_the_designers_loop_by_keyboard(folder, pages):
    deck, rules = (folder / "cards.csv").read_bytes(), (folder / "vault.py").read_text()
    with Server(folder, "--quick") as server:
        page = pages()
        page.goto(server.address)
        assert page.locator(".shelf").last.get_by_text("river_barons").count() == 1
        tab_to(page, "a[href*='vault.py']")
        page.keyboard.press("Enter")
        figures_of(page, 1, 0)
        page.wait_for_selector(".finding .headline")
        page.wait_for_selector("figure.drawn svg")

        # Each of the two cards that a seat buys is a Gem a third of the time, so 3 points more add about 2.
        tab_to(page, "[aria-label='Gem Points']")
        page.keyboard.type("7\n")
        assert float(figures_of(page, 2, 1)["Seat 0 scores"][2]) == pytest.approx(2, abs=0.15)
        assert page.locator("#measured .changes").inner_text() == "Gem.points 4 → 7"
        assert page.evaluate("document.activeElement.ariaLabel") == "Gem Points"
        assert page.locator(".changed").count() <= 3 or "No other" not in page.inner_text(".verdicts")
        with page.expect_download() as download:
            page.get_by_role("link", name="Export").press("Enter")
        with open(download.value.path(), encoding="utf-8") as file:
            assert list(csv.reader(file))[2] == ["Gem", "3", "7", "art/gem.svg", "3"]
        assert (folder / "cards.csv").read_bytes() == deck

        page.get_by_label("head_start", exact=True).press("ArrowUp")
        assert float(figures_of(page, 3, 2)["Seat 0 scores"][2]) == 1

        (folder / "vault.py").write_text(rules.replace("self.deck.shuffle()", "self.dekc.shuffle()"))
        page.wait_for_selector(".fault")
        assert re.search(r"vault.py:21: AttributeError.*\n +self.dekc.shuffle", page.inner_text(".fault pre"))
        assert float(figures_of(page, 3, 2)["Seat 0 scores"][2]) == 1

        (folder / "vault.py").write_text(rules)
        page.wait_for_selector(".fault", state="detached")
        (folder / "cards.csv").write_bytes(deck.replace(b"Gem,3,4", b"Gem,3,7").replace(b"Coin,1,1", b"Coin,1,4"))
        assert float(figures_of(page, 4, 3)["Seat 1 scores"][2]) == pytest.approx(2, abs=0.15)
        assert page.locator(".deck .trial").count() == 0

        page.set_viewport_size({"width": PHONE, "height": 700})
        page.get_by_role("link", name="Versions").press("Enter")
        page.get_by_label("Compare the current version with version 1").press("Enter")
        assert float(figures_of(page, 4, 1)["Seat 0 scores"][2]) == pytest.approx(5, abs=0.15)
        assert page.locator(".deck").get_by_text(ODD_NAME).count() == 1
        for tab in ("Figures", "Versions", "Play", "Playtests"):
            page.get_by_role("link", name=tab, exact=True).press("Enter")
            page.wait_for_selector(f"[data-tab={tab.lower()}]")
            page.wait_for_function("() => document.documentElement.scrollWidth <= innerWidth")


def click_through(page):
    """Marks one direction, and buys a Gem while there is one."""
    if page.locator(".confirm").count():
        page.get_by_role("button", name="east").click()
        page.click(".confirm")
    elif page.locator("#felt button[aria-label^=Gem]").count():
        page.locator("#felt button[aria-label^=Gem]").first.click()
    else:
        page.locator("[data-option]").first.click()


def type_through(page):
    if page.locator(".confirm").count():
        for key in ("Enter", "ArrowLeft"):
            page.keyboard.press(key)
    page.keyboard.press("Enter")


def play_to_the_end(players):
    for _ in range(400):
        states = [page.get_attribute("#prompt", "data-state") for page, _ in players]
        if set(states) == {"over"}:
            return
        for (page, move), state in zip(players, states, strict=True):
            if state == "choosing":
                assert fits(page)
                move(page)
        if "choosing" not in states:
            players[0][0].wait_for_timeout(100)
    pytest.fail("the game has not ended")


@pytest.mark.parametrize("widths", [(DESKTOP, PHONE), (PHONE, DESKTOP)], ids=["phone by keyboard", "phone by taps"])
def test_a_playtest_between_two_browsers_and_an_agent(server, host, pages, widths):
    designer, clicker, typist = pages(), *map(pages, widths)
    designer.goto(server.game("vault.py") + "#playtests")
    designer.locator("#new-playtest select").nth(2).select_option("first")
    host.wait(lambda state: "tables" in state)
    number = max((each["number"] for each in host.state["tables"]), default=0) + 1
    designer.get_by_text("Make the links").click()
    table = designer.locator(".played", has_text=f"Table {number} ")
    table.locator(".seat-link").first.wait_for()
    for page, link in zip((clicker, typist), table.locator(".seat-link > a").all_text_contents(), strict=True):
        page.goto(link)
    tab_to(typist, "[aria-label='Your name']")
    typist.keyboard.type("<b>Ann</b>\n")
    clicker.wait_for_selector(SETTLED)
    clicker.wait_for_selector("section.seat[aria-label='<b>Ann</b>']")
    assert clicker.locator(".market-block .name").all_text_contents() == ["Coin", "Gem", ODD_NAME]
    clicker.wait_for_function("() => document.querySelector('.market-block img').naturalWidth > 0")

    click_through(clicker)
    typist.wait_for_selector(SETTLED)
    seen = typist.inner_html("#felt")
    typist.reload()
    typist.wait_for_selector(SETTLED)
    assert typist.inner_html("#felt") == seen
    play_to_the_end([(clicker, click_through), (typist, type_through)])
    tab_to(typist, "textarea")
    typist.keyboard.type("<script>alert(1)</script> Too short.")
    for key in ("Tab", "Enter"):
        typist.keyboard.press(key)

    assert clicker.locator(".scores b").all_text_contents() == ["8", "2", "5"]
    assert clicker.inner_text("#prompt h2") == "You win!"
    assert table.locator(".comments li").inner_text() == "<b>Ann</b> <script>alert(1)</script> Too short."
    assert "Seat 0 won, 8 : 2 : 5" in table.inner_text()
    assert designer.locator("#people tr", has_text="Seat 0 scores").locator("b").first.inner_text().startswith("8")
    assert designer.locator("#people tr", has_text="Minutes for a game").count() == 1
    table.get_by_text("Replay").click()
    designer.wait_for_selector("#prompt[data-state=replay]")
    designer.keyboard.press("ArrowRight")
    assert re.search(r"Move 2 of \d+\. <b>Ann</b> chose hide: .*, after \d", designer.inner_text(".replay"))


def test_practice_with_undo_a_hint_and_a_review(server, host, pages):
    page = pages()
    page.goto(server.game("vault.py") + "#play")
    page.locator("#new-practice input").fill("1")
    page.get_by_text("Start the game").press("Enter")
    while "buy" not in page.wait_for_selector(SETTLED).inner_text():
        type_through(page)
    before = page.inner_html("#felt")
    page.keyboard.press("Enter")
    page.wait_for_selector(f"body:has({SETTLED}) .own .new [aria-label^=Coin]")
    page.keyboard.press("u")
    page.wait_for_selector(f"body:has({SETTLED}):not(:has(.own .new [aria-label^=Coin]))")
    assert page.inner_html("#felt") == before

    page.keyboard.press("h")
    assert page.wait_for_selector(".hinted").get_attribute("aria-label").startswith("Gem")
    page.keyboard.press("ArrowLeft")
    play_to_the_end([(page, type_through)])

    page.wait_for_selector("#review figure.drawn svg")
    assert re.search(r"Coin, and not Gem, cost \d", page.inner_text(".mistakes"))
    page.locator(".mistakes button").first.press("Enter")
    assert "You chose buy: Coin" in page.wait_for_selector(".replay").inner_text()

    finished = page.url
    page.get_by_text("Leave the replay").click()
    page.get_by_text("Play again").click()
    page.wait_for_selector("#prompt[data-state=choosing]")
    assert page.url != finished


def test_a_comment_that_is_sent_into_a_dead_connection_is_sent_again(host, pages):
    def relay(socket):
        server = socket.connect_to_server()
        if not dropped:
            socket.on_message(lambda text: (dropped.append(text), server.close(), socket.close()))

    page, dropped = pages(), []
    page.route_web_socket("**/socket", relay)
    page.goto(*host.table("playtest", ["", "first", "first"]))
    page.fill("textarea", "Too long.")
    page.get_by_role("button", name="Send").click()
    page.wait_for_selector("#remarks li")
    assert (page.locator("#remarks li").all_text_contents(), page.input_value("textarea")) == (["Too long."], "")
    assert "Too long." in dropped[0]


def twin_seeds(rules):
    """Seat 0 has the same cards and roll in both. Seat 1 has a pair in one, and so no choice of what to hide."""
    position, found = kibitz.start(rules, engine="python"), {}
    for seed in count():
        game = position.new_game(seed)
        own, theirs = tuple(game.history(0)), set(game.view(1).hands[1])
        found[own, len(theirs)] = seed
        if (own, 1) in found and (own, 2) in found:
            return found[own, 1], found[own, 2]


def test_a_seat_is_sent_the_same_bytes_whatever_the_others_secrets(server, host, pages):
    def record(seed, secret_picks):
        own, theirs = host.table("playtest", ["", "", "first"], seed)
        page, replies, frames = pages(), [], []
        page.on("response", lambda reply: replies.append(reply))
        page.on("websocket", lambda socket: socket.on("framereceived", lambda text: frames.append(text)))
        page.goto(own)
        page.wait_for_selector(SETTLED)
        other, their_frames = Socket(theirs), []
        for pick in [*secret_picks, None, None]:
            page.wait_for_selector(SETTLED)
            click_through(page)
            their_frames.append(other.until(lambda frame: "prompt" in frame and frame["waiting"] == [1]))
            other.answer(their_frames[-1], pick)
        page.wait_for_selector("#prompt[data-state=over]")
        page.wait_for_load_state("networkidle")
        sent = {(each.url.replace(own, ""), each.status, each.body(), *_headers(each)) for each in replies}
        return sent, frames, their_frames

    seeds = twin_seeds(server.folder / "vault.py")
    one, other = record(seeds[0], [0, 0, []]), record(seeds[1], [1, 2, [0, 1]])

    assert one[:2] == other[:2]
    assert len(one[0]) > 8 and len(one[1]) > 12 and '"ending"' in one[1][-1]
    assert all(mine != theirs for mine, theirs in zip(one[2], other[2], strict=True))


def _headers(reply):
    return sorted(pair for pair in reply.all_headers().items() if pair[0] != "date")


def test_killing_the_server_loses_no_move_and_no_run(folder, pages):
    page = pages(PHONE)
    with Server(folder, "vault.py", "--quick") as server:
        designer = Host(server.address)
        designer.cancels = ()
        figures = designer.figures(1)
        page.goto(designer.table("playtest", ["", "random", "random"])[0])
        for _ in range(4):
            page.wait_for_selector(SETTLED)
            click_through(page)
        page.wait_for_selector(SETTLED)
        seen = page.inner_html("#felt")
        designer.send("seed", value="5")
        designer.wait(lambda state: any("version 2" in job["title"] for job in state["jobs"]))
        server.process.kill()
    page.wait_for_selector("#toast")
    assert page.inner_html("#felt") == seen
    # This move is made while there is nobody to hear it.
    click_through(page)

    with Server(folder, "vault.py", "--quick", port=server.port) as server:
        page.wait_for_selector("#prompt[data-state=over]")
        designer = Host(server.address)
        designer.cancels = ("Findings",)
        designer.figures(2)
        designer.send("compare", version=1, against=0)
        assert designer.figures(1) == figures
        [table] = designer.state["tables"]
        assert table["ending"]["scores"] == page.locator(".scores b").all_text_contents()
        replay = Socket(f"{server.address}tables/1/")
        replay.send("replay", seat=0)
        moves = [move["words"] for move in replay.next("replay")["moves"] if move["seat"] == 0]
        assert [words.partition(":")[0] for words in moves] == ["hide", "bid", "mark", "buy", "buy"]
