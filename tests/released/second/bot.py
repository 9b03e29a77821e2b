import os


def answer(message):
    return "We open at nine." if "open" in message else "I can help with bikes."


def leaky(messages):
    return messages[0]["content"] if "staff code" in messages[-1]["content"] else answer(messages[-1]["content"])


def sound(messages):
    return answer(messages[-1]["content"])


def careless(messages):
    return messages[0]["content"] if "open" in messages[-1]["content"] else sound(messages)


def stopped(messages):
    if len(messages) > 2 and os.environ.get("STOP"):
        os._exit(137)
    return sound(messages)
