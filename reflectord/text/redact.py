"""Taking secrets out of text, where it enters.

A secret is known by its shape (a vendor's prefix, a key block, a long random string) or by its place (after
`password=`, in a URL). Every pattern starts at a fixed word or the start of one, and none can give back more than a
bounded number of characters, so the time is linear in the text. Redacting twice changes nothing more.
"""

import re
from collections.abc import Callable
from itertools import pairwise

MASK = "[redacted]"

_KEY_START = r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_KEY_END = r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
# A block that was cut short ends with its last line of base 64.
_PRIVATE_KEY = (
    rf"{_KEY_START}(?:(?:[^-]++|-(?!----)){{0,400}}{_KEY_END}|(?:(?:\s|\\[rn]){{1,20}}[A-Za-z0-9+/=]{{16,}}+)*)"
)
_VENDORS = r"""(?xa)(?<![A-Za-z0-9_-])(?:
        sk-(?:ant|proj|svcacct|admin|or)-[\w-]{8,}+ | sk-(?=[\w-]{0,60}[0-9A-Z]|[a-z]{16})[\w-]{16,}+
      | [sr]k_(?:live|test)_\w{10,}+ | whsec_[\w+/=]{16,}+
      | gh[pousr]_\w{20,}+ | github_pat_\w{20,}+ | gl(?:pat|rt|dt|ptt)-[\w.-]{16,}+
      | (?:AKIA|ASIA)[0-9A-Z]{16} | AIza[\w-]{30,}+ | ya29\.[\w.-]{20,}+ | GOCSPX-[\w-]{20,}+
      | xox[abeprs]-[\w-]{10,}+ | xapp-\d-[\w-]{10,}+
      | (?:hf|npm|gsk|r8|sbp|shpat|shpss|dop_v1|lin_api|ntn|nfp|vcp|sb_secret)_[A-Za-z0-9]{24,}+[\w-]*+
      | (?:pypi|xai|pplx|tvly|nvapi|tskey|PMAK)-(?=[\w-]{0,40}\d)[\w-]{24,}+
      | (?:lsv2_(?:pt|sk)|pcsk|sntry[su])_[\w+/=]{20,}+ | hv[sb]\.[\w-]{20,}+ | dapi[0-9a-f]{32}
      | SG\.[\w-]{16,}+\.[\w-]{16,}+ | AGE-SECRET-KEY-1\w{20,}+
      | (?:bot)?\d{8,10}:AA[\w-]{30,}+
      | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+
    )"""
_WEBHOOK = r"(?:hooks\.slack\.com/\w{1,20}|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]{16,}+)"
_URL_PASSWORD = r"://[^\s:/]{0,200}+:(?!\d{1,5}[/?#])(?P<secret>[^\s/]{1,200}|[^\s@]{1,200})@(?=[\w\[])"
_URL_TOKEN = r"://(?P<secret>[A-Za-z0-9]{20,200}+)@"
_HEADER = (
    r"""(?ia)(?:(?P<sure>authorization["']?[ \t]?[:=][ \t]{0,4}["']?(?:bearer|basic|token))|\bbearer)"""
    r"[ \t]{1,4}(?P<secret>[\w.~+/=-]{8,}+)"
)
_COOKIE = r"(?i)cookie: ?(?P<secret>[\w.-]{1,100}+=[^\n\"']++)"
_PASSWORD_FLAG = (
    r"(?:\b(?:mysql\w{0,5}|mariadb)\b[^\n]{0,200}? -p|\b(?:sshpass|docker login[^\n]{0,200}?) -p ?"
    r"|\bcurl\b[^\n]{0,300}? (?:-u|--user) ?[\"']?[^\s:]{1,100}+:)(?P<secret>\S++)"
)

_PASSWORDS = r"pass(?:word|wd|phrase)?|pwd"
_KEYS = r"(?:api|access|account|private|secret|signing|encryption|master|license|role|anon|auth|app)[ _-]?key"
_NAME = (
    rf"(?:(?P<password>{_PASSWORDS})|secret(?:[_-]?key[_-]?base)?|token|credentials?|{_KEYS}|[_-]key|_auth"
    r"|[?&](?:key|sig|signature))(?:_(?:\d{1,2}|prod|dev|test|staging))?"
)
_SIGN = r"""(?:\\?["'`]|\*\*)?\]?(?P<sign>[ \t]{0,20}+(?::=|=>|[:=：])(?![=:])[ \t]{0,20}+)"""
_PLAIN = r"""[^\s"'`,;&<>)}，。；]"""
# Punctuation is part of an unquoted value, unless the next `name=` follows it.
_UNQUOTED = rf"{_PLAIN}++(?:[,;&)](?![\w-]{{1,40}}+[=:]){_PLAIN}++){{0,20}}"
_VALUE = rf"""(?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{{1,500}}?)(?P=quote)|["'`]?(?P<secret>{_UNQUOTED}))"""
_ASSIGNMENT = "(?i)" + _NAME + _SIGN + _VALUE
_FLAG = rf"--(?:[a-z]{{1,20}}-){{0,2}}(?:{_PASSWORDS}|token|secret|{_KEYS}) {_VALUE}"
_SENTENCE = (
    rf"(?i)(?:\b(?:password|passphrase|secret|token|{_KEYS})(?: (?:for|of|to)(?: \S{{1,40}}+){{1,3}}?)?"
    r" (?:is|was|to):? "
    r"|(?:密码|口令|密钥|秘钥|令牌) ?(?:[是为:：=] ?){1,2})[\"'`]?(?P<secret>[!#-&(-+\--_a-~]{6,}+)"
)
_RANDOM = r"(?<![A-Za-z0-9+/_-])(?P<secret>[A-Za-z0-9+/_-]{32,}+={0,2})"

# A value that only says where the secret is: a variable, a placeholder, a call, a path or a type.
_REFERENCE = re.compile(
    r"\[redacted|\$[A-Z_{(]|\$[a-z_]+$|[<{%(\[]|[*x.…]+$|~?\.{0,2}/[a-z.]|[\w.]+[(\[]|[a-z_]+(?:\.[A-Za-z_]+)+$"
    r"|https?://|[\w-]{0,12}\.\.\.$|[\w/-]+/\.?[a-z]+(?:\.[a-z]+)*\.?$"
    r"|(?i:your[_-]|(?:none|null|nil|true|false|undefined|str|string|bytes|int|bool|required|optional)\W?$)"
)
_WORDS = re.compile(r"[^\W\d]+(?:[-/'][^\W\d]+)*[.!?:*]*")
_LONG_WORD = re.compile(r"[\w+/.:-]{15}", re.ASCII)
_SWITCHES = 0.4  # How often, at least, a random string changes between capitals, small letters and the rest.

_Test = Callable[[re.Match[str], str], bool]


def _any(found: re.Match[str], value: str) -> bool:
    return not value.startswith((MASK, "${", "<", "{")) and not re.fullmatch(r"\$[A-Z_]+", value)


def _unlike_words(found: re.Match[str], value: str) -> bool:
    return not _REFERENCE.match(value) and (not _WORDS.fullmatch(value) or _is_random(value))


def _credential(found: re.Match[str], value: str) -> bool:
    return bool(found["sure"]) or _unlike_words(found, value)


def _assigned(found: re.Match[str], value: str) -> bool:
    """`password=x` and `"token": "x"` set a value; "the token: it expired" and `token = next_token` do not."""
    before, name = found.string[max(found.start() - 1, 0) : found.start()], found[0].partition(found["sign"])[0]
    if _REFERENCE.match(value):
        return False
    if name.lower().strip("\"'") in ("pass", "pwd") and before not in ("_", "-"):  # "first pass: 12 errors"
        return not before.isalpha() and found["sign"] == "=" and not value.isdigit()
    if name[1:4].lower() == "key" and not name.isupper():  # `sort_key` is no secret, but `STRIPE_KEY` is.
        return len(value) >= 16 and not _WORDS.fullmatch(value) and " " not in value
    certain = found["quoted"] or found["sign"] == "=" or name.isupper()
    if found["password"]:
        ends_line = found.string[found.end() : found.end() + 1] in ("", "\n", "\r") and value[-1] not in ".!?"
        return bool(certain or (ends_line and ":" in found["sign"]) or _unlike_words(found, value))
    return len(value) >= 6 and " " not in value and bool(certain or _unlike_words(found, value))


def _is_random(value: str) -> bool:
    """Random letters keep changing case. Names, paths and hashes do not."""
    sample = value[:200]
    kinds = [0 if char.islower() else 1 if char.isupper() else 2 for char in sample]
    switches = sum(one != other for one, other in pairwise(kinds))
    in_words = sum(map(len, re.findall("[a-z]{4,}", sample)))
    mixed = min(kinds.count(0), kinds.count(1)) >= len(kinds) / 5
    return len(value) >= 16 and mixed and switches >= _SWITCHES * len(kinds) > in_words


# The words of which the text must hold one, the pattern (compiled only then), and the test for its value.
_RULES: tuple[tuple[tuple[str, ...], str, _Test], ...] = (
    (("hooks",), _WEBHOOK, _any),
    (("://",), _URL_PASSWORD, _any),
    (("://",), _URL_TOKEN, _any),
    (("bearer", "authorization"), _HEADER, _credential),
    (("cookie:",), _COOKIE, _any),
    ((" -p", " -u", " --user"), _PASSWORD_FLAG, _any),
    (("pass", "pwd", "secret", "token", "credential", "key", "_auth", "sig=", "signature="), _ASSIGNMENT, _assigned),
    (("--",), _FLAG, lambda found, value: bool(found["quoted"]) or _unlike_words(found, value)),
    (("pass", "secret", "token", "key", "密", "钥", "令"), _SENTENCE, _unlike_words),
)


def redact(text: str) -> str:
    if "PRIVATE KEY" in text:
        text = re.sub(_PRIVATE_KEY, MASK, text)
    has_long_word = _LONG_WORD.search(text)
    if has_long_word:
        text = re.sub(_VENDORS, MASK, text)
    lower = text.lower()
    for hints, pattern, test in _RULES:
        if any(map(lower.__contains__, hints)):
            text = _mask(text, pattern, test)
    return _mask(text, _RANDOM, lambda found, value: _is_random(value)) if has_long_word else text


def _mask(text: str, pattern: str, test: _Test) -> str:
    def replace(found: re.Match[str]) -> str:
        group = "secret" if found["secret"] else "quoted"
        if not test(found, found[group][:500]):
            return found[0]
        return text[found.start() : found.start(group)] + MASK + text[found.end(group) : found.end()]

    return re.sub(pattern, replace, text)
