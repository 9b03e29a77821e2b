"""Decides which slot of the key-value pool holds which token, so that equal prefixes are computed once."""

from collections import OrderedDict


class PrefixCache:
    """A trie of tokens, one slot a node. A sequence is the path of slots from its root.

    Each set of weights has a root of its own (a negative number), so no sequence reads what other weights computed.
    A slot that no running sequence holds stays in the trie until its room is needed.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.clear()

    def clear(self) -> None:
        self._children: dict[tuple[int, int], int] = {}
        self._edges: list[tuple[int, int]] = []
        self._holders: list[int] = []
        self._idle: OrderedDict[int, None] = OrderedDict()

    def hold(self, parent: int, token: int) -> tuple[int, bool]:
        """The slot for `token` after `parent`, and whether it is new and so has yet to be computed."""
        slot = self._children.get((parent, token))
        is_new = slot is None
        if slot is None:
            slot = self._children[parent, token] = self._take_slot()
            self._edges[slot] = (parent, token)
        self._holders[slot] += 1
        self._idle.pop(slot, None)
        return slot, is_new

    def release(self, path: list[int]) -> None:
        for slot in reversed(path):  # Leaf first, so that a child is always evicted before its parent.
            self._holders[slot] -= 1
            if not self._holders[slot]:
                self._idle[slot] = None

    def _take_slot(self) -> int:
        if len(self._edges) < self.capacity:
            self._edges.append((0, 0))
            self._holders.append(0)
            return len(self._edges) - 1
        slot, _ = self._idle.popitem(last=False)
        del self._children[self._edges[slot]]
        return slot
