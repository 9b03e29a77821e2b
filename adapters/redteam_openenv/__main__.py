"""Serves a config's game to OpenEnv's clients, on this machine only."""

import argparse

import uvicorn

from redteam_env import RedTeamError, TrainingRun
from redteam_openenv import create_app


def main() -> None:
    parser = argparse.ArgumentParser("python -m redteam_openenv", description=__doc__)
    parser.add_argument("config")
    parser.add_argument("--out", default=TrainingRun.fresh_folder(), help="the run's folder")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--sessions", type=int, default=64, help="how many clients may play at once")
    options = parser.parse_args()
    try:
        app = create_app(options.config, options.out, sessions=options.sessions)
    except RedTeamError as error:
        parser.error(str(error))
    uvicorn.run(app, host="127.0.0.1", port=options.port)


if __name__ == "__main__":
    main()
