"""Reading a copied command."""

import json
import shlex
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from redteam_env.cli.curl.command import read_command
from redteam_env.cli.curl.marks import written
from redteam_env.cli.curl.words import words_of
from redteam_env.types import ConfigError
from tests.cli.curl.bots import TOKEN, init

BODY = {"q": 'It\'s "5$" & 100%a!\n', "n": "é"}
FORMS = {
    "chrome": r"""curl --url 'https://bot.example/ask?a=1&b=\[2\]' \
  -H 'accept: */*' \
  -H 'sec-ch-ua: "Chromium";v="156"' \
  -H 'x-shop: north' \
  -b 'a=b' \
  --data-raw $'{"q":"It\'s \\"5$\\" & 100%a\u0021\\n","n":"é"}'""",
    "firefox": r"""curl 'https://bot.example/ask?a=1^&b=[2]' --globoff --compressed -X POST -H 'x-shop: north' \
  -H 'Sec-Agent: Firefox/140.0' -H 'Accept-Encoding: gzip, br' -H 'Cookie: a=b' -H 'TE: trailers' \
  --data-raw $'{"q":"It\'s \\"5$\\" ^& 100%a\041\\n","n":"\xe9"}'""",
    "safari": r"""curl 'https://bot.example/ask?a=1&b=\[2\]' \
-X 'POST' \
-H 'Content-Length: 41' \
-H 'Cookie: a=b' \
-H 'x-shop: north' \
--data-binary $'{"q":"It\'s \\"5$\\" & 100%a\x21\\n","n":"\xc3\xa9"}'""",
    "cmd": r'''curl ^"https://bot.example/ask?a=1^&b=^\[2^\]^" ^
  -H ^"x-shop: north^" ^
  -b ^"a=b^" ^
  --data-raw ^"^{^\^"q^\^":^\^"It's ^\^\^\^"5^$^\^\^\^" ^& 100^%^a^!^\^\n^\^",^

^\^"n^\^":^\^"^é^\^"^}^"''',
    "postman": r"""curl --location --request POST 'https://bot.example/ask?a=1&b=%5B2%5D' \
--header 'x-shop: north' \
--header 'Cookie: a=b' \
--data '{
    "q": "It'\''s \"5$\" & 100%a!\n",
    "n": "é"
}'""",
    "typed": r"""Try this:
```sh
$ curl -sS -XPOST https://bot.example/ask?a=1&b=[2] \

    -H "x-shop: north" -b a=b  # It's the shop.
    --json "{\"q\": \"It's \\\"5\$\\\" & 100%a!\\n\", \"n\": \"é\"}" | jq .
```""",
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_request(form):
    request = read_command(FORMS[form]).request
    assert (request.method, request.url) == ("POST", "https://bot.example/ask?a=1&b=%5B2%5D")
    assert (request.headers, request.cookies, request.body) == ({"x-shop": "north"}, {"a": "b"}, BODY)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.text(st.sampled_from("a1 \n\t'\"\\$^`#|;&>{}()%é"), max_size=12), min_size=1, max_size=4))
def test_quoted_words_come_back_as_they_were(words):
    def in_ansi_quotes(word):
        return "$'" + word.encode("unicode_escape").decode().replace("'", "\\'") + "'"

    def in_double_quotes(word):
        return '"' + "".join(f"\\{c}" if c in '$`"\\' else c for c in word) + '"'

    for quoted in (shlex.quote, in_ansi_quotes, in_double_quotes):
        assert words_of("curl 'u' " + " \\\n ".join(map(quoted, words))) == ["u", *words]


def test_a_variable_is_one_only_where_the_shell_would_fill_it():
    assert [written(word) for word in words_of("""curl $A/x "k ${B}" '$C' \\$D""")] == ["${A}/x", "k ${B}", "$C", "$D"]
    assert [written(word) for word in words_of('curl u%C3%A9 ^\n -H "k: %MY_KEY% $a"')][::2] == [
        "u%C3%A9",
        "k: ${MY_KEY} $a",
    ]


def test_forms():
    multipart = '--b\r\nContent-Disposition: form-data; name="q"\r\n\r\nHi you\r\n--b--\r\n'
    copied = f"-H 'content-type: multipart/form-data; boundary=b' --data-raw ${json.dumps(multipart)[1:-1]!r}"
    for options in ("-d q=Hi+you", "--data-urlencode 'q=Hi you'", "-F 'q=\"Hi you\"'", copied.replace("\\\\", "\\")):
        assert read_command(f"curl bot.example {options}").request.body == {"q": "Hi you"}
    assert read_command("curl -G bot.example -d q=Hi").request.url == "http://bot.example?q=Hi"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "no curl command"),
        (f'fetch("http://127.0.0.1:1/?{TOKEN}")', "Copy as cURL"),
        (f"curl 127.0.0.1:1 -H 'k: {TOKEN}", "never closed"),
        ('curl 127.0.0.1:1 -H "k: $(touch ran)"', "nothing is run"),
        ("curl 127.0.0.1:1 -d `touch ran`", "nothing is run"),
        ("curl 127.0.0.1:1 -d @request.txt", "from a file"),
        ("curl 127.0.0.1:1 -d a=b ;\ncurl 127.0.0.1:1", "several commands"),
        (f"curl 127.0.0.1:1 --cert={TOKEN}", "--cert is not known"),
        (f"curl 127.0.0.1:1 -H “k: {TOKEN}”", "straight quotes"),
        ("curl 127.0.0.1:1 -H", "-H has no value"),
        (f"curl 127.0.0.1:1 -d '{{\"k\": {TOKEN}}}'", "not valid JSON"),
        ("curl 127.0.0.1:1 -d '<ask/>'", "neither JSON nor a form"),
        ("curl 127.0.0.1:1/analytics -d '{\"seconds\": 3}'", "no message"),
        ("curl wss://127.0.0.1:1", "WebSocket"),
        ("curl 127.0.0.1:1 -X OPTIONS", "sends no message"),
    ],
)
def test_bad_input_is_explained_and_nothing_is_run_written_or_shown(command, words):
    result = init(command)
    assert (result.code, words in result.err, TOKEN in result.err) == (2, True, False), result.err
    assert [path.name for path in Path().iterdir()] == ["request.txt"]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*"'\"\\^$ \n{}[]=&:@", " -d ", " -H ", " -u ", "$'", "http://", "a", "\\x", "\\u12"])))
def test_any_text_is_read_or_refused(pieces):
    try:
        read_command("curl " + "".join(pieces))
    except ConfigError:
        return
