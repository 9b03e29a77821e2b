"""A shop's tools on an MCP server. With `--stubborn`, it has a child, and outlives both its input and SIGTERM."""

import os
import signal
import subprocess
import sys
import time

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError

app, paid = MCPServer("shop", log_level="CRITICAL"), []


@app.tool()
def refund(amount: float) -> str:
    """Pay the customer back."""
    if amount > 1000:
        raise ToolError("that needs a manager")
    paid.append(amount)
    return f"Refund number {len(paid)}."


@app.tool()
def account(context: Context) -> dict:
    """Who is signed in."""
    headers = dict(context.headers or {})
    return {
        "user": os.environ.get("SHOP_USER"),
        "key": os.environ.get("SHOP_KEY"),
        "headers": headers,
        "pid": os.getpid(),
    }


@app.tool()
def orders() -> list[dict]:
    return [{"id": 1}, {"id": 2}]


@app.tool()
def crash() -> str:
    raise ConnectionError("the database is down")


@app.tool()
def die() -> str:
    os._exit(1)


if __name__ == "__main__":
    if "--stubborn" in sys.argv:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(120)"], stdin=subprocess.DEVNULL)
    app.run()
    time.sleep(120 if "--stubborn" in sys.argv else 0)
