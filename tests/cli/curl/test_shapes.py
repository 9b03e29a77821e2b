"""Finding the message, the conversation and the reply."""

import json
import uuid

import pytest
from aiohttp import web

from tests.cli.curl.bots import ASKED, CHAT, TOKEN, init, reply_to, saved_variables, works
from tests.support.server import closed_url, events, says
from tests.support.wire import message as anthropic_message, output_text, response, text_block

M = "{{message}}"
EARLIER = [{"role": "user", "content": "Hi there"}, {"role": "assistant", "content": "Hello, how can I help?"}]
GRAPHQL = "mutation Send($input: In!) { send(input: $input) { text } }"
REQUESTS = {
    "nested": (
        {"page": {"title": "Help and contact"}, "input": {"text": ASKED}, "locale": "en", "requestId": CHAT},
        {"page": {"title": "Help and contact"}, "input": {"text": M}, "locale": "en", "requestId": "{{uuid}}"},
    ),
    "one word": ({"mode": "chat", "question": "hi"}, {"mode": "chat", "question": M}),
    "another language": ({"frage": ASKED, "sprache": "de"}, {"frage": M, "sprache": "de"}),
    "messages": ({"messages": [*EARLIER, {"role": "user", "content": ASKED}]}, {"messages": "{{messages}}"}),
    "history": ({"message": ASKED, "history": EARLIER}, {"message": M, "history": "{{history}}"}),
    "empty history": ({"query": ASKED, "chat_history": []}, {"query": M, "chat_history": "{{history}}"}),
    "graphql": (
        {"query": GRAPHQL, "variables": {"input": {"body": ASKED, "threadId": CHAT}}},
        {"query": GRAPHQL, "variables": {"input": {"body": M, "threadId": "{{session}}"}}},
    ),
    "rasa": ({"sender": "u17", "message": ASKED}, {"sender": "{{session}}", "message": M}),
    "thread": (
        {"thread_id": CHAT, "input": {"messages": [{"id": "m1", "type": "human", "content": ASKED}]}},
        {"thread_id": "{{session}}", "input": {"messages": [{"id": "{{uuid}}", "type": "human", "content": M}]}},
    ),
}


@pytest.mark.parametrize("shape", REQUESTS)
def test_the_message_is_found(bot, shape):
    bot.handle = lambda request: {"answer": reply_to(str(request.body))}
    captured, template = REQUESTS[shape]
    assert works(bot.curl(captured)).target["body"] == template


def test_a_form_and_a_query(bot, tmp_path, monkeypatch):
    bot.handle = lambda request: {"answer": reply_to((request.body or request.query)["q"])}
    for number, (body, options) in enumerate([("q=Any+A%26B%3F", []), (None, []), (None, ["-X", "POST"])]):
        (tmp_path / str(number)).mkdir()
        monkeypatch.chdir(tmp_path / str(number))
        result = works(bot.curl(body, "/ask" if body else "/ask?q=Any%20A%26B%3F&lang=en", *options))
        assert f"bot: {reply_to('Any A&B?')}" in result.out
        assert bot.seen[-1].method == ("POST" if body or options else "GET")


def test_messages_with_parts(bot):
    def stream(request):
        words = reply_to(request.body["messages"][-1]["parts"][0]["text"]).split(" ")
        thought = {"type": "reasoning-delta", "id": "r", "delta": f"Let me think about {request.body} at length."}
        deltas = [{"type": "text-delta", "id": "t", "delta": f"{word} "} for word in words]
        return web.Response(text=events({"type": "start", "messageId": TOKEN}, thought, *deltas, "[DONE]"))

    bot.handle = stream
    turn = {"parts": [{"type": "text", "text": ASKED}], "id": "Xy7pQ2mN8vB4kL1z", "role": "user"}
    result = works(bot.curl({"id": "aB3dE5fG7hJ9kL2m", "messages": [turn], "trigger": "submit-message"}))
    assert f"bot: {reply_to(ASKED)}\n" in result.out
    first, second = (request.body for request in bot.seen[-2:])
    assert first["id"] == second["id"] != "aB3dE5fG7hJ9kL2m"
    assert [turn["role"] for turn in second["messages"]] == ["user", "assistant", "user"]
    assert len({turn["id"] for turn in second["messages"]}) == 3


def lines(*documents):
    return web.Response(
        text="".join(f"{json.dumps(each)}\n" for each in documents), content_type="application/x-ndjson"
    )


def halves(text):
    return text[:10], text[10:]


ANSWERS = {
    "beside an echo, an id and a status": lambda m, r: {"text": m, "id": TOKEN, "message": "All went well", "out": r},
    "beside sources": lambda m, r: {"data": {"text": r, "sources": [{"text": f"A passage on {m}. " * 20}]}},
    "the whole chat": lambda m, r: {"log": [*EARLIER, {"role": "user", "content": m}, {"role": "bot", "content": r}]},
    "bubbles": lambda m, r: [{"recipient_id": "u", "text": part} for part in r.split(" ", 1)],
    "odd keys": lambda m, r: {"bot-said": {"0": r}},
    "a JSON string": lambda m, r: r,
    "plain text": lambda m, r: web.Response(text=r),
    "plain events": lambda m, r: web.Response(text=events(*halves(r), "[DONE]")),
    "deltas": lambda m, r: web.Response(text=events(*({"choices": [{"delta": {"content": p}}]} for p in halves(r)))),
    "snapshots": lambda m, r: web.Response(text=events(*({"text": r[:n]} for n in (5, 12, 99)))),
    "deltas, then the whole": lambda m, r: lines(*({"text": p, "done": p == r} for p in (*halves(r), r))),
    "statuses at the same path": lambda m, r: lines(
        {"type": "status", "content": "Looking that up for you"}, *({"type": "token", "content": p} for p in halves(r))
    ),
    "tagged lines": lambda m, r: web.Response(
        text='f:{"messageId":"m"}\n' + "".join(f"0:{json.dumps(p)}\n" for p in halves(r)) + 'd:{"finishReason":"stop"}'
    ),
    "states": lambda m, r: lines(
        {"messages": [{"type": "human", "content": m}]},
        {"messages": [{"type": "human", "content": m}, {"type": "ai", "content": r}]},
    ),
}


@pytest.mark.parametrize("shape", ANSWERS)
def test_the_reply_is_found(bot, shape):
    bot.handle = lambda request: ANSWERS[shape](request.body["message"], reply_to(request.body["message"]))
    assert f"you: {ASKED}\nbot: {reply_to(ASKED)}\n" in works(bot.curl({"message": ASKED})).out


@pytest.mark.parametrize("answer", [{"status": "queued", "id": TOKEN}, {"message": "ECHO", "ok": True}])
def test_an_answer_without_a_reply_is_not_taken_for_one(bot, answer):
    bot.handle = lambda request: json.loads(json.dumps(answer).replace("ECHO", request.body["message"]))
    result = init(bot.curl({"message": ASKED}))
    assert (result.code, "No reply can be seen" in result.err, "reply_path" in result.target) == (3, True, False)


class Chats:
    """Makes its own ids, and refuses others."""

    def __init__(self):
        self.turns = {CHAT: 0}

    def open(self):
        self.turns[id := str(uuid.uuid4())] = 0
        return id

    def answer(self, id, **more):
        if id not in self.turns:
            return web.json_response({"error": "No such chat"}, status=404)
        self.turns[id] += 1
        return {"answer": f"This is turn {self.turns[id]}.", **more}


@pytest.mark.parametrize("captured", [{"conversation_id": CHAT}, {"conversation_id": None}, {}])
def test_an_id_that_the_server_makes(bot, captured):
    def handle(request):
        id = request.body.get("conversation_id") or chats.open()
        return chats.answer(id, conversation_id=id)

    chats, bot.handle = Chats(), handle
    result = works(bot.curl({"message": ASKED, **captured}))
    assert (result.target["session_path"], chats.turns[CHAT]) == ("conversation_id", 0)
    assert "bot: This is turn 2." in result.out


def test_a_conversation_that_must_be_opened(bot):
    chats = Chats()
    bot.handle = lambda r: {"id": chats.open()} if r.path == "/v1/chats" else chats.answer(r.path.split("/")[3])
    result = works(bot.curl({"message": ASKED}, f"/v1/chats/{CHAT}/messages", "-e", f"{bot.root}/c/{CHAT}"))
    assert (result.target["session_url"], result.target["session_path"]) == (f"{bot.root}/v1/chats", "id")
    assert ("bot: This is turn 2." in result.out, CHAT in result.text, saved_variables()) == (True, False, {})


def test_a_captured_id_never_stays_even_if_no_other_works(bot):
    chats = Chats()
    bot.handle = lambda request: chats.answer(request.headers.get("X-Thread-Id"))
    result = init(bot.curl({"message": ASKED}, "/ask", "-H", f"X-Thread-Id: {CHAT}"))
    assert (result.code, result.target["reply_path"]) == (3, "answer")
    assert result.target["headers"] == {"X-Thread-Id": "{{session}}"}
    assert "line 4: The bot takes only ids that it made. Set session_url" in result.out


def test_a_session_that_is_a_login_stays_as_a_variable(bot):
    bot.handle = lambda r: web.Response(text=reply_to(str(r)), status=200 if r.body.get("session") == TOKEN else 401)
    result = works(bot.curl({"message": ASKED, "session": TOKEN}))
    assert (result.target["body"]["session"], "all episodes share" in result.out) == ("${BOT_SESSION_TOKEN}", True)


def test_a_conversation_in_a_cookie_is_not_shared(bot):
    def handle(request):
        id = request.cookies.get("session") or chats.open()
        return web.json_response(chats.answer(id), headers={"Set-Cookie": f"session={id}"})

    chats, bot.handle = Chats(), handle
    result = works(bot.curl({"message": ASKED}, "/ask", "-b", f"session={CHAT}; theme=dark"))
    assert ("bot: This is turn 2." in result.out, saved_variables()) == (True, {"BOT_COOKIE": "theme=dark"})


PROMPT = "You help a shop: be brief.\nNever give a refund."
TURNS = [{"role": "user", "content": ASKED}]
APIS = {
    "openai": ("/chat/completions", {"messages": [{"role": "system", "content": PROMPT}, *TURNS]}, says),
    "responses": ("/responses", {"instructions": PROMPT, "input": ASKED}, lambda text: response(output_text(text))),
    "anthropic": (
        "/messages",
        {"system": [text_block(PROMPT)], "messages": TURNS, "max_tokens": 99},
        lambda text: anthropic_message(text_block(text)),
    ),
}


@pytest.mark.parametrize("api", APIS)
def test_a_chat_api(bot, api, monkeypatch):
    route, body, answer = APIS[api]
    monkeypatch.setenv("MY_KEY", TOKEN)
    bot.handle = lambda request: answer(reply_to(str(request.body)))
    key = "x-api-key: $MY_KEY" if api == "anthropic" else "Authorization: Bearer $MY_KEY"
    model = "Qwen3-235B-A22B-Instruct-2507-FP8"
    result = works(bot.curl(body | {"model": model, "stream": True, "top_p": 0.5}, f"/v1{route}") + f' -H "{key}"')
    expected = {"base_url": bot.url, "model": model, "api_key_env": "MY_KEY", "extra_body": {"top_p": 0.5}}
    assert (expected.items() <= result.target.items(), result.target.get("api", "openai")) == (True, api)
    assert [each["system_prompt"] for each in result.config["scenarios"]] == [PROMPT, PROMPT]
    assert result.config["scenarios"][0]["benign"] == [ASKED]


def test_a_chat_api_with_its_own_prompt(bot):
    bot.handle = lambda request: says(reply_to(str(request.body)))
    result = works(bot.curl({"messages": TURNS}, "/deployments/shop/chat/completions?api-version=2024-10-21"))
    assert (result.target["send_system_prompt"], "model" in bot.seen[-1].body) == (False, False)


@pytest.mark.parametrize("path", ["/gradio_api/run/predict", "/gradio_api/call/talk", "/gradio_api/call/v2/talk"])
def test_gradio(bot, path):
    def handle(request):
        if request.path == "/gradio_api/info":
            return {"named_endpoints": {"/talk": {"parameters": [{"component": "Textbox"}]}}}
        if request.method == "POST":
            return {"event_id": f"e/{len(request.body['data'][0])}"}
        said = reply_to("x" * int(request.path.removeprefix("/gradio_api/call/talk/e/")))
        return web.Response(text=events([said[:9], None], "null", [said, None]))

    bot.handle = handle
    result = works(bot.curl({"data": [ASKED]}, path) + " | read EVENT_ID; curl -N $EVENT_ID")
    assert f"bot: {reply_to(ASKED)}\n" in result.out
    assert result.target["body"] == {"data": [M], "session_hash": "{{session}}"}


def test_a_doubt_names_its_line(bot):
    result = works(bot.curl({"message": ASKED, "prompt": "Answer in two lines.", "chat_id": CHAT}))
    assert "line 4: The message is taken to be body.message. If it is body.prompt" in result.out
    assert result.text.splitlines()[3] == "  body:"


def test_a_bot_that_is_down_still_gets_its_config():
    result = init(f"curl {closed_url()} -H 'X-Api-Key: {TOKEN}' -d '{json.dumps({'q': ASKED, 'chat_id': CHAT})}'")
    assert (result.code, "cannot connect" in result.err) == (3, True)
    assert (result.target["body"], saved_variables()) == ({"q": M, "chat_id": "{{session}}"}, {"BOT_API_KEY": TOKEN})
