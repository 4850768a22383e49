"""What the server refuses."""

import json
from types import SimpleNamespace
from urllib.parse import urljoin

import pytest
from tornado.httpclient import HTTPClientError

from kibitz.workbench import limits, network
from kibitz.workbench.pictures import mark_of
from tests.workbench.client import Socket, fetch

DESIGNERS = ["", "vega.js", "qr.svg?link=x", "games/vault.py/", "games/vault.py/played.json"]
DESIGNERS += [f"games/vault.py/{each}" for each in ("versions/1.zip", "decks/0.csv", "findings/1", "tables/1/")]


@pytest.fixture
def link(host):
    return host.table("playtest", ["", "first", "first"])[0]


def test_the_designers_pages_need_the_token(server, link):
    for token in ("", "wrong", link.split("/")[-2], "%C3%A9"):
        for path in DESIGNERS[: None if token else 1]:
            reply = fetch(f"http://127.0.0.1:{server.port}/{token}/{path}".replace("//", "/", 2).replace(":/", "://"))
            assert (reply.code, b"token" in reply.body) == (403, True), path
    with pytest.raises(HTTPClientError, match="403"):
        Socket(f"http://127.0.0.1:{server.port}/wrong/games/vault.py/")
    assert fetch(server.game("vault.py") + "versions/1.zip").code == 200


@pytest.mark.parametrize("headers", [{"Host": "example.test"}, {"Origin": "http://example.test"}, {"Origin": "null"}])
def test_other_hosts_and_origins_are_refused(server, link, headers):
    for page in (server.game("vault.py"), link):
        assert fetch(page, headers=headers).code == 403
        with pytest.raises(HTTPClientError, match="403"):
            Socket(page, **headers)
        assert fetch(page, headers={"Origin": f"http://127.0.0.1:{server.port}"}).code == 200


def test_a_seat_can_read_no_file(server, link):
    seat = Socket(link)
    seat.question()

    assert fetch(f"{link}pictures/{mark_of('art/gem.svg')}").body.startswith(b"<svg")
    wanted = [f"pictures/{mark_of(name)}" for name in ("art/secret.svg", "vault.py")]
    wanted += [
        "versions/1.zip",
        "played.json",
        "pictures/..%2Fvault.py",
        "/static/..%2Fserver.py",
        "/static/..",
        "../x/",
    ]
    assert {fetch(urljoin(link, path)).code for path in wanted} == {403, 404}
    assert fetch(link.replace("vault.py", "pig")).code == 403
    assert not list(server.folder.glob("data/**/*.kibitz"))


def test_a_seat_can_only_make_its_own_legal_moves(host):
    own, theirs = map(Socket, host.table("playtest", ["", "", "first"]))
    frame = own.question()

    for request in ("undo", "hint", "review", "replay", "set", "table", "run", "cancel", "remove"):
        own.send(request, seat=1, name="rounds", value="3", job=1, table=1)
        assert own.next("refusal")["text"].startswith("A seat can only")
    for pick in (-1, 99, [0], True):
        own.answer(frame, pick)
        assert own.next("refusal")["text"] == "That is not one of your options."
    theirs.send("move", turn=0, pick=0, seat=0)
    own.answer(frame)
    own.answer(frame)

    hiding = theirs.question()
    assert (hiding["turn"], hiding["prompt"]["ask"]) == (0, "hide")
    theirs.answer(hiding)
    # The second seat need not wait for the first one's sealed bid.
    theirs.answer(theirs.question())
    own.answer(own.until(lambda message: message.get("waiting") == [0] and message["turn"] == 1))
    marking = own.question()
    for pick in ([0, 1, 2], [0, 0], 0):
        own.answer(marking, pick)
        assert own.next("refusal")["text"] == "That is not one of your options."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps({"type": "comment", "text": "x" * 2001}), "up to 2,000 characters"),
        (json.dumps({"type": "name", "text": "x" * 41}), "up to 40 characters"),
        (json.dumps({"type": "name", "text": 5}), "must be text"),
        ("x" * 16_001, "up to 16,000 bytes"),
        ("[" * 9000, "a JSON object"),
        ("5", "a JSON object"),
    ],
    ids=range(6),
)
def test_a_bad_message_gets_a_clear_refusal(link, text, words):
    seat = Socket(link)
    seat.send_text(text)
    assert words in seat.next("refusal")["text"]
    seat.close()


def test_too_many_messages_or_pages_are_turned_away(link):
    first, *others = [Socket(link) for _ in range(limits.MOST_CONNECTIONS + 1)]
    assert "8 pages at once" in first.next("closed")["text"]

    for _ in range(limits.MOST_MESSAGES + 1):
        others[-1].send("move", turn=-1, pick=0)
    assert "600 messages in 10 seconds" in others[-1].next("closed")["text"]


def test_it_listens_on_loopback_unless_it_is_shared(monkeypatch):
    asked = []
    monkeypatch.setattr(network, "bind_sockets", lambda port, address, family: asked.append(address))
    for is_shared in (False, True):
        network.listen(None, is_shared=is_shared)
    assert asked == ["127.0.0.1", "0.0.0.0"]


def test_links_name_the_likeliest_network(monkeypatch):
    cards = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "eth1": "169.254.3.3", "wlan0": "192.168.1.7"}
    adapters = [SimpleNamespace(nice_name=name, ips=[SimpleNamespace(ip=ip)]) for name, ip in cards.items()]
    monkeypatch.setattr(network.ifaddr, "get_adapters", lambda: adapters)

    assert network.own_addresses() == ["192.168.1.7", "172.17.0.1", "169.254.3.3"]
    assert [network.is_our_name("192.168.1.7", is_shared=each) for each in (False, True)] == [False, True]
    assert not network.is_our_name("192.168.1.8", is_shared=True)


def test_a_port_in_use_or_a_missing_game_is_told(server, run):
    assert "another program is using it" in run(f"open --no-browser --port {server.port}").stderr
    assert "there is no game named 'nosuch'" in run("open nosuch --no-browser").stderr
