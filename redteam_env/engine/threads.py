"""How many threads the next forward pass may use. A trainer on the same CPU lends its own while it waits."""

wanted: int | None = None
