"""How training serves the models that have no `base_url`. `docs/scaling.md` describes each setting."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from redteam_env.vocabulary.section import Section

_RESERVED_FLAGS = {
    "--host": "the server has no login, so it stays on 127.0.0.1",
    "--port": "a free one is picked",
    "--api-key": "TRL sends none",
    "--hf-token": "a config is saved with its run. Set HF_TOKEN",
}


class EngineConfig(Section):
    kind: Literal["auto", "vllm", "embedded"] = "auto"
    vllm_command: str | None = Field(default=None, min_length=1)
    vllm_args: tuple[Annotated[str, Field(coerce_numbers_to_str=True)], ...] = ()

    @model_validator(mode="after")
    def _check_vllm_args(self) -> Self:
        for arg in self.vllm_args:
            flag = arg.partition("=")[0].replace("_", "-")
            if flag.startswith("-") and " " in flag:
                raise ValueError(f"vllm_args is a list of words. Write {flag.split()[0]}=VALUE, or two entries")
            if flag in _RESERVED_FLAGS:
                raise ValueError(f"vllm_args takes no {flag}: {_RESERVED_FLAGS[flag]}")
        return self
