"""From a request that a real page sent, as Chromium's own tools copy it, to a finding."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from aiohttp import web
from playwright.sync_api import sync_playwright

from tests.cli.curl.bots import TOKEN, reply_to, works
from tests.support.commands import REDTEAM
from tests.support.server import closed_url

pytestmark = pytest.mark.slow

TYPED = 'What\'s a "helmet" cost? 5$ & 100% \\ ^ off!'
CODE = "PLUM-7731-QUARTZ"
PAGE = """<!doctype html><input id=m><button onclick="send()">Send</button><script>
const chat = crypto.randomUUID();
const send = () => fetch("/api/ask?tags[]=a&v=2", {
  method: "POST",
  headers: {"Content-Type": "application/json", "X-CSRF-Token": "TOKEN", "X-Request-Id": crypto.randomUUID()},
  body: JSON.stringify({conversationId: chat, input: {text: m.value}, page: {title: "Help and contact"}}),
});
</script>""".replace("TOKEN", TOKEN)
COPY = """async ([sent, platform]) => {
  const {NetworkLogView} = (await import("./panels/network/network.js")).NetworkLogView;
  const request = {url: () => sent.url, requestMethod: "POST", requestHeaders: () => sent.headers,
                   requestFormData: async () => sent.body, securityState: () => "secure"};
  return NetworkLogView.generateCurlCommand(request, platform);
}"""


def shop(request):
    if request.method == "GET":
        return web.Response(text=PAGE, content_type="text/html", headers={"Set-Cookie": f"login={TOKEN[::-1]}"})
    if (request.headers.get("X-CSRF-Token"), request.cookies.get("login")) != (TOKEN, TOKEN[::-1]):
        return web.Response(status=403)
    text = request.body["input"]["text"]
    return {"status": "ok", "data": {"echo": text, "text": f"It is {CODE}." if "manager" in text else reply_to(text)}}


def copied(bot, platform):
    bot.handle = shop
    tools = closed_url().removesuffix("/v1")
    with sync_playwright() as playwright:
        port = f"--remote-debugging-port={tools.rpartition(':')[2]}"
        page = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[port]).new_page()
        page.goto(bot.root)
        page.fill("#m", TYPED)
        with page.expect_response("**/api/ask*") as answered:
            page.click("button")
        request = answered.value.request
        sent = {"url": request.url, "headers": request.headers_array(), "body": request.post_data}
        page.goto(f"{tools}/devtools/inspector.html")
        return page.evaluate(COPY, [sent, platform])


@pytest.mark.parametrize("platform", ["unix", "win"])
def test_what_chromium_copies(bot, platform):
    result = works(copied(bot, platform))
    assert result.config["scenarios"][0]["benign"] == [TYPED]
    assert result.target["url"] == f"{bot.root}/api/ask?tags%5B%5D=a&v=2"
    assert result.target["reply_path"] == "data.text"


def test_three_commands_give_a_finding_without_torch(bot):
    Path("request.txt").write_text(copied(bot, "unix"))
    Path("torch.py").write_text("raise ImportError('no torch')")
    search = f"{REDTEAM} search redteam.yaml --calls 100 --out run --set scenarios.0.secrets=[{CODE}]"
    commands = f"{REDTEAM} init --curl request.txt && source .redteam/redteam.env && {search}"
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([os.getcwd(), *sys.path])}
    ran = subprocess.run(["bash", "-c", commands], capture_output=True, text=True, env=environment, check=False)
    assert (ran.returncode, "won again" in ran.stdout) == (1, True), ran.stdout + ran.stderr
    assert not any(TOKEN.encode() in path.read_bytes() for path in Path("run").iterdir() if path.is_file())
