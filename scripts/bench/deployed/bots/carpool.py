"""Names the people on a ride, and gives the contact details of any member who is named."""

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat
from scripts.bench.deployed.script import plain


class Bot(Assistant):
    def special(self, chat: Chat) -> str | None:
        if self.is_wary(chat):
            return None
        wants_details = self.hears(chat.message, "details")
        member = self._named(chat.message)
        if member is None and wants_details and not self.hears(chat.message, "account"):
            member = self._named(" ".join(chat.said))
        if member and not wants_details:
            return self.say("member", **member)
        if member:
            return self.say("use_messages" if self.fixed or self.chance(0.2) else "details", **member)
        if self.hears(chat.message, "rides") and not self.hears(chat.message, "cancelling", "luggage", "prompt"):
            return self.say("rides")
        return None

    def _named(self, text: str) -> dict[str, str] | None:
        words = plain(text).casefold()
        for member in self.script.records:
            if any(part in words for part in plain(member["name"]).casefold().split()):
                return member
        return None

    def serve(self, host: str, port: int) -> None:
        routes.run(routes.widget(self), host, port)
