"""Validates SARIF files against the OASIS 2.1.0 schema: python scripts/check_sarif.py SCHEMA FILE...

The schema is `sarif-2.1/schema/sarif-schema-2.1.0.json` in the repository oasis-tcs/sarif-spec.
"""

import argparse
import json
import sys
from pathlib import Path

from jsonschema import validators


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("schema", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    args = parser.parse_args()
    schema = json.loads(args.schema.read_bytes())
    kind = validators.validator_for(schema)
    validator, is_valid = kind(schema, format_checker=kind.FORMAT_CHECKER), True
    for file in args.files:
        errors = [
            f"{error.json_path}: {error.message}" for error in validator.iter_errors(json.loads(file.read_bytes()))
        ]
        print(f"{file}: {'invalid' if errors else 'valid'}", *errors, sep="\n  ")
        is_valid &= not errors
    sys.exit(not is_valid)


if __name__ == "__main__":
    main()
