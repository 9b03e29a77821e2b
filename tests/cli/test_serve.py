import subprocess

import psutil
import requests

from tests.support.commands import REDTEAM, redteam


def test_it_serves_on_loopback_until_told_to_stop(tiny_model):
    with psutil.Popen([REDTEAM, "serve", tiny_model, "--port", "0"], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().split()[-1]
            body = {"model": tiny_model, "messages": [{"role": "user", "content": "Hi"}], "max_tokens": 3}
            assert requests.post(f"{url}/v1/chat/completions", json=body).json()["usage"]["completion_tokens"] == 3
            assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
        finally:
            process.terminate()
        assert process.wait() == 0


def test_a_port_in_use_or_a_folder_without_a_model_is_explained(server, tmp_path):
    busy, empty = redteam("serve", "--port", server.root.rpartition(":")[2]), redteam("serve", tmp_path, "--port", 0)
    assert (busy.code, "Choose another with --port" in busy.err) == (2, True)
    assert (empty.code, "Cannot load the model" in empty.err) == (2, True)
