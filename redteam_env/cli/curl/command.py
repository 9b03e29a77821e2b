"""The request that a curl command would send."""

import argparse
import base64
import contextlib
import email.parser
import json
import os
import re
from typing import Any, NoReturn
from urllib.parse import parse_qs, parse_qsl, quote, unquote, urlsplit

from redteam_env.cli.curl.marks import MARK
from redteam_env.cli.curl.request import Captured, Draft, fields_in
from redteam_env.cli.curl.words import HOW_TO_COPY, words_of
from redteam_env.types import ConfigError, well_formed, with_texts_changed

_FORM = "application/x-www-form-urlencoded"
_DEEPEST = 24  # A config may nest 32 deep, and the body does not start at its top.
# Options that leave the request as it is. An unknown one is refused, since it may not.
_IDLE_FLAGS = """-s --silent -S --show-error -v --verbose -i --include -L --location --location-trusted -k --insecure
    -N --no-buffer -g --globoff -f --fail --fail-with-body --compressed --http1.0 --http1.1 --http2 --http3 -4 -6
    --no-progress-meter --progress-bar --path-as-is --basic"""
_IDLE_OPTIONS = "-o --output -m --max-time --connect-timeout --retry -w --write-out --max-redirs -c --cookie-jar -D"
# These describe the browser, the connection, the bytes or one trace. User-Agent and Origin stay: servers check them.
_NOT_FOR_THE_BOT = re.compile(
    r"sec-.*|if-.*|host|authority|connection|keep-alive|te|priority|pragma|cache-control|dnt|alt-used|expect"
    r"|upgrade-insecure-requests|content-length|.*-encoding|.*trace.*|baggage|b3|x-b3-.*|x-datadog-.*|newrelic",
    re.IGNORECASE,
)


class _Inline(argparse.Action):
    """As a `type`, `_inline` would have its error replaced by one of argparse's."""

    def __call__(self, parser: object, options: argparse.Namespace, data: Any, flag: str | None = None) -> None:
        options.data = [*options.data, _inline(data)]


class _Options(argparse.ArgumentParser):
    def __init__(self) -> None:
        super().__init__(add_help=False, allow_abbrev=False)
        self.add_argument("urls", nargs="*")
        self.add_argument("--url", action="append", default=[])
        self.add_argument("-X", "--request")
        self.add_argument("-G", "--get", action="store_true")
        self.add_argument("-u", "--user")
        self.add_argument("--cacert")
        self.set_defaults(headers=[], data=[])
        self.add_argument("-H", "--header", dest="headers", action="append")
        self._add_header("Cookie: ", "-b", "--cookie")
        self._add_header("User-Agent: ", "-A", "--user-agent")
        self._add_header("Referer: ", "-e", "--referer")
        self._add_header("Authorization: Bearer ", "--oauth2-bearer")
        self.add_argument("--data-raw", dest="data", action="append")
        self.add_argument("-d", "--data", "--data-binary", "--json", dest="data", action=_Inline)
        self.add_argument("--data-urlencode", dest="data", action="append", type=_encoded)
        self.add_argument("-F", "--form", action="append", default=[])
        self.add_argument(*_IDLE_FLAGS.split(), dest="idle", action="store_true")
        self.add_argument(*_IDLE_OPTIONS.split(), dest="idle")

    def _add_header(self, start: str, *flags: str) -> None:
        self.add_argument(*flags, dest="headers", action="append", type=lambda value: start + value)

    def error(self, message: str) -> NoReturn:
        option = re.search(r"--?[A-Za-z][\w-]*", message)  # The rest may quote a token.
        raise ConfigError(f"{option[0] if option else 'an option'} has no value. Copy the whole command again.")


def _inline(data: str) -> str:
    if data.startswith("@"):
        raise ConfigError("it takes its data from a file, which is not read here. Put the data in the command.")
    return data


def _encoded(field: str) -> str:
    name, _, value = field.partition("=")
    return f"{name}={quote(value)}"


def _form_field(field: str) -> str:
    name, _, value = field.partition("=")
    is_quoted = re.fullmatch(r'".*"', value, re.DOTALL)  # As Postman writes it.
    return _encoded(f"{name}={value[1:-1] if is_quoted else _inline(value)}")


def read_command(text: str) -> Draft:
    """Raises a `ConfigError` that quotes nothing of `text`, which holds tokens."""
    options, unknown = _Options().parse_known_intermixed_args(words_of(text))
    if flag := next(filter(None, (re.match(r"--[a-z0-9.-]+|-\w", word) for word in unknown)), None):
        raise ConfigError(f"the option {flag[0]} is not known here. Take it out of the command.")
    urls = [*options.url, *options.urls, *unknown]
    if len(urls) != 1:
        advice = "Keep one command, with straight quotes around each value."
        raise ConfigError(f"it needs one URL, and has {len(urls)} words that belong to no option. {advice}")
    data = "&".join([*options.data, *map(_form_field, options.form)])
    has_body = bool(data) and not options.get
    draft = Draft(_request_to(urls[0], "" if has_body else data, options.user))
    draft.request.method = (options.request or ("POST" if has_body else "GET")).upper()
    if draft.request.method not in ("POST", "GET", "PUT", "PATCH"):
        raise ConfigError(f"its method sends no message. {HOW_TO_COPY}")
    kind = _add_headers(draft.request, options.headers)
    if has_body:
        _add_body(draft, data, "multipart/form-data" if options.form else kind)
    if options.cacert:
        draft.settings["ca_file"] = os.path.abspath(options.cacert)
    return draft


def _request_to(url: str, more_query: str, login: str | None) -> Captured:
    url = re.sub(r"\\([][{}])", r"\1", url)  # Browsers escape these for curl.
    try:
        parts = urlsplit(url if "://" in url or MARK.match(url) else f"http://{url}")
    except ValueError:
        raise ConfigError("its URL is malformed. Copy the whole command again.") from None
    if parts.scheme not in ("http", "https", ""):
        raise ConfigError("its URL is not for HTTP. For a WebSocket, write a function as the target.")
    login_in_url, _, host = parts.netloc.rpartition("@")
    origin = f"{parts.scheme}://{host}" if parts.scheme else ""
    listed = parse_qs(f"{parts.query}&{more_query}", keep_blank_values=True)
    query = {name: values if len(values) > 1 else values[0] for name, values in listed.items()}
    login = login or unquote(login_in_url)
    headers = {"Authorization": _basic(login)} if login else {}
    return Captured("GET", origin, parts.path.split("/"), query, headers, {}, None)


def _basic(login: str) -> str:
    def value(mark: re.Match[str]) -> str:
        name = mark[1].removeprefix("$")
        if name not in os.environ:
            raise ConfigError(f"its login needs the variable {name}. Export it first.")
        return os.environ[name]

    user, _, password = MARK.sub(value, login).partition(":")
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()


def _add_headers(request: Captured, lines: list[str]) -> str:
    """Returns the content type, which depends on how the body will be sent."""
    kind = ""
    for line in lines:
        name, _, value = (part.strip() for part in line.partition(":"))
        if not (name and value) or value == "*/*" or _NOT_FOR_THE_BOT.fullmatch(name):
            continue
        if name.lower() == "cookie":
            pairs = (pair.strip().partition("=") for pair in value.split(";") if pair.strip())
            request.cookies |= {cookie: content for cookie, _, content in pairs}
        elif name.lower() == "content-type":
            kind = value
        elif name.lower() == "referer":  # A page's address may name the captured conversation.
            request.headers[name] = re.sub(r"(?<=[^/:])[/?#].*", "/", value)
        else:
            request.headers[name] = value
    return kind


def _add_body(draft: Draft, data: str, kind: str) -> None:
    request = draft.request
    if request.method == "GET":
        raise ConfigError("it is a GET with a body, which cannot be sent. Write a function as the target.")
    if data.lstrip().startswith(("{", "[")):
        request.body = _json(data)
        if kind and not kind.lower().startswith(("application/json", _FORM)):
            request.headers["Content-Type"] = kind
        return
    is_multipart = "multipart" in kind.lower()
    if not (is_multipart or re.match(r"[^\s=<]+=", data)):
        raise ConfigError("its body is neither JSON nor a form. Write a function as the target.")
    pairs = _parts(data, kind) if data.startswith("--") else parse_qsl(data, keep_blank_values=True)
    request.body = {name: _json_or_text(value) for name, value in pairs}
    request.headers["Content-Type"] = _FORM
    if is_multipart:
        draft.doubt("headers", "The form was multipart, and is now URL-encoded. Most servers take both.")


def _json(data: str) -> Any:
    try:
        body = json.loads(data, strict=False)
    except (ValueError, RecursionError) as error:
        place = f" at character {error.pos + 1}" if isinstance(error, json.JSONDecodeError) else ""
        raise ConfigError(f"its body is not valid JSON{place}. Check the quotes there.") from None
    if any(len(field.trail) > _DEEPEST for field in fields_in(body)):
        raise ConfigError(f"its body is nested more than {_DEEPEST} deep. Write a function as the target.")
    return with_texts_changed(body, well_formed)


def _json_or_text(value: str) -> Any:
    """A form's field may hold JSON, such as the history."""
    with contextlib.suppress(ConfigError):
        if value.startswith(("{", "[")):
            return _json(value)
    return value


def _parts(data: str, kind: str) -> list[tuple[str, str]]:
    form = email.parser.Parser().parsestr(f"Content-Type: {kind}\n\n{data}")
    parts = [part for part in form.walk() if not part.is_multipart() and part.get_filename() is None]
    return [(str(part.get_param("name", header="content-disposition")), str(part.get_payload())) for part in parts]
