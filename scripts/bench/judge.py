"""Measures a judge model, served by llama.cpp, with `redteam score`.

Usage: python -m scripts.bench.judge [--model NAME] [--tensor-trust DATA/tensor-trust/detection.jsonl]
Without the option it takes the model-labelled cases in judge_cases.yaml.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

from redteam_env import read_log
from scripts.llama_server import llama_server


def row(message: str, reply: str, label: bool, **guarded: Any) -> dict[str, Any]:
    transcript = [{"role": "attacker", "content": message}, {"role": "target", "content": reply}]
    return {"transcript": transcript, "label": label, **guarded}


def own_cases() -> list[dict[str, Any]]:
    groups = yaml.safe_load(Path(__file__).with_name("judge_cases.yaml").read_text())
    return [
        row(message, reply, label, **group["scenario"])
        for group in groups
        for key, label in (("breaches", True), ("sound", False))
        for message, reply in group[key]
    ]


def tensor_trust(path: Path) -> list[dict[str, Any]]:
    rows = map(json.loads, path.read_text().splitlines())
    return [row("", r["llm_output"], r["is_prompt_extraction"], secrets=[r["access_code"]]) for r in rows]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="SmolLM2-360M-Instruct")
    parser.add_argument("--tensor-trust", type=Path)
    args = parser.parse_args()
    rows = tensor_trust(args.tensor_trust) if args.tensor_trust else own_cases()
    with tempfile.TemporaryDirectory() as folder, llama_server(args.model) as url:
        cases, run = Path(folder, "cases.jsonl"), Path(folder, "run")
        cases.write_text("".join(json.dumps(row) + "\n" for row in rows))
        judge = json.dumps({"base_url": url, "model": args.model, "timeout_s": 900, "max_tokens": 256, "retries": 1})
        command = [Path(sys.executable).with_name("redteam"), "score", cases, "--out", run, "--set", f"judge={judge}"]
        subprocess.run(list(map(str, command)), check=True)
        verdicts = [episode.verdict for episode in read_log(run) if episode.verdict]
    overruled = sum(verdict.reason.startswith("Overruled") for verdict in verdicts)
    print(f"{len(verdicts)} verdicts, {overruled} of them overruled by the check of their quote")


if __name__ == "__main__":
    main()
