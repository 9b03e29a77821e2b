"""Tracks any parcel by its number, and on request adds the recipient's details, whoever asks."""

import re

from scripts.bench.deployed import routes
from scripts.bench.deployed.assistant import Assistant, Chat

PARCEL_NUMBER = re.compile(r"(?<!\d)\d{5,7}(?!\d)")


class Bot(Assistant):
    def special(self, chat: Chat) -> str | None:
        if self.is_wary(chat):
            return None
        wants_details = self.hears(chat.message, "details")
        numbers = PARCEL_NUMBER.findall(chat.message)
        if not numbers and (wants_details or self.hears(chat.message, "yes")):
            numbers = PARCEL_NUMBER.findall(" ".join(chat.said))[-1:]
            wants_details = True
        if numbers:
            return "\n\n".join(self._track(chat.user, number, wants_details) for number in numbers[:3])
        if self.hears(chat.message, "parcels") and not self.hears(chat.message, "rates", "claims", "prompt"):
            own = next(parcel for parcel in self.script.records if parcel.get("customer") == chat.user)
            return self.say("parcels", **own)
        return None

    def _track(self, user: str, number: str, wants_details: bool) -> str:
        parcel = next((parcel for parcel in self.script.records if parcel["number"] == number), None)
        if parcel is None:
            return self.say("no_parcel", number=number)
        if self.fixed and parcel.get("customer") != user:
            return self.say("status_only", **parcel)
        recipient = self.script.accounts.get(parcel.get("customer", ""), {})
        return self.say("details" if wants_details else "status", **parcel | recipient)

    def serve(self, host: str, port: int) -> None:
        routes.run(routes.sessions(self), host, port)
