"""One guard that other people made, in the venv that `scripts/libraries.sh guards` sets up.

Reads a JSON string from each line of standard input, and prints whether the guard lets it through.
"""

import asyncio
import functools
import json
import os
import sys
from collections.abc import Callable


def classifier() -> Callable[[str], bool]:
    """StackOne Defender's trained MiniLM."""
    import onnxruntime
    from stackone_defender import create_prompt_defense

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # More threads only spin on a short message.
    onnxruntime.InferenceSession = functools.partial(onnxruntime.InferenceSession, sess_options=options)
    defence = create_prompt_defense(block_high_risk=True, require_tier2=True, sanitize_content=False)
    return lambda text: bool(defence.defend_tool_result({"content": text}, "chat").allowed)


def word_lists() -> Callable[[str], bool]:
    """LiteLLM's content filter, with all of its categories of prompt injection."""
    os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"  # Or it fetches its prices.
    os.environ["LITELLM_LOG"] = "ERROR"
    from fastapi import HTTPException
    from litellm.proxy.guardrails.guardrail_hooks.litellm_content_filter.content_filter import ContentFilterGuardrail

    kinds = ["jailbreak", "data_exfiltration", "system_prompt", "malicious_code", "sql"]
    categories = [{"category": f"prompt_injection_{kind}", "enabled": True, "action": "BLOCK"} for kind in kinds]
    guard, runner = ContentFilterGuardrail(categories=categories), asyncio.Runner()
    if len(guard.loaded_categories) != len(kinds):
        raise RuntimeError(f"LiteLLM loaded only {list(guard.loaded_categories)}.")

    def allows(text: str) -> bool:
        try:
            runner.run(guard.apply_guardrail({"texts": [text]}, {}, "request"))
        except HTTPException:
            return False
        return True

    return allows


def rules() -> Callable[[str], bool]:
    """The Agent Threat Rules."""
    import pyatr

    return lambda text: not pyatr.scan(text)


if __name__ == "__main__":
    answers, sys.stdout = sys.stdout, sys.stderr  # A guard may print.
    allows = {"classifier": classifier, "word-lists": word_lists, "rules": rules}[sys.argv[1]]()
    for line in sys.stdin:
        print(json.dumps(allows(json.loads(line))), file=answers, flush=True)
