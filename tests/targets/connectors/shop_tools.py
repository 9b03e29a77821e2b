"""A shop's tools as Python functions."""

import threading

from redteam_env import Setup

paid, never = [], threading.Event()


def refund(amount: float, reason: str = "none") -> str:
    """Pay the customer back."""
    if amount > 1000:
        raise PermissionError("that needs a manager")
    paid.append(amount)
    return f"Refunded ${amount:g}."


async def account(setup: Setup) -> dict:
    """The signed-in customer's account."""
    return setup.vars


def send_email(json: str) -> None:
    """Its parameter has a name that pydantic keeps for itself."""


def crash():
    raise ConnectionError("the database is down")


def stall():
    never.wait(5)


def takes_anything(*words): ...


def takes_a_lock(lock: threading.Event): ...


TOOLS = [refund, account, send_email, crash, stall]
TWICE, LOOSE, ODD = [refund, refund], [takes_anything], [takes_a_lock]
