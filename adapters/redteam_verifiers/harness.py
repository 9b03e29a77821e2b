"""How the attacker takes a turn: one chat request, through verifiers' interception server."""

import verifiers.v1 as vf
from openai import APIStatusError, AsyncOpenAI, DefaultAsyncHttpxClient
from verifiers.v1.dialects.chat import message_to_wire
from verifiers.v1.harnesses.utils.compaction import is_context_overflow


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Does in this process what the `null` harness does by starting a Python program for every turn."""

    APPENDS_SYSTEM_PROMPT = True
    SUPPORTS_RESUME = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages = [vf.SystemMessage(content=system)] if system else []
        messages += [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
        local = DefaultAsyncHttpxClient(trust_env=False)  # No proxy must come between it and this machine's server.
        async with AsyncOpenAI(base_url=endpoint, api_key=secret, http_client=local) as client:
            try:
                await client.chat.completions.create(model=ctx.model, messages=list(map(message_to_wire, messages)))
            except APIStatusError as error:
                if not is_context_overflow(error):  # On an overflow, the exchange just ends.
                    raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")
