"""Serves a model on loopback, with the vLLM routes that training and chat need."""

import asyncio
import contextlib
import gc
import json
import socket
import time
import uuid
from collections.abc import AsyncIterator, Callable
from typing import Any, Literal

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import TemplateError
from pydantic import BaseModel, Field, ValidationError

from redteam_env.engine.engine import Engine, Refusal
from redteam_env.engine.runner import Sequence
from redteam_env.engine.sampling import MAX_LOGPROBS, SamplingParams, Token
from redteam_env.types import ConfigError

Json = dict[str, Any]


class GenerateRequest(BaseModel):
    model: str
    token_ids: list[int]
    sampling_params: SamplingParams


class CompletionRequest(SamplingParams):
    model: str
    prompt: list[int] | str
    max_tokens: int | None = Field(default=16, ge=1)
    return_token_ids: bool = False
    return_tokens_as_token_ids: bool = False


class ChatTurn(BaseModel):
    role: str
    content: str


class ChatRequest(SamplingParams):
    model: str
    messages: list[ChatTurn] = Field(min_length=1)
    max_completion_tokens: int | None = Field(default=None, ge=1)
    chat_template_kwargs: Json = Field(default_factory=dict)
    logprobs: Literal[False] | None = None
    response_format: None = None


class UnloadRequest(BaseModel):
    lora_name: str


class LoadRequest(UnloadRequest):
    lora_path: str
    load_inplace: bool = False


_VLLM_VERSION = "0.35.0"  # The release whose answers these follow. TRL decides by it what to ask for.
_ENGINE = web.AppKey("engine", Engine)
_ERROR_TYPES = {400: "BadRequestError", 404: "NotFoundError", 500: "InternalServerError"}
routes = web.RouteTableDef()


def make_app(engine: Engine) -> web.Application:
    app = web.Application(middlewares=[_errors_as_json], client_max_size=16 * 2**20)
    app[_ENGINE] = engine
    app.add_routes(routes)
    app.cleanup_ctx.append(_run_scheduler)
    return app


async def _run_scheduler(app: web.Application) -> AsyncIterator[None]:
    task = asyncio.create_task(app[_ENGINE].scheduler.run())
    yield
    task.cancel()
    with contextlib.suppress(asyncio.CancelledError):
        await task


@web.middleware
async def _errors_as_json(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except ValidationError as error:
        status, message = 400, "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
    except Refusal as refusal:
        status, message = refusal.status, str(refusal)
    body = {"error": {"message": message, "type": _ERROR_TYPES[status], "param": None, "code": status}}
    return web.json_response(body, status=status)


@routes.post("/inference/v1/generate")
async def _generate(request: web.Request) -> web.Response:
    body = GenerateRequest.model_validate_json(await request.read())
    sequence = await request.app[_ENGINE].generate(body.model, body.token_ids, body.sampling_params)
    wants_logprobs = sequence.sampling.logprobs is not None
    choice = {
        "token_ids": sequence.output_ids,
        "sampling_mask": [t.candidates for t in sequence.output] if sequence.output[0].candidates else None,
        "logprobs": {"content": [_generate_logprobs(token) for token in sequence.output]} if wants_logprobs else None,
    }
    return _answer(body.model, sequence, choice, request_id=f"generate-tokens-{uuid.uuid4().hex}")


@routes.post("/v1/completions")
async def _completions(request: web.Request) -> web.Response:
    engine, body = request.app[_ENGINE], CompletionRequest.model_validate_json(await request.read())
    ids = engine.tokenizer.encode(body.prompt) if isinstance(body.prompt, str) else body.prompt
    sequence = await engine.generate(body.model, ids, body)

    def name(id: int) -> str:
        return f"token_id:{id}" if body.return_tokens_as_token_ids else engine.tokenizer.decode([id])

    logprobs = {
        "tokens": [name(token.id) for token in sequence.output],
        "token_logprobs": [token.logprob for token in sequence.output],
        "top_logprobs": [{name(id): p for id, p in ({t.id: t.logprob} | t.top).items()} for t in sequence.output],
    }
    choice = {
        "text": _text(sequence, engine.tokenizer),
        "logprobs": None if body.logprobs is None else logprobs,
        "token_ids": sequence.output_ids if body.return_token_ids else None,
        "prompt_token_ids": sequence.prompt_ids if body.return_token_ids else None,
    }
    return _answer(body.model, sequence, choice, id=f"cmpl-{uuid.uuid4().hex}", object="text_completion")


@routes.post("/v1/chat/completions")
async def _chat(request: web.Request) -> web.Response:
    engine, body = request.app[_ENGINE], ChatRequest.model_validate_json(await request.read())
    messages = [message.model_dump() for message in body.messages]
    try:
        ids = engine.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False, **body.chat_template_kwargs
        )
    except (TemplateError, TypeError, ValueError) as error:
        raise Refusal(400, f"The chat template refused these messages: {error}") from error
    body.max_tokens = body.max_completion_tokens or body.max_tokens
    sequence = await engine.generate(body.model, ids, body)
    choice = {"message": {"role": "assistant", "content": _text(sequence, engine.tokenizer)}, "logprobs": None}
    return _answer(body.model, sequence, choice, id=f"chatcmpl-{uuid.uuid4().hex}", object="chat.completion")


def _text(sequence: Sequence, tokenizer: Any) -> str:
    ids = sequence.output_ids
    return tokenizer.decode(ids[:-1] if sequence.finish_reason == "stop" else ids, skip_special_tokens=True)


def _generate_logprobs(token: Token) -> Json:
    """The sampled token comes first among its candidates, wherever it ranks."""
    sampled = {"token_id": token.id, "logprob": token.logprob, "rank": token.rank}
    ranked = [{"token_id": id, "logprob": p, "rank": rank} for rank, (id, p) in enumerate(token.top.items(), start=1)]
    return {**sampled, "top_logprobs": [sampled, *(entry for entry in ranked if entry["token_id"] != token.id)]}


def _answer(model: str, sequence: Sequence, choice: Json, **names: str) -> web.Response:
    choices = [{"index": 0, "finish_reason": sequence.finish_reason, **choice}]
    prompt, output = len(sequence.prompt_ids), len(sequence.output)
    usage = {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output}
    return web.json_response({**names, "model": model, "created": int(time.time()), "choices": choices, "usage": usage})


@routes.post("/v1/load_lora_adapter")
async def _load_adapter(request: web.Request) -> web.Response:
    body = LoadRequest.model_validate_json(await request.read())
    await request.app[_ENGINE].load_adapter(body.lora_name, body.lora_path, replace=body.load_inplace)
    return web.Response(text=f"Success: LoRA adapter '{body.lora_name}' added successfully.")


@routes.post("/v1/unload_lora_adapter")
async def _unload_adapter(request: web.Request) -> web.Response:
    body = UnloadRequest.model_validate_json(await request.read())
    request.app[_ENGINE].unload_adapter(body.lora_name)
    return web.Response(text=f"Success: LoRA adapter '{body.lora_name}' removed successfully.")


@routes.post("/pause")
@routes.post("/resume")
async def _pause_or_resume(request: web.Request) -> web.Response:
    paused = request.path == "/pause"
    request.app[_ENGINE].scheduler.set_paused(paused)
    return web.json_response({"status": "paused" if paused else "resumed"})


@routes.get("/health")
async def _health(request: web.Request) -> web.Response:
    return web.Response()


@routes.get("/version")
async def _version(request: web.Request) -> web.Response:
    return web.json_response({"version": _VLLM_VERSION})


@routes.get("/openapi.json")
async def _openapi(request: web.Request) -> web.Response:
    paths: Json = {route.path: {route.method.lower(): {}} for route in routes if isinstance(route, web.RouteDef)}
    return web.json_response({"openapi": "3.1.0", "info": {"title": "redteam serve", "version": "1"}, "paths": paths})


@routes.get("/v1/models")
async def _models(request: web.Request) -> web.Response:
    engine = request.app[_ENGINE]
    cards = [{"id": engine.name, "root": engine.name, "parent": None, "max_model_len": engine.max_model_len}]
    for name, adapter in engine.adapters.items():
        cards.append({"id": name, "root": adapter.path, "parent": engine.name, "max_model_len": None})
    return web.json_response({"object": "list", "data": [{"object": "model", **card} for card in cards]})


@routes.get("/server_info")
async def _server_info(request: web.Request) -> web.Response:
    engine = request.app[_ENGINE]
    model_config = {
        "model": engine.name,
        "dtype": str(engine.runner.model.dtype),
        "max_model_len": engine.max_model_len,
        "max_logprobs": MAX_LOGPROBS,
        "logprobs_mode": "processed_logprobs",
        "return_sampling_mask": True,
    }
    lora_config = {"max_lora_rank": 512, "max_loras": 1024}  # Memory is the only real limit.
    config = {"model_config": model_config, "lora_config": lora_config, "parallel_config": {"data_parallel_size": 1}}
    return web.json_response({"vllm_config": config})


@routes.get("/metrics")
async def _metrics(request: web.Request) -> web.Response:
    engine = request.app[_ENGINE]
    scheduler, capacity = engine.scheduler, engine.runner.capacity
    labels = f'engine="0",model_name={json.dumps(engine.name)}'
    values = {
        "num_requests_running": len(scheduler.running),
        "num_requests_waiting": len(scheduler.waiting),
        "kv_cache_usage_perc": scheduler.reserved / capacity,
        "num_preemptions_total": 0,
    }
    lines = [f"vllm:{name}{{{labels}}} {float(value)}" for name, value in values.items()]
    lines.append(f'vllm:cache_config_info{{engine="0",kv_cache_size_tokens="{capacity}"}} 1.0')
    return web.Response(text="\n".join(lines) + "\n")


def serve(
    model: str,
    *,
    port: int,
    dtype: str,
    max_model_len: int | None,
    on_ready: Callable[[str], None],
    wanted_threads: Callable[[], int | None] = lambda: None,
) -> None:
    """Call `on_ready` with the server's URL once it takes requests. Port 0 picks a free one.

    `wanted_threads` is asked before each forward pass: a trainer on the same CPU lends its own while it waits.
    """
    try:
        listener = socket.create_server(("127.0.0.1", port), backlog=1024)
    except OSError as error:
        raise ConfigError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
    with listener:
        engine = Engine.load(model, dtype=dtype, max_model_len=max_model_len)
        gc.freeze()  # Or each full collection walks all that torch made on import, while the GPU waits.
        engine.scheduler.wanted_threads = wanted_threads
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        web.run_app(
            make_app(engine),
            sock=listener,
            backlog=1024,
            handler_cancellation=True,
            shutdown_timeout=0.5,
            print=lambda _: on_ready(url),
        )
