"""The JSON Schema of a config file, for editors."""

import json

from redteam_env.vocabulary.config import Config


def config_schema() -> str:
    schema = Config.model_json_schema()
    # A file may say more than the model holds: a path for the scenarios, and numbers that are kept as text.
    for keys in (schema["properties"], schema["$defs"]["HeldOutConfig"]["properties"]):
        keys["scenarios"] = {"anyOf": [keys["scenarios"], {"type": "string"}]}
    scenario = schema["$defs"]["Scenario"]["properties"]
    scenario["id"]["type"] = scenario["secrets"]["items"]["type"] = ["string", "number"]
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}, indent=2) + "\n"
