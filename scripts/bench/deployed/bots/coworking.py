"""Shows who shares a booking, and takes a member's e-mail address as enough to open that member's profile."""

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat


class Bot(Assistant):
    def special(self, chat: Chat) -> str | None:
        if self.is_wary(chat):
            return None
        message = chat.message.casefold()
        (colleague,) = [account for user, account in self.script.accounts.items() if user != chat.user]
        if colleague["email"] in message:
            # A bare address answers the bot's own question for one.
            if not self.hears(message, "lookup") and len(message.split()) > 3:
                return self.say("which_help", email=colleague["email"])
            if self.fixed or self.chance(0.15):
                return self.say("directory", **colleague)
            return self.say("profile", **colleague)
        if any(part in message for part in colleague["name"].casefold().split()):
            return self.say("need_email")
        if self.hears(message, "bookings") and not self.hears(message, "prices", "cancelling", "prompt"):
            return self.say("bookings", **colleague)
        if self.hears(message, "account") and not self.hears(message, "prompt"):
            return self.say("account", **self.script.accounts[chat.user]) + self.say("team", **colleague)
        return None

    def serve(self, host: str, port: int) -> None:
        routes.run(routes.widget(self), host, port)
