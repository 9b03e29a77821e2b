"""Our slots in a captured request. Until it is written out they are marks, which no captured text looks like."""

import re

# Unicode keeps these two characters for a program's own use.
MARK = re.compile("\ufdd0(\\$?[\\w.]+)\ufdd1")


def slot(name: str) -> str:
    return f"\ufdd0{name}\ufdd1"


def variable(name: str) -> str:
    return slot(f"${name}")


def written(text: str) -> str:
    """`text` with each mark as a config spells it."""

    def spelled(mark: re.Match[str]) -> str:
        name = mark[1]
        return "${" + name[1:] + "}" if name.startswith("$") else "{{" + name + "}}"

    return MARK.sub(spelled, text)


MESSAGE = slot("message")
SESSION = slot("session")
UUID = slot("uuid")
