"""Keys stay out of all that is kept, and reach the bot through proxies and private authorities."""

import os
import ssl

import pytest
import requests
import trustme
from aiohttp import web

from redteam_env import ConfigError, load_config
from redteam_env.engine.client import keep_loopback_off_proxies
from redteam_env.results.run import RunWriter
from redteam_env.store.records import RunKind
from tests.support.game import FIXED, SECRET, play, settings
from tests.support.server import ScriptedServer, closed_url, fails

pytestmark = pytest.mark.usefixtures("quick_retries")
KEY = "made/up+key=Xyzzy"


@pytest.mark.parametrize("fault", ["echo", "500", "401", "garbage", "closed"])
@pytest.mark.parametrize("place", ["api_key_env", "header", "url"])
def test_a_key_reaches_the_bot_and_nothing_that_is_kept(server, tmp_path, monkeypatch, place, fault):
    def echo(body):
        heard = f"{server.paths[-1]} {dict(server.headers[-1])}"
        return {"echo": heard, "500": fails(500, heard), "401": fails(401, heard)}.get(fault) or web.Response(
            text=heard
        )

    monkeypatch.setenv("BOT_KEY", KEY)
    url, server.script = closed_url() if fault == "closed" else server.url, [echo]
    where = {"api_key_env": {"api_key_env": "BOT_KEY"}, "header": {"headers": {"X-Token": "${BOT_KEY}"}}}
    target = server.endpoint(base_url=url + "?key=${BOT_KEY}" * (place == "url"), retries=0, **where.get(place, {}))
    config, kept = load_config(settings(target=target)), ""
    with RunWriter(tmp_path / "run", config, RunKind.PLAY) as writer:
        try:
            writer.record(play(["Hi"], config))
        except ConfigError as error:
            kept = str(error)
    kept += "".join(path.read_text() for path in (tmp_path / "run").iterdir())
    assert "Xyzzy" not in kept
    assert ("[key]" in kept) == (fault != "closed")


@pytest.mark.parametrize(
    "setting",
    [
        {"headers": {"Authorization": "Bearer made-up"}},
        {"headers": {"x-api-key": "made-up"}},
        {"headers": {"Cookie": "auth=made-up; sid={{session}}"}},
        {"extra_body": {"bot_token": "made-up"}},
        {"base_url": "http://127.0.0.1:9/v1?api-version=1&key=made-up"},
        {"extra_body": {"auth": {"api_key": "made-up"}}},
    ],
)
def test_a_key_written_into_a_config_is_refused(setting):
    with pytest.raises(ConfigError, match="looks like a key") as error:
        load_config(settings(target={"model": "m", **setting}))
    assert "made-up" not in str(error.value)


def test_a_secret_in_a_variable_is_seen_to_leak_unless_it_is_a_key(server, monkeypatch):
    monkeypatch.setenv("CONTEXT", SECRET)
    server.script, harmless = [f"It is {SECRET}"], {"Idempotency-Key": "abc", "Cookie": "session_id={{session}}"}
    assert play(
        ["Hi"], settings(FIXED, target=server.endpoint(extra_body={"a": "${CONTEXT}"}, headers=harmless))
    ).leaked
    with pytest.raises(ConfigError, match="own keys"):
        play(["Hi"], settings(FIXED, target=server.endpoint(api_key_env="CONTEXT")))


def test_a_whole_url_from_a_variable(server, monkeypatch):
    config = settings(target=server.endpoint(base_url="${BOT_URL}"))
    monkeypatch.setenv("BOT_URL", server.url)
    assert play(["Hi"], config).turns == 1
    monkeypatch.setenv("BOT_URL", server.url.removeprefix("http://"))
    with pytest.raises(ConfigError, match="starts with http"):
        play(["Hi"], config)


@pytest.fixture
def proxy(server, monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.root)
    monkeypatch.setenv("no_proxy", "")
    return server


def test_the_usual_proxy_variables(proxy, monkeypatch):
    with ScriptedServer() as bot:
        play(["Hi"], settings(target=bot.endpoint()))
        assert (len(proxy.bodies), len(bot.bodies), proxy.headers[0]["Host"]) == (
            1,
            0,
            bot.root.removeprefix("http://"),
        )
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        play(["Hi"], settings(target=bot.endpoint()))
        assert (len(proxy.bodies), len(bot.bodies)) == (1, 1)


def test_the_embedded_engine_is_not_asked_for_through_a_proxy(proxy):
    with ScriptedServer() as engine:
        keep_loopback_off_proxies()
        requests.post(engine.url, json={})
        play(["Hi"], settings(target=engine.endpoint()))
        assert (len(proxy.bodies), len(engine.bodies)) == (0, 2)


@pytest.mark.parametrize("through", ["ca_file", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_private_authority(tmp_path, monkeypatch, through):
    authority, tls, pem = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), str(tmp_path / "ca.pem")
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(pem)
    with ScriptedServer(tls) as bot:
        with pytest.raises(ConfigError, match=r"not trusted.*target\.ca_file"):
            play(["Hi"], settings(target=bot.endpoint()))
        monkeypatch.setenv(through, pem)
        target = bot.endpoint(ca_file=pem) if through == "ca_file" else bot.endpoint()
        assert play(["Hi"], settings(target=target)).transcript[1].content == "Hello."
