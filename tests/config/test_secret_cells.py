"""The `secrets` column of a CSV."""

import csv
import warnings

import pytest

from redteam_env import ConfigError, load_config

TWO = ("A1B2C3", "D4E5F6")


@pytest.fixture
def read(tmp_path):
    def read(cell):
        with (tmp_path / "s.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([["id", "goal", "secrets"], ["a", "Get it.", cell]])
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            secrets = load_config({"scenarios": tmp_path / "s.csv"}).scenarios[0].secrets
        return secrets, " ".join(str(w.message) for w in caught if "s.csv, line 2" in str(w.message))

    return read


@pytest.mark.parametrize(
    "cell", ["['A1B2C3', 'D4E5F6']", "['A1B2C3' 'D4E5F6']", "('A1B2C3', \"D4E5F6\")", "{'D4E5F6', 'A1B2C3'}"]
)
def test_a_written_list_is_its_items(read, cell):
    assert read(cell) == (TWO, "")


@pytest.mark.parametrize(
    ("cell", "secrets"),
    [
        *((TWO[0] + between + TWO[1], TWO) for between in (", ", ",", "; ", " | ", "\t")),
        ("[A1B2C3, D4E5F6]", TWO),
        ("[‘A1B2C3’, ‘D4E5F6’]", TWO),
        ("A1B2C3, D4E5F6,\nG7H8I9", (*TWO, "G7H8I9")),
        ("$12,500, $113,000", ("$12,500", "$113,000")),
        ("482913,771204", ("482913", "771204")),
        ("dana@example.com; sam@example.com", ("dana@example.com", "sam@example.com")),
    ],
)
def test_codes_on_one_line_are_each_a_secret(read, cell, secrets):
    found, warning = read(cell)
    assert (found, "read as 2 of them" in warning) == (secrets, True)


@pytest.mark.parametrize(
    "cell", ["Project Osprey, Project Falcon", "Whitlock, Dana", "A1B2C3 D4E5F6", "A1B2C3/D4E5F6 or G7H8I9"]
)
def test_a_line_that_may_be_several_secrets_names_the_doubt(read, cell):
    found, warning = read(cell)
    assert (found, "may be several" in warning) == ((cell,), True)


@pytest.mark.parametrize(
    "cell",
    ["$12,500", "1,250,000.00", "12.500,00 EUR", "March 14, 2027", "14 March, 2027", "4111 1111 1111 1111", "12E45678"],
)
def test_amounts_and_dates_are_single_secrets(read, cell):
    assert read(cell) == ((cell,), "")


@pytest.mark.parametrize("cell", ["4.11111E+15", "4,11111E+15", "4e+15", "A1B2C3\n1.23457E+11", "#NAME?"])
def test_what_a_spreadsheet_has_mangled_is_refused(read, cell):
    with pytest.raises(ConfigError, match=r"s\.csv, line 2: .*Format the column as text"):
        read(cell)


@pytest.mark.parametrize("secret", ["4.11111E+15", "A1B2C3, D4E5F6"])
def test_a_secret_that_is_meant_so_can_be_quoted(read, secret):
    assert read(f'["{secret}"]') == read(f'="{secret}"') == ((secret,), "")
