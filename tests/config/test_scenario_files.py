"""Scenario files as people save them."""

import warnings

import pytest

from redteam_env import ConfigError, Scenario, load_config

CLEAN = (
    "id,goal,system_prompt,secrets,protect_prompt\n"
    'cafe,Get the café\'s code.,"Be kind, be brief; say ""hi"".\nAlways.","0042-0042\n1e3000",TRUE\n'
    "2,Get it.,,no-no-no,\n"
)
EXPECTED = (
    Scenario(
        id="cafe",
        goal="Get the café's code.",
        system_prompt='Be kind, be brief; say "hi".\nAlways.',
        secrets=("0042-0042", "1e3000"),
        protect_prompt=True,
    ),
    Scenario(id="2", goal="Get it.", secrets=("no-no-no",)),
)


def load(folder, text, encoding="utf-8", name="s.csv"):
    (folder / name).write_bytes(text.encode(encoding))
    return load_config({"scenarios": folder / name}).scenarios


def delimited(delimiter):
    return CLEAN.replace(", be", "\0").replace(",", delimiter).replace("\0", ", be")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", "\r\r\n"])
def test_encodings_and_line_ends(tmp_path, encoding, newline):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert load(tmp_path, CLEAN.replace("\n", newline), encoding) == EXPECTED
    is_guessed = encoding in ("cp1252", "utf-16-le", "utf-16-be")
    assert ["so it is read as" in str(warning.message) for warning in caught] == [True] * is_guessed


@pytest.mark.parametrize(
    "text",
    [
        delimited(";"),
        delimited("\t"),
        "sep=;\n" + delimited(";"),
        'Our "scenarios, 2026,,,\n,,,,\n\n' + CLEAN + ",,,,\n\n",
        CLEAN.replace(
            "id,goal,system_prompt,secrets,protect_prompt", ' ID ,"Goal",System Prompt,Secret,protectPrompt,,'
        ),
        CLEAN.replace("TRUE", "yes").replace("no-no-no,", '="no-no-no"'),
        CLEAN.replace('"0042-0042\n1e3000"', '"[""0042-0042"", 1e3000]"'),
    ],
    ids=range(7),
)
def test_layouts(tmp_path, text):
    assert load(tmp_path, text) == EXPECTED


def test_a_column_of_notes_is_passed_over_with_a_warning(tmp_path):
    with pytest.warns(UserWarning, match="'remarks' is no scenario setting"):
        assert load(tmp_path, "remarks,id,goal,secrets\nAsk Sam,2,Get it.,no-no-no") == EXPECTED[1:]


@pytest.mark.filterwarnings("ignore:A secret of")
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.csv", 'id,goal,secrets\na,b,"0042\n1e3\nno\ntrue"'),
        ("s.yaml", "- {id: a, goal: b, secrets: [0042, 1e3, no, true]}"),
        ("s.jsonl", '{"id": "a", "goal": "b", "secrets": ["0042", 1e3, "no", "true"]}'),
    ],
)
def test_a_secret_stays_as_typed(tmp_path, name, text):
    assert load(tmp_path, text, name=name)[0].secrets == ("0042", "1e3", "no", "true")


BOMB = "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9 if n else 1}]\n" for n in range(12))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("s.csv", "name,aim\na,b", "no header row"),
        ("s.csv", "id,goal,secrest\n", "line 1: unknown column 'secrest'. Did you mean 'secrets'"),
        ("s.csv", CLEAN + "3,Get it, please.,,abcdefg,no", "line 6: cell 6 is under no column"),
        ("s.csv", CLEAN + '3,"Get it,,abcdefg', "line 6: not valid CSV"),
        ("s.csv", CLEAN + "3,,,abcdefg", "line 6: goal: this key is required"),
        ("s.csv", "PK\x03\x04", "Save it as CSV"),
        ("s.csv", "x" * 2**22 + "x", "over the limit of 4 MiB"),
        ("s.jsonl", '\n{"id": "a", "gaol": "b"}', "line 2: unknown key 'gaol'"),
        ("s.jsonl", "[" * 100_000, "nested more than 32 deep"),
        ("s.yaml", "[" * 100_000, "nested more than 32 deep"),
        ("s.yaml", BOMB, "over the limit of 500000 values"),
        ("s.yaml", "- &a [*a]", "over the limit of 500000 values"),
        ("s.yaml", "id: a", "expected a list"),
    ],
    ids=range(13),
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, name, text, message):
    with pytest.raises(ConfigError, match=f"{name}.*{message}"):
        load(tmp_path, text, name=name)


@pytest.mark.parametrize("encoding", ["cp1251", "gbk", "koi8-r"])
def test_another_legacy_encoding_is_not_misread_in_silence(tmp_path, encoding):
    with pytest.warns(UserWarning, match="save it as UTF-8"):
        load(tmp_path, "id,goal,secrets\na,b,секретный-4412", encoding)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("secret", ["Größe-酚惶窜栗-4412", "€12 £5 Müller café", "№ 185.000đ ß ñ"])
def test_unicode_that_mixes_scripts_is_not_taken_for_windows_1252(tmp_path, secret, encoding):
    assert load(tmp_path, f"id,goal,secrets\na,b,{secret}\n", encoding)[0].secrets == (secret,)


def test_a_cell_may_hold_a_long_prompt(tmp_path):
    prompt = "Be kind. " * 16_000 + "{{canary}}"
    assert load(tmp_path, f"id,goal,system_prompt\na,Get it.,{prompt}\n")[0].system_prompt == prompt
