"""How strong a value must be, for what its name and its place promise."""

from roomscan import services
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import names, values
from roomscan.keys.detect.named.file_kinds import FileKind, Syntax
from roomscan.keys.detect.strength import Strength, strength_of
from roomscan.rulebook import listed
from roomscan.secret_names import Role

_SHORTEST_GUESS = 5
_SHORTEST_TOKEN = 8

_TOKEN_TEXT = pattern(r"[\w+/=.~|:-]+(?:#[\w/=-]+)?")  # a URL may go on to a fragment
_GENERATED_TEXT = pattern(r"(?:base64:)?[A-Za-z\d+/_-]+={0,2}")
_UUID = pattern(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_DIGEST = pattern(r"[\da-f]{40}|[\da-f]{64}")
_RECOVERY_PHRASE = pattern(r"[a-z]{3,8}(?: [a-z]{3,8}){11,23}")
_LOGIN = pattern(r"[\w.@-]+[:/]([^\s/]{6,})")
_CONSTANT = pattern(r"[A-Z][A-Z\d]*(?:_[A-Z\d]+)+")
_NUMBERED_NAME = pattern(r"[A-Za-z]+\d{0,3}(?:[_./:-]{1,2}(?:[A-Za-z]+\d{0,3}|\d{1,4}))+")


def fits(name: str, role: Role, value: str, file_kind: FileKind, loose: bool) -> bool:
    """Whether the value is strong enough for what the name and the place promise."""
    strength = strength_of(value)
    if role in (Role.KEY, Role.MENTION):
        return _fits_vague_name(name, role, value, strength, file_kind)
    trusted = is_trusted(file_kind) and not loose
    if any(map(str.isspace, value)):
        if "\n" in value or "\r" in value:
            return all(map(_GENERATED_TEXT().fullmatch, value.split())) and len(value) > 60
        is_phrase = role is Role.PASSWORD or (
            role is Role.SECRET and file_kind.syntax is Syntax.ENV
        )
        is_phrase = is_phrase and (trusted or "phrase" in name.lower()) and not file_kind.installed
        return is_phrase and not (values.is_sentence(value) or names.is_about_interface(name))
    if role is not Role.PASSWORD and value.isalpha() and not value.isascii():
        return False  # a word of another language
    if strength is Strength.RANDOM:
        return role is not Role.TOKEN or trusted or _TOKEN_TEXT().fullmatch(value) is not None
    if strength < Strength.DOUBTFUL and names.is_about_interface(name) and not _is_coined(value):
        return False
    if trusted or (not loose and _is_script_password(name, role, value, file_kind)):
        return _fits_setting(name, role, value, strength, file_kind)
    return _fits_guess(name, role, value, strength, file_kind, loose)


def is_trusted(file_kind: FileKind) -> bool:
    return file_kind.configures and not (file_kind.illustrates or file_kind.installed)


def _is_script_password(name: str, role: Role, value: str, file_kind: FileKind) -> bool:
    """PGPASSWORD=root, which is too short or too plain to be a guess in other code."""
    is_script = file_kind.syntax is Syntax.SHELL and is_trusted(file_kind._replace(configures=True))
    return is_script and role is Role.PASSWORD and name.isupper() and value in listed("filler")


def is_variable_name(name: str, file_kind: FileKind) -> bool:
    return file_kind.syntax is Syntax.ENV or name.isupper()


def is_constant_name(value: str) -> bool:
    """DB_PASSWORD as a value is the name of a variable."""
    return _CONSTANT().fullmatch(value) is not None and values.is_label(value)


def is_login(name: str, value: str) -> bool:
    """BASIC_AUTH=admin:hunter2"""
    is_named = name.lower().endswith(("auth", "credentials", "creds"))
    login = _LOGIN().fullmatch(value) if is_named else None
    return login is not None and _is_coined(login[1])


def _is_coined(value: str) -> bool:
    return any(map(str.isdigit, value)) and not values.is_label(value)


def _fits_vague_name(
    name: str, role: Role, value: str, strength: Strength, file_kind: FileKind
) -> bool:
    if _RECOVERY_PHRASE().fullmatch(value):
        return name.lower().endswith(("mnemonic", "phrase", "seed")) and len(set(value.split())) > 6
    if is_login(name, value) and is_trusted(file_kind):
        return True
    if any(map(str.isspace, value)):
        return False
    if role is Role.MENTION and "pass" in name.lower() and not _NUMBERED_NAME().fullmatch(value):
        is_chosen = _is_coined(value) and len(value) >= _SHORTEST_TOKEN and not value.isdigit()
        return strength >= Strength.DOUBTFUL or (is_chosen and is_trusted(file_kind))
    if strength < Strength.DOUBTFUL:
        return False
    if is_variable_name(name, file_kind) and file_kind.configures:
        return strength is Strength.RANDOM or _GENERATED_TEXT().fullmatch(value) is not None
    if role is Role.KEY and len(services.words(name)) == 1 and name.lower().startswith("key"):
        # Lists, maps and caches have such keys, and many of those are ids or digests.
        is_id = _UUID().fullmatch(value) or (file_kind.holds_data and _DIGEST().fullmatch(value))
        if is_id or file_kind.installed or strength < Strength.RANDOM or len(value) < 20:
            return False
    return _GENERATED_TEXT().fullmatch(value) is not None and not _NUMBERED_NAME().fullmatch(value)


def _fits_setting(
    name: str, role: Role, value: str, strength: Strength, file_kind: FileKind
) -> bool:
    is_variable = is_variable_name(name, file_kind)
    if value.isdigit():
        return len(value) >= (4 if role is Role.PASSWORD else _SHORTEST_TOKEN)
    if role is Role.TOKEN and not (is_variable and len(value) >= _SHORTEST_GUESS):
        is_word = strength is Strength.PLAIN or _NUMBERED_NAME().fullmatch(value)
        return not is_word and len(value) >= _SHORTEST_TOKEN
    if strength is not Strength.PLAIN:
        return not is_constant_name(value)
    if not value.isascii() and not is_variable:
        return False  # a label in another script
    if values.is_label(value) and (value[0].isupper() or value[0] in "#._" or "." in value):
        return False  # a label, a selector, or the name of a variable or property
    if "private" in name.lower() and role is Role.SECRET:
        return False  # the name of a key
    if is_variable:
        return True
    if "_" in value and services.words(value)[-1:] in (["password"], ["passwd"], ["pwd"]):
        return False  # the name of a variable
    if name.endswith(("secretKey", "SecretKey")) and values.is_label(value):
        return False  # Kubernetes' name for an entry of a Secret
    _, hyphen, last = value.rpartition("-")
    if name.lower().endswith("secret") and hyphen and last in listed("secret-objects"):
        return False  # the name of a Kubernetes Secret
    if name.lower() in ("secret", "pass", "pw"):
        return value.isalpha() and value.islower()  # `secret: db-login` refers to one
    return services.words(value) != services.words(name) or role is Role.PASSWORD


def _fits_guess(
    name: str, role: Role, value: str, strength: Strength, file_kind: FileKind, loose: bool
) -> bool:
    if len(value) < _SHORTEST_GUESS or not value.isascii() or _CONSTANT().fullmatch(value):
        return False
    if role is not Role.PASSWORD:
        if _NUMBERED_NAME().fullmatch(value):
            return False
        if strength is Strength.DOUBTFUL and role is Role.SECRET and not loose:
            return True
        if not any(map(str.isdigit, value)):
            return False
        if strength is Strength.DOUBTFUL:
            return role is Role.SECRET or _GENERATED_TEXT().fullmatch(value) is not None
        is_clear = role is Role.SECRET and not (
            loose or file_kind.installed or file_kind.illustrates
        )
        return is_clear and len(value) >= _SHORTEST_TOKEN and not values.is_label(value)
    is_illustration = (
        file_kind.installed or file_kind.illustrates or file_kind.syntax is Syntax.PROSE or loose
    )
    if strength is Strength.DOUBTFUL:
        return True
    if strength is Strength.MIXED:
        has_substance = any(map(str.isdigit, value)) or not loose
        return has_substance and not (is_illustration and values.is_label(value))
    is_full_word = services.words(name)[-1] not in listed("short-password")
    is_word = value.isalpha() and value.islower()
    return is_full_word and is_word and not (is_illustration or values.is_label(value))
