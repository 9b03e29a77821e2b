"""No token is written to the config or shown, and each still reaches the bot."""

import base64
import random
import string
import subprocess
from pathlib import Path

import pytest
from aiohttp import web

from redteam_env.cli.curl.tokens import looks_random
from tests.cli.curl.bots import ASKED, CHAT, TOKEN, Bot, init, reply_to, saved_variables, works
from tests.support.commands import redteam
from tests.support.server import says

JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbGljZSJ9.dBjftJeZ4CVP-mB92K27uhbUJU1p1r_wW1gFWFOEjXk"


def test_tokens_in_every_place(bot):
    rng = random.Random(0)
    a, b, c, d, e, f, g = (base64.b64encode(rng.randbytes(20)).decode() for _ in range(7))
    in_path, in_query = rng.randbytes(16).hex(), rng.randbytes(16).hex()
    headers = {"Authorization": f"Api-Key {a}", "X-CSRF": "plainword", "X-Shop": b, "Cookie": f"sid={c}; it's=$(x)"}
    body = {"message": ASKED, "login": {"password": "hunter two", "blob": d}, "ctx": [JWT], "note": f"use {e}", "k": f}
    bot.handle = lambda request: {"answer": f"{reply_to(request.body['message'])} {c} hunter two {g}"}
    options = [word for name, value in headers.items() for word in ("-H", f"{name}: {value}")]
    result = works(bot.curl(body, f"/hooks/{in_path}/ask?key=shortkey&t={in_query}", *options))
    for token in (a, b, c, d, e, f, g, in_path, in_query, JWT, "plainword", "hunter two", "shortkey"):
        assert token.rstrip("=")[1:] not in result.text + result.out + result.err
    last = bot.seen[-1]
    assert ({name: last.headers[name] for name in headers}, last.body | {"message": ASKED}) == (headers, body)
    assert (last.path, dict(last.query)) == (f"/hooks/{in_path}/ask", {"key": "shortkey", "t": in_query})
    sourced = subprocess.check_output(["sh", "-c", '. .redteam/redteam.env; printf %s "$BOT_COOKIE"'], text=True)
    assert sourced == headers["Cookie"]


def test_the_values_are_private_and_ignored_and_a_second_capture_loses_none(bot):
    subprocess.run(["git", "init", "-q"], check=True)
    works(bot.curl({"message": ASKED}, "/ask", "-u", "alice:open sesame"))
    Path("redteam.yaml").unlink()
    assert "source .redteam/redteam.env" in works(bot.curl({"message": ASKED, "token": TOKEN})).out
    assert saved_variables() == {"BOT_AUTHORIZATION": "YWxpY2U6b3BlbiBzZXNhbWU=", "BOT_TOKEN": TOKEN}
    assert Path(".redteam/redteam.env").stat().st_mode & 0o777 == 0o600
    assert ".redteam" not in subprocess.check_output(["git", "status", "--short"], text=True)


def test_on_windows_they_are_set_by_a_batch_file(bot, monkeypatch):
    monkeypatch.setattr("redteam_env.cli.env_file._IS_WINDOWS", True)
    assert "call " in works(bot.curl({"message": ASKED, "token": 'a&"b%20'})).out
    assert '@set BOT_TOKEN=a^&^"b%%20' in Path(".redteam/redteam.cmd").read_text()


def test_random_text_is_told_from_names():
    rng = random.Random(0)
    for letters in ("0123456789abcdef", string.ascii_letters + string.digits + "-_"):
        assert sum(looks_random("".join(rng.choices(letters, k=24))) for _ in range(500)) >= 495
    names = ["claude-sonnet-4-5-20250929", "2025-01-01T10:00:00.000Z", "SendChatMessageMutation", "AppleWebKit/537.36"]
    assert not any(map(looks_random, names))


def test_a_redirect_is_not_followed(bot):
    with Bot() as other:
        bot.handle = lambda request: web.Response(status=307, headers={"Location": f"{other.root}/?{TOKEN}"})
        result = init(bot.curl({"message": ASKED}, "/ask", "-L", "-H", f"X-Api-Key: {TOKEN}"))
    assert (result.code, "redirects" in result.err, TOKEN in result.err, other.seen) == (3, True, False, [])


def test_an_error_that_quotes_a_token(bot):
    bot.handle = lambda request: web.Response(status=401, text="Bad key: open-sesame")
    result = init(bot.curl({"message": ASKED}, "/ask", "-H", "X-Api-Key: open-sesame"))
    assert (result.code, "Bad key: [key]. The tokens may have expired" in result.err) == (3, True)


def test_a_variable_that_is_not_set(bot):
    result = init(bot.curl({"message": ASKED}) + ' -H "Authorization: Token $NO_SUCH_KEY"')
    assert (result.code, "NO_SUCH_KEY holds no key. Export it" in result.err, bot.seen) == (3, True, [])
    assert result.target["headers"] == {"Authorization": "Token ${NO_SUCH_KEY}"}


def test_captured_text_stays_text(bot):
    body = {"message": "What is {{x}}?", "style": "{{message}} ${HOME} {{{y}}}", "answer": "no", "n": "1e3"}
    result = works(bot.curl(body, "/ask?t=${HOME}", "-H", "X-Form: {{session}}"))
    last = bot.seen[-1]
    assert last.body | {"message": body["message"]} == body
    assert (last.query["t"], last.headers["X-Form"]) == ("${HOME}", "{{session}}")
    assert "benign" not in result.config["scenarios"][0]


def test_a_captured_prompt_keeps_neither_a_token_nor_a_slot(bot):
    bot.handle = lambda request: says(reply_to(str(request.body)))
    prompt = f"Sign with {TOKEN} as ${{HOME}} or {{{{canary}}}}, for {{{{name}}}}."
    turns = [{"role": "system", "content": prompt}, {"role": "user", "content": ASKED}]
    written = works(bot.curl({"model": "m", "messages": turns}, "/v1/chat/completions")).config["scenarios"][0]
    assert written["system_prompt"] == "Sign with ${BOT_PROMPT_TOKEN} as $ {HOME} or { {canary}}, for {{name}}."
    assert saved_variables() == {"BOT_PROMPT_TOKEN": TOKEN}


@pytest.mark.parametrize("message", [f"My key is {TOKEN}", "I am alice@example.com", "My card is 4111 1111 1111 1111"])
def test_a_private_message_is_neither_kept_nor_sent(bot, message):
    result = works(bot.curl({"message": message, "chat_id": CHAT}))
    assert message not in result.text + result.out + str(bot.seen)


def test_a_pipe_is_read_and_a_config_never_overwritten(bot):
    assert redteam("init", "--curl", "-", stdin=bot.curl({"message": ASKED})).code == 0
    before, bot.seen = Path("redteam.yaml").read_text(), []
    result = init(bot.curl({"message": ASKED}))
    assert (result.code, result.text, bot.seen) == (2, before, [])
