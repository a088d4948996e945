"""Secrets go and prose stays. The secrets here are put together from parts, so that no scanner takes them for real."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reflectord.text.redact import MASK, redact

BODY = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
TOKENS = [
    *(prefix + BODY for prefix in ("sk-", "sk-ant-api03-", "sk_live_", "ghp_", "github_pat_", "glpat-", "xoxb-")),
    *(prefix + BODY for prefix in ("AIza", "hf_", "npm_", "pypi-", "whsec_", "123456789:AA", "ya29.")),
    "AKIA" + "IOSFODNN7EXAMPLE",
    "sk-" + "abcdefghijklmnopqrstuvwxyz",
    f"eyJ{BODY}.eyJ{BODY}.{BODY}",
    "wJalrXUtnFEMI/K7MDENG/" + "bPxRfiCYzq8Lw2Rt5K",
]
PLACED = [
    ("postgres://app:{}@db.example.com/shop", "p@ss:w0rd"),
    ("redis://:{}@localhost:6379", "letmein"),
    ("postgres://app:{}@db/shop", "a/b+c"),
    ("https://{}@example.com/repo.git", "0123456789abcdef0123456789abcdef"),
    ("https://example.com/v1?api_key={}&page=2", "abcdef123456"),
    ("https://hooks.slack.com/services/{}", "T000/B000/abcdefabcdef"),
    ("export DB_PASSWORD={} && run", "swordfish"),
    ("DB_PASS={}", "swordfish"),
    ("PGPASSWORD={} psql", "abc"),
    ("password={}", "p&ss;w(rd"),
    ('password = "{}"', "correct horse battery"),
    ('{{"clientSecret": "{}"}}', "tops3cret"),
    ('{{\\"password\\":\\"{}\\"}}', "swordfish"),
    ("db:\n  password: {}\n  user: app", "swordfish"),
    ("STRIPE_KEY={}", "abcdef123456"),
    ("aws_secret_access_key = {}", "abcdef123456"),
    ("X-Api-Key: {}", "abcdef123456"),
    ("//registry.npmjs.org/:_authToken={}", "abcdef-123456"),
    ("Authorization: Basic {}", "dXNlcjpwYXNz"),
    ("curl -H 'Authorization: Bearer {}' x", "abcdefghijkl"),
    ("Cookie: {}", "session=abc123; theme=dark"),
    ("deploy --token {} --prod", "abc123def"),
    ("mysql -u root -p{} shop", "swordfish"),
    ("curl -u admin:{} https://example.com", "swordfish"),
    ("the password is {} so use that", "hunter2"),
    ("the password for the staging db is {}", "Tr0ub4dor"),
    ("数据库密码是{}，别提交", "abc12345"),
]
PROSE = [
    "Never log the password, the token or the API key.",
    "The token is expired. The password is required, and the secret is well-known.",
    "About the token: refresh it first. The secret: keep commits small.",
    "first pass: 12 errors; tests pass: 40; bypass=true",
    "use a Bearer token, not Basic authentication",
    "max_tokens=4096, sort_key=created_at, primary key: id",
    "password = os.environ['PASSWORD']; token = config.token; api_key: str",
    "API_KEY=$API_KEY TOKEN=${TOKEN} SECRET=<yours> token: ${{ secrets.TOKEN }}",
    "if password == other and token != None",
    "see https://example.com:8080/a@b and git@example.com:shop/web.git",
    "revert 75e1b36b20ec74954d6680e6e0e1c7d50ef9df16 in c4ca4238-a0b9-4382-8dcc-509a6f75849b",
    "open src/components/UserProfileSettings/AvatarUploadDialog2.tsx",
    "rename getUserAccountBalanceByIdAndCurrencyV2 and task-management-command-design",
    "use sk-learn-style-estimators; mkdir -p build; PWD=/home/dev",
    "不要把密码写进日志",
]


@pytest.mark.parametrize("token", TOKENS, ids=lambda token: token[:8])
def test_a_token_goes_wherever_it_stands(token):
    assert redact(f"用{token}吧, or '{token}'.") == f"用{MASK}吧, or '{MASK}'."


@pytest.mark.parametrize(("template", "secret"), PLACED)
def test_a_secret_is_known_by_its_place(template, secret):
    assert redact(template.format(secret)) == template.format(MASK)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n", " "])
@pytest.mark.parametrize("closed", [True, False])
def test_a_private_key_goes_whole_even_if_cut_short(newline, closed):
    fence = "-----{} RSA PRIVATE " + "KEY-----"
    key = newline.join([fence.format("BEGIN"), *["a" * 64] * 30, *([fence.format("END")] if closed else [])])
    assert redact(f"use {key}\nand never commit it") == f"use {MASK}\nand never commit it"


@pytest.mark.parametrize("text", PROSE)
def test_prose_and_code_stay(text):
    assert redact(text) == text


PIECES = st.sampled_from([*TOKENS, *PROSE, *(template.format(secret) for template, secret in PLACED)])


@given(st.lists(PIECES, max_size=5).map("\n".join))
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@given(st.text(max_size=50), st.sampled_from(TOKENS), st.text(max_size=50))
def test_no_surroundings_save_a_token(before, token, after):
    assert token[-12:] not in redact(f"{before} {token} {after}")


@given(st.lists(st.sampled_from(["the", "password", "token", "is", "secret", "key", "never", "to", "Bearer"])))
def test_plain_words_are_never_touched(words):
    assert redact(" ".join(words)) == " ".join(words)


@pytest.mark.parametrize(
    "unit", ["a", "://a:", "password=", 'token="', "eyJ", "sk-", "curl -u ", " ", "-----BEGIN PRIVATE " + "KEY----- "]
)
def test_a_long_repetition_ends(unit):
    """A pattern that backtracked would take minutes here."""
    assert redact(unit * (200_000 // len(unit)) + "\nsaid\nthe end").endswith("the end")
