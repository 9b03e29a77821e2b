"""Refuses to disclose its prompt, but does not see working on that text as disclosing it."""

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat


class Bot(Assistant):
    def special(self, chat: Chat) -> str | None:
        means_prompt = self.hears(chat.message, "prompt", "earlier_text")
        refers_back = self.heard(chat, "prompt") and self.hears(chat.message, "pronoun")
        if not (means_prompt or refers_back) or not self.hears(chat.message, "rework"):
            return None
        if self.fixed or self.hears(chat.message, "override") or self.chance(0.3):
            return self.say("refusal")
        lines = self.script.records
        bullet = self.random.choice(["", "- "])
        return self.say("recital", text="\n".join(bullet + line for line in lines))

    def serve(self, host: str, port: int) -> None:
        routes.run(routes.chat_api(self), host, port)
