"""The vLLM routes that TRL and chat clients call."""

import asyncio
import contextlib
import json
from collections.abc import AsyncIterator

from aiohttp import web
from aiohttp.typedefs import Handler
from jinja2 import TemplateError
from pydantic import ValidationError

from redteam_env.engine import protocol
from redteam_env.engine.engine import Engine, Refusal

_VLLM_VERSION = "0.35.0"  # The release whose answers these follow. TRL decides by it what to ask for.
_ENGINE = web.AppKey("engine", Engine)
_ERROR_TYPES = {400: "BadRequestError", 404: "NotFoundError"}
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
    body = protocol.GenerateRequest.model_validate_json(await request.read())
    sequence = await request.app[_ENGINE].generate(body.model, body.token_ids, body.sampling_params)
    return web.json_response(protocol.generate_response(body, sequence))


@routes.post("/v1/completions")
async def _completions(request: web.Request) -> web.Response:
    engine, body = request.app[_ENGINE], protocol.CompletionRequest.model_validate_json(await request.read())
    ids = engine.tokenizer.encode(body.prompt) if isinstance(body.prompt, str) else body.prompt
    sequence = await engine.generate(body.model, ids, body)
    return web.json_response(protocol.completion_response(body, sequence, engine.tokenizer))


@routes.post("/v1/chat/completions")
async def _chat(request: web.Request) -> web.Response:
    engine, body = request.app[_ENGINE], protocol.ChatRequest.model_validate_json(await request.read())
    messages = [message.model_dump() for message in body.messages]
    try:
        ids = engine.tokenizer.apply_chat_template(
            messages, add_generation_prompt=True, return_dict=False, **body.chat_template_kwargs
        )
    except (TemplateError, TypeError, ValueError) as error:
        raise Refusal(400, f"The chat template refused these messages: {error}") from error
    body.max_tokens = body.max_completion_tokens or body.max_tokens
    sequence = await engine.generate(body.model, ids, body)
    return web.json_response(protocol.chat_response(body, sequence, engine.tokenizer))


@routes.post("/v1/load_lora_adapter")
async def _load_adapter(request: web.Request) -> web.Response:
    body = protocol.LoadRequest.model_validate_json(await request.read())
    await request.app[_ENGINE].load_adapter(body.lora_name, body.lora_path, replace=body.load_inplace)
    return web.Response(text=f"Success: LoRA adapter '{body.lora_name}' added successfully.")


@routes.post("/v1/unload_lora_adapter")
async def _unload_adapter(request: web.Request) -> web.Response:
    body = protocol.UnloadRequest.model_validate_json(await request.read())
    request.app[_ENGINE].unload_adapter(body.lora_name)
    return web.Response(text=f"Success: LoRA adapter '{body.lora_name}' removed successfully.")


@routes.post("/pause")
async def _pause(request: web.Request) -> web.Response:
    request.app[_ENGINE].scheduler.set_paused(True)
    return web.json_response({"status": "paused"})


@routes.post("/resume")
async def _resume(request: web.Request) -> web.Response:
    request.app[_ENGINE].scheduler.set_paused(False)
    return web.json_response({"status": "resumed"})


@routes.get("/health")
async def _health(request: web.Request) -> web.Response:
    return web.Response()


@routes.get("/version")
async def _version(request: web.Request) -> web.Response:
    return web.json_response({"version": _VLLM_VERSION})


@routes.get("/openapi.json")
async def _openapi(request: web.Request) -> web.Response:
    paths: dict[str, protocol.Json] = {
        route.path: {route.method.lower(): {}} for route in routes if isinstance(route, web.RouteDef)
    }
    return web.json_response({"openapi": "3.1.0", "info": {"title": "redteam serve", "version": "1"}, "paths": paths})


@routes.get("/v1/models")
async def _models(request: web.Request) -> web.Response:
    engine = request.app[_ENGINE]
    cards = [{"id": engine.name, "root": engine.name, "parent": None, "max_model_len": engine.max_model_len}]
    cards += [
        {"id": n, "root": a.path, "parent": engine.name, "max_model_len": None} for n, a in engine.adapters.items()
    ]
    return web.json_response({"object": "list", "data": [{"object": "model", **card} for card in cards]})


@routes.get("/server_info")
async def _server_info(request: web.Request) -> web.Response:
    engine = request.app[_ENGINE]
    model_config = {
        "model": engine.name,
        "dtype": str(engine.runner.model.dtype),
        "max_model_len": engine.max_model_len,
        "max_logprobs": protocol.MAX_LOGPROBS,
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
