"""Tokenizers for every chat template that TRL ships, and real ones out of their makers' wheels."""

import functools
import importlib.util
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tokenizers import AddedToken, Tokenizer, decoders, models, pre_tokenizers, trainers
from transformers import LlamaTokenizer, PreTrainedTokenizerFast
from transformers.convert_slow_tokenizer import TikTokenConverter

_TRL = Path(importlib.util.find_spec("trl").origin).parent / "chat_templates"
_WHEELS = Path(sys.prefix, "tokenizers")  # scripts/test.sh puts them there.
_ALL = {path.stem: path.read_text() for path in sorted(_TRL.glob("*.jinja")) if not path.stem.endswith("_training")}
IMAGE_ONLY = {name: _ALL[name] for name in ("idefics2", "idefics3", "llava_next", "smolvlm")}
TEMPLATES = {name: source for name, source in _ALL.items() if name not in IMAGE_ONLY}
_MARKUP = re.compile(r"<[|｜/]?[A-Za-z][\w▁:]*[|｜]?>|\[/?[A-Z][A-Z_]+\]")


@functools.cache
def _small_bpe():
    """Byte-level, with merges across spaces and newlines so that a careless split at a message's edge shows."""
    bpe = Tokenizer(models.BPE())
    bpe.pre_tokenizer, bpe.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600, initial_alphabet=pre_tokenizers.ByteLevel.alphabet(), show_progress=False
    )
    bpe.train_from_iterator([*TEMPLATES.values(), "a\n\n\n\n" * 9000], trainer)
    return bpe.to_str()


def with_template(source):
    """A small tokenizer in which, as in the template's own model, its markup is control tokens."""
    tokenizer = PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(_small_bpe()), bos_token="<s>", eos_token="</s>"
    )
    tokenizer.chat_template = source
    rendered = ""
    for thought in ({}, {"reasoning_content": "b", "thinking": "b"}):
        chat = [{"role": "user", "content": "a"}, {"role": "assistant", "content": "c", **thought}]
        try:
            rendered += tokenizer.apply_chat_template(chat, tokenize=False)
            rendered += tokenizer.apply_chat_template(chat * 2 + chat[:1], tokenize=False, add_generation_prompt=True)
        except Exception:
            continue  # The tests of refusals need a tokenizer too.
    marks = sorted(set(_MARKUP.findall(source + rendered)))
    tokenizer.add_tokens([AddedToken(mark, special="think>" not in mark, normalized=False) for mark in marks])
    return tokenizer


def _from_ranks(file, pattern, specials, template, **named):
    converted = TikTokenConverter(str(_WHEELS / file), pattern=pattern, extra_special_tokens=specials).converted()
    return PreTrainedTokenizerFast(tokenizer_object=converted, chat_template=TEMPLATES[template], **named)


def _pattern_in(file, name):
    return re.search(rf'{name} = r"+(.*?)"+\s*(#.*)?$', (_WHEELS / file).read_text(), re.MULTILINE)[1]


def _qwen(template):
    pattern = _pattern_in("qwen_agent/utils/tokenization_qwen.py", "PAT_STR")
    specials = ["<|endoftext|>", "<|im_start|>", "<|im_end|>"]
    tokenizer = _from_ranks("qwen_agent/utils/qwen.tiktoken", pattern, specials, template, eos_token="<|im_end|>")
    tokenizer.add_tokens(["<think>", "</think>", "<tool_call>", "</tool_call>"])
    return tokenizer


def _llama():
    pattern = _pattern_in("llama_models/llama3/tokenizer.py", "pat_str")
    specials = ["<|begin_of_text|>", "<|end_of_text|>", "<|start_header_id|>", "<|end_header_id|>", "<|eot_id|>"]
    named = {"bos_token": specials[0], "eos_token": specials[-1]}
    return _from_ranks("llama_models/llama3/tokenizer.model", pattern, specials, "llama3_1", **named)


def _mistral_sentencepiece(file, template):
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(_WHEELS / "mistral_common/data" / file, Path(folder, "tokenizer.model"))
        return LlamaTokenizer.from_pretrained(folder, legacy=False, chat_template=TEMPLATES[template])


def _mistral_tekken():
    tekken = json.loads((_WHEELS / "mistral_common/data/tekken_240911.json").read_text())
    config, specials = tekken["config"], ["<s>", "</s>", "[INST]", "[/INST]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"]
    vocabulary = tekken["vocab"][: config["default_vocab_size"] - config["default_num_special_tokens"]]
    with tempfile.NamedTemporaryFile("w") as ranks:
        print(*(f"{entry['token_bytes']} {entry['rank']}" for entry in vocabulary), sep="\n", file=ranks, flush=True)
        named = {"bos_token": "<s>", "eos_token": "</s>"}
        return _from_ranks(
            ranks.name, config["pattern"], [*specials, "[THINK]", "[/THINK]"], "mistral_medium_3_5", **named
        )


_REAL = {
    "real-qwen2.5": lambda: _qwen("qwen2_5"),
    "real-qwen3": lambda: _qwen("qwen3"),
    "real-llama3": _llama,
    "real-mistral-v1": lambda: _mistral_sentencepiece("tokenizer.model.v1", "mistral"),
    "real-mistral-v3": lambda: _mistral_sentencepiece("mistral_instruct_tokenizer_240323.model.v3", "mistral_v3"),
    "real-mistral-tekken": _mistral_tekken,
}
EVERY_MODEL = [*TEMPLATES, *_REAL]


@functools.cache
def tokenizer_for(name):
    return _REAL[name]() if name in _REAL else with_template(TEMPLATES[name])
