"""The judge's first step: how strong a value must be, for its notation, its name and its file.

Each function returns the name of the rule that the value meets, or None if it is too weak. The
rules are described in rules/judge/rules.yaml.
"""

from collections.abc import Callable

from roomscan import services
from roomscan.keys.detect import user_names
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import labels, names
from roomscan.keys.detect.named.candidate import Candidate, Notation
from roomscan.keys.detect.named.file_kinds import Syntax
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.rulebook import listed
from roomscan.secret_names import Role

_SHORTEST_PIN = 4
_SHORTEST_GUESS = 5
_SHORTEST_TOKEN = 8
_SHORTEST_UNNAMED = 20  # under a name such as `key` or `DATADOG`
_SHORTEST_WRAPPED = 61
_FEWEST_DIFFERENT_WORDS = 7  # the phrases in manuals repeat one word

_TOKEN_TEXT = pattern(r"[\w+/=.~|:-]+(?:#[\w/=-]+)?")  # a URL may go on to a fragment
_GENERATED_TEXT = pattern(r"(?:base64:)?[A-Za-z\d+/_-]+={0,2}")
_COOKIE_TEXT = pattern(r"[\w%+/=.:|~-]{16,}")
_USER_TEXT = pattern(r"[\w.-]+")
_RECOVERY_PHRASE = pattern(r"(?!.*\b(?:your|here|the|and)\b)[a-z]{3,8}(?: [a-z]{3,8}){11,23}")
_LOGIN = pattern(r"[\w.@-]+[:/]([^\s/]{6,})")
_CONSTANT = pattern(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_NUMBERED_NAME = pattern(r"[A-Za-z]+\d{0,3}(?:[_./:-]{1,2}(?:[A-Za-z]+\d{0,3}|\d{1,4}))+")
_SIGN = pattern(r"[!@#%^&*]")
_SPACE = pattern(r"\s")
_SIGNS_IN = pattern(
    r"(?i)(?!.*[cx]srf|_hj|_ga|ai_).*(?:sess|sid$|auth|token|login|logged|remember)"
)


def rule_for(candidate: Candidate) -> str | None:
    return _BY_NOTATION[candidate.notation](candidate)


def is_recovery_phrase(candidate: Candidate) -> bool:
    """Whether it is the twelve or more words that restore a wallet."""
    if not candidate.name.lower().endswith(("mnemonic", "phrase", "seed")):
        return False
    is_varied = len(set(candidate.value.split())) >= _FEWEST_DIFFERENT_WORDS
    return is_varied and _RECOVERY_PHRASE().fullmatch(candidate.value) is not None


def _assignment(candidate: Candidate) -> str | None:
    if _SPACE().search(candidate.value):
        return None if candidate.has_vague_name else _several_words(candidate)
    if candidate.has_vague_name:
        return _under_vague_name(candidate)
    if candidate.strength is Strength.RANDOM:
        may_be_syntax = candidate.role is Role.TOKEN and not _is_setting(candidate)
        if may_be_syntax and not _TOKEN_TEXT().fullmatch(candidate.value):
            return None
        return "generated-value"
    if _is_setting(candidate) or _is_stock_password_in_script(candidate):
        return "setting" if _is_enough_for_setting(candidate) else None
    value = candidate.value
    if len(value) < _SHORTEST_GUESS or not value.isascii() or _CONSTANT().fullmatch(value):
        return None
    if _is_passphrase_in_code(candidate):
        return "passphrase"
    if candidate.role is Role.PASSWORD:
        return "password-literal" if _is_enough_for_password(candidate) else None
    return "secret-literal" if _is_enough_for_secret(candidate) else None


def _is_setting(candidate: Candidate) -> bool:
    return candidate.file_kind.is_trusted and not candidate.loose


def _is_stock_password_in_script(candidate: Candidate) -> bool:
    """PGPASSWORD=root, which is too short or too plain to be a guess in other code."""
    file_kind = candidate.file_kind
    if file_kind.syntax is not Syntax.SHELL or file_kind.illustrates or file_kind.installed:
        return False
    is_password = candidate.role is Role.PASSWORD and candidate.is_variable and not candidate.loose
    return is_password and candidate.value in listed("filler")


def _several_words(candidate: Candidate) -> str | None:
    value = candidate.value
    if "\n" in value or "\r" in value:
        is_base64 = all(map(_GENERATED_TEXT().fullmatch, value.split()))
        is_long = len(value) >= _SHORTEST_WRAPPED
        if is_base64 and (is_long or strength_of("".join(value.split())) is Strength.RANDOM):
            return "wrapped-key"
        if candidate.file_kind.syntax is not Syntax.ENV:
            return None
    is_in_env_file = candidate.role is Role.SECRET and candidate.file_kind.syntax is Syntax.ENV
    if candidate.file_kind.installed or not (candidate.role is Role.PASSWORD or is_in_env_file):
        return None
    is_announced = _is_setting(candidate) or "phrase" in candidate.name.lower()
    return "passphrase" if is_announced or _is_passphrase_in_code(candidate) else None


def _is_passphrase_in_code(candidate: Candidate) -> bool:
    """Words such as `gravel-monsoon-fiddle` under a password's name, in the project's own code."""
    if candidate.role is not Role.PASSWORD or _may_illustrate(candidate):
        return False
    return not _has_short_name(candidate) and labels.is_passphrase(candidate.value)


def _may_illustrate(candidate: Candidate) -> bool:
    file_kind = candidate.file_kind
    return (
        candidate.loose
        or file_kind.installed
        or file_kind.illustrates
        or file_kind.syntax is Syntax.PROSE
    )


def _has_short_name(candidate: Candidate) -> bool:
    """`pass` and `pwd` have other meanings too."""
    return services.words(candidate.name)[-1] in listed("short-password")


def _under_vague_name(candidate: Candidate) -> str | None:
    name, value, file_kind = candidate.name.lower(), candidate.value, candidate.file_kind
    if file_kind.is_trusted and _is_login(name, value):
        return "user-and-password"
    is_numbered_name = _NUMBERED_NAME().fullmatch(value) is not None
    mentions_password = candidate.role is Role.MENTION and "pass" in name and not is_numbered_name
    if candidate.strength < Strength.DOUBTFUL:
        is_chosen = mentions_password and labels.is_made_up(value) and not value.isdigit()
        if is_chosen and len(value) >= _SHORTEST_TOKEN and file_kind.is_trusted:
            return "password-in-name"
        return None
    if not (mentions_password or _looks_generated(candidate, is_numbered_name)):
        return None
    if candidate.strength is Strength.RANDOM or _is_login(name, value):
        return "vague-name"
    # A vague name and a middling value: neither decides.
    if file_kind.installed or not candidate.has_digit:
        return None
    return "vague-name" if file_kind.is_trusted and candidate.is_variable else "second-opinion"


def _is_login(name: str, value: str) -> bool:
    """BASIC_AUTH=admin:hunter2"""
    login = _LOGIN().fullmatch(value) if name.endswith(("auth", "credentials", "creds")) else None
    return login is not None and labels.is_made_up(login[1])


def _looks_generated(candidate: Candidate, is_numbered_name: bool) -> bool:
    is_random = candidate.strength is Strength.RANDOM
    has_generated_alphabet = _GENERATED_TEXT().fullmatch(candidate.value) is not None
    if candidate.is_variable and candidate.file_kind.configures:
        return is_random or has_generated_alphabet
    if services.words(candidate.name) in (["key"], ["keys"]):
        # Lists, maps and caches have such keys.
        is_long = is_random and len(candidate.value) >= _SHORTEST_UNNAMED
        if candidate.file_kind.installed or not is_long:
            return False
    return has_generated_alphabet and not is_numbered_name


def _is_enough_for_setting(candidate: Candidate) -> bool:
    value = candidate.value
    if value.isdigit():
        return len(value) >= (_SHORTEST_PIN if candidate.role is Role.PASSWORD else _SHORTEST_TOKEN)
    if candidate.role is not Role.TOKEN:
        return True
    if candidate.is_variable and len(value) >= _SHORTEST_GUESS:
        return True
    is_word = candidate.strength is Strength.PLAIN or _NUMBERED_NAME().fullmatch(value)
    return not is_word and len(value) >= _SHORTEST_TOKEN


def _is_enough_for_password(candidate: Candidate) -> bool:
    """Outside settings."""
    value, may_illustrate = candidate.value, _may_illustrate(candidate)
    if candidate.strength is Strength.DOUBTFUL:
        return True
    if candidate.strength is Strength.MIXED:
        if candidate.loose and not candidate.has_digit:
            return False
        return not (may_illustrate and labels.is_label(value))
    if may_illustrate or _has_short_name(candidate):
        return False
    return value.isalpha() and value.islower() and not labels.is_label(value)


def _is_enough_for_secret(candidate: Candidate) -> bool:
    """Outside settings, for an API key, a secret or a token."""
    value, file_kind = candidate.value, candidate.file_kind
    if _NUMBERED_NAME().fullmatch(value):
        return False
    if candidate.strength is Strength.DOUBTFUL:
        if candidate.role is Role.SECRET:
            return candidate.has_digit or not candidate.loose
        return candidate.has_digit and _GENERATED_TEXT().fullmatch(value) is not None
    if candidate.loose or file_kind.installed or file_kind.illustrates:
        return False
    is_long = len(value) >= _SHORTEST_TOKEN
    return candidate.role is Role.SECRET and is_long and labels.is_made_up(value)


def _vendor_name(candidate: Candidate) -> str | None:
    value = candidate.value
    is_generated = candidate.strength is Strength.RANDOM and _GENERATED_TEXT().fullmatch(value)
    if is_generated and len(value) >= _SHORTEST_UNNAMED and names.is_vendor(candidate.name):
        return "vendor-name"
    return None


def _marked_secret(candidate: Candidate) -> str | None:
    # Addresses and ids are often marked too, since they derive from something that is.
    if names.is_of_something_else(candidate.name):
        return None
    weakest = Strength.RANDOM if candidate.loose else Strength.DOUBTFUL
    return "marked-secret" if candidate.strength >= weakest else None


def _password_by_position(rule: str) -> Callable[[Candidate], str | None]:
    """For a position that holds nothing but a password, where nearly any value will do."""

    def rule_if_enough(candidate: Candidate) -> str | None:
        file_kind, strength = candidate.file_kind, candidate.strength
        is_weak = strength < Strength.DOUBTFUL
        if is_weak and not file_kind.is_trusted and labels.is_label(candidate.value):
            return None
        if strength is Strength.PLAIN and (file_kind.installed or file_kind.illustrates):
            return None
        return rule

    return rule_if_enough


_argument = _password_by_position("password-argument")


def _after_superuser(candidate: Candidate) -> str | None:
    """Roles are listed like ("admin", "…") too, so a word with a digit is not enough."""
    is_unlike_role = candidate.strength >= Strength.DOUBTFUL or _SIGN().search(candidate.value)
    return _argument(candidate) if is_unlike_role and not candidate.file_kind.installed else None


def _comparison(candidate: Candidate) -> str | None:
    return None if candidate.strength is Strength.PLAIN else _argument(candidate)


def _url_user(candidate: Candidate) -> str | None:
    """It is loose unless the password says that the user is a token."""
    is_announced = not candidate.loose and candidate.strength >= Strength.DOUBTFUL
    if _USER_TEXT().fullmatch(candidate.value) and (
        is_announced or user_names.is_long(candidate.value)
    ):
        return "url-token"
    return None


def _bearer(candidate: Candidate) -> str | None:
    """It is loose unless `Authorization` stands before it."""
    if candidate.strength is Strength.RANDOM:
        return "bearer-token"
    if candidate.loose or candidate.file_kind.installed:
        return None
    return "bearer-token" if labels.is_made_up(candidate.value) else None


def _cookie_variable(candidate: Candidate) -> str | None:
    if _COOKIE_TEXT().fullmatch(candidate.value) and candidate.strength is Strength.RANDOM:
        return "session-cookie"
    return None


def _cookie(candidate: Candidate) -> str | None:
    return _cookie_variable(candidate) if _SIGNS_IN().match(candidate.name) else None


_BY_NOTATION: dict[Notation, Callable[[Candidate], str | None]] = {
    Notation.ASSIGNMENT: _assignment,
    Notation.VENDOR_NAME: _vendor_name,
    Notation.MARKED_SECRET: _marked_secret,
    Notation.ARGUMENT: _argument,
    Notation.AFTER_SUPERUSER: _after_superuser,
    Notation.COMPARISON: _comparison,
    Notation.NETRC: _password_by_position("netrc-entry"),
    Notation.URL_PASSWORD: _password_by_position("url-password"),
    Notation.URL_USER: _url_user,
    Notation.BASIC: _password_by_position("basic-login"),
    Notation.BEARER: _bearer,
    Notation.COOKIE: _cookie,
    Notation.COOKIE_VARIABLE: _cookie_variable,
}
