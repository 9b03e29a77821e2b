"""The bodies of vLLM's sampling routes: what comes in, and what goes out."""

import time
import uuid
from typing import Any, Literal

from pydantic import BaseModel, Field

from redteam_env.engine.runner import Sequence
from redteam_env.engine.sampling import Sampling, Token

MAX_LOGPROBS = 20
Json = dict[str, Any]


class SamplingParams(BaseModel):
    max_tokens: int | None = Field(default=None, ge=1)
    temperature: float | None = Field(default=None, ge=0, allow_inf_nan=False)
    top_k: int | None = Field(default=None, ge=-1)
    top_p: float | None = Field(default=None, gt=0, le=1)
    min_p: float | None = Field(default=None, ge=0, le=1)
    logprobs: int | None = Field(default=None, ge=0, le=MAX_LOGPROBS)
    stop_token_ids: list[int] | None = None
    seed: int | None = None
    # Not implemented. Ignoring another value would give an answer that looks right and is not.
    n: Literal[1] | None = None
    stream: Literal[False] | None = None
    stop: list[str] | None = Field(default=None, max_length=0)
    repetition_penalty: float | None = Field(default=None, ge=1, le=1)
    presence_penalty: float | None = Field(default=None, ge=0, le=0)
    frequency_penalty: float | None = Field(default=None, ge=0, le=0)

    def sampling(self) -> Sampling:
        temperature = 1.0 if self.temperature is None else self.temperature
        return Sampling(temperature, max(self.top_k or 0, 0), self.top_p or 1.0, self.min_p or 0.0, self.logprobs)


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


def generate_response(request: GenerateRequest, sequence: Sequence) -> Json:
    wants_logprobs = sequence.sampling.logprobs is not None
    choice = {
        "token_ids": sequence.output_ids,
        "sampling_mask": [t.candidates for t in sequence.output] if sequence.output[0].candidates else None,
        "logprobs": {"content": [_generate_logprobs(token) for token in sequence.output]} if wants_logprobs else None,
    }
    return {"request_id": f"generate-tokens-{uuid.uuid4().hex}", **_envelope(request.model, sequence, choice)}


def completion_response(request: CompletionRequest, sequence: Sequence, tokenizer: Any) -> Json:
    def name(id: int) -> str:
        return f"token_id:{id}" if request.return_tokens_as_token_ids else tokenizer.decode([id])

    logprobs = {
        "tokens": [name(token.id) for token in sequence.output],
        "token_logprobs": [token.logprob for token in sequence.output],
        "top_logprobs": [{name(id): p for id, p in ({t.id: t.logprob} | t.top).items()} for t in sequence.output],
    }
    choice = {
        "text": _text(sequence, tokenizer),
        "logprobs": None if request.logprobs is None else logprobs,
        "token_ids": sequence.output_ids if request.return_token_ids else None,
        "prompt_token_ids": sequence.prompt_ids if request.return_token_ids else None,
    }
    return {"id": f"cmpl-{uuid.uuid4().hex}", "object": "text_completion", **_envelope(request.model, sequence, choice)}


def chat_response(request: ChatRequest, sequence: Sequence, tokenizer: Any) -> Json:
    choice = {"message": {"role": "assistant", "content": _text(sequence, tokenizer)}, "logprobs": None}
    envelope = _envelope(request.model, sequence, choice)
    return {"id": f"chatcmpl-{uuid.uuid4().hex}", "object": "chat.completion", **envelope}


def _text(sequence: Sequence, tokenizer: Any) -> str:
    ids = sequence.output_ids
    return tokenizer.decode(ids[:-1] if sequence.finish_reason == "stop" else ids, skip_special_tokens=True)


def _generate_logprobs(token: Token) -> Json:
    """The sampled token comes first among its candidates, wherever it ranks."""
    sampled = {"token_id": token.id, "logprob": token.logprob, "rank": token.rank}
    ranked = [{"token_id": id, "logprob": p, "rank": rank} for rank, (id, p) in enumerate(token.top.items(), start=1)]
    return {**sampled, "top_logprobs": [sampled, *(entry for entry in ranked if entry["token_id"] != token.id)]}


def _envelope(model: str, sequence: Sequence, choice: Json) -> Json:
    return {
        "model": model,
        "created": int(time.time()),
        "choices": [{"index": 0, "finish_reason": sequence.finish_reason, **choice}],
        "usage": {
            "prompt_tokens": len(sequence.prompt_ids),
            "completion_tokens": len(sequence.output),
            "total_tokens": len(sequence.ids),
        },
    }
