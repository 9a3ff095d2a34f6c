"""Values that are no secret, whatever they are called."""

import functools
import itertools

from roomscan import services
from roomscan.keys.detect.filler import is_example
from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.strength import Strength, is_jumble, is_random, strength_of
from roomscan.rulebook import listed

_HEAD = 300  # in long random text, telling words turn up by chance

_TEMPLATE = pattern(
    r"\$\{[\w{ !#.].*\}|\$\([A-Za-z_.-]+(?:\)|[ <:].*\))|\{\{.*\}\}|\{%|<%.*%>|<\?(?:php|=)"
    r"|\{\{$|#\{.*\}|%\(\w+\)[sr]|%\{\w|\\#?\(\w+\)|^[$#%]?\{\{?[\w. ]*$|^\$\(\w*$|^<%"
    r"|^\$\{\w+:\d+:\d+\}|^\$\(\(|^\$\(<|^\$\{\w+(?::?[-=]|\()"
)
_REFERENCE = pattern(
    r"""(?x) \$[A-Z_][A-Z\d_]*(?:[/:.-].*)? | \$\d | \$\[.*\]
    | %[\w.()]+%
    | <[\w .,:/|@'*-]+>? | \{[\w.\[\]!:'"-]*\} | \[[A-Za-z _.-]+\] | \(\(.*\)\) | \([A-Za-z ]+\)
    | @[\w.]+@ | __\w+__ | \#\w+\# | `.*` | %[sdvrq] | \?+ | \[(?:parameters|variables|concat)\(.*
    | ![A-Za-z]\w*\s.*
    | (?::(?:[a-z]+_)*|[a-z]+/(?:[a-z]+-)+)(?:password|key|token|secret)  # a symbol, or an action
    | (?:kv\d?|secrets?|[a-z][a-z-]+/[a-z][a-z_-]+)(?:/[a-z][a-z_-]+\d?)+(?:[\#:][a-z_-]+)?
    """
)
# Unlike the forms above, these do not turn up in a generated password.
_SURE_REFERENCE = pattern(
    r"""(?x) \$\{[\w.-]+(?::.*)?\} | \$?\{\{[\w.]+\}\} | \$\([\w.]+\) | \$env:\w+
    | (?:id|type)=.* | %env\([\w:.]+\)%
    | .*\$\{[A-Z_][A-Z\d_]{2,}\}.* | @(?:Microsoft\.KeyVault\(|string/|Value\().*
    | (?:env|ENV|file|vault|secret|secrets|ssm|keyring|keychain|cmd|exec|op|sm|classpath|credential
        |awskms|gcpkms|ref\+\w+|arn:aws[\w-]*|urn|github|workspace|secretref|encrypted)[:].+
    | (?:process\.env|import\.meta|os\.environ|os\.getenv|var|local|data|module|secrets|env|self
        |this|config|settings|params|inputs)[./\[(][\w.\[\]'"()-]+
    | (?:env|getenv|ENV|ENC|lookup|file)[(\[].* | \{cipher\}.* | \$ANSIBLE_VAULT.*
    | projects/[\w-]+/(?:secrets|locations)/.*
    """
)
_VARIABLE = pattern(r"\$[A-Za-z_][A-Za-z_.>-]*\d?,?|.*\$[A-Z]+_[A-Z_]+")
# Each choice begins with a fixed character, which lets `re` pass over most of a value.
_MASK = pattern(r"xxxxxx|\*\*\*|\.\.\.|…|•|_xxx+$|-xxx+$")
_MANY_SIGNS = pattern(r"(?:[\w*./+=:-]*+[!-~]){4}")  # which no shortened token has
_FILLER = pattern(r"EXAMPLE|PLACEHOLDER|REDACTED")
# Words such as `here` and `enter` also turn up in what a person chooses: WeAreHere2024!
_CHOSEN = pattern(r"(?i)(?!.*(?:ample|change|place|dummy|fake|xxx))[a-z]+\d{2,4}\W?")
_MONOTONE = pattern(r"(.)\1*|[0-]+|\W+|(?:mdaw)+")  # the last is zeros in base64
_SEQUENCE = pattern(
    r"abcdefgh|123456789|000000000000|beefdeadbeef|a1b2c3d4|0102030405|abc123abc123"
)
_HEX = pattern(r"[\da]{8,}")
_LONGEST_WEAK_PASSWORD = 15

_HASH = pattern(
    r"\$(?:2[abxy]?|[156y]|apr1|argon2\w*|scrypt|pbkdf2[\w-]*|[PHS])\$|\{(?:S?SHA\d*|S?MD5|CRYPT"
    r"|bcrypt|PBKDF2\w*)\}|(?:pbkdf2|bcrypt|argon2|scrypt)\w*[$:]|(?:sha\d+|md5)[:$-].{20}"
    r"|\w+:\$(?:2[aby]|apr1)\$|U2FsdGVkX1|SHA256:|SCRAM-SHA-\d+\$|md5[\da-f]{32}$|\*[\dA-F]{40}$"
    r"|Ag[A-D][\w+/]{290}"  # a SealedSecret
)
_PUBLIC = pattern(
    r"pk_(?:live|test)_|pk\.ey|pk-lf-|phc_|sb_publishable_|pub[\da-f]{32}$|age1[\da-z]{58}$"
    r"|ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-|AAAA[BC]3Nza|MIIBIjANBg|MIGfMA0G|MFkwEwYH|MCowBQYD"
    r"|LS0tLS1CRUdJTiB(?:DRVJU|QVUJM)|0x[\da-fA-F]{40}$|RW[Q-T][\w+/]{53}$"
    r"|A(?:KIA|SIA|IDA|ROA)[A-Z\d]{16}$|.*\.apps\.googleusercontent\.com$"
    r"|\w+(?:/|%2F)\d{8}(?:/|%2F)[\w%/-]+4_request$"  # the key's id and scope, in a signed URL
)
_VERSION = pattern(
    r"(?:[~^<>=]=? ?|v|workspace:|npm:.*@\^?)?\d+\.[\dx*]+(?:$|\.[\dx*]+(?:$|[ (+-]))"
    r"|dev-(?:master|main|develop)$"
)
_NOTATION = pattern(
    r"""(?x) \{\s*["'].*\} | \[\s*["'{\[].* | \^.*\$ | /\^.* | .*\(\?[=:!].*
    | (?:required|nullable|sometimes)\|.* | \w*\[(?:type|name|id)\W.* | //?\w*\[@.*
    | [A-Za-z_][A-Za-z_.:]*(?:\(\)|\([\w"'$., ]+\)|\[["'].*\])[;,]?
    | [A-Za-z_.]{6,}[(\[].*[)\]][;,.]? | function\(.*
    | [A-Za-z_]+(?:\.[A-Za-z_]{3}\w*)+[(\[].* | [A-Z][A-Za-z]+\[[a-z]+\]? | (?:None|null)[),:;]+
    | \w+=["']?%s["']?
    | [a-z_]+(?:\.[a-z_]+)+,
    """
)
_NUMBER_OR_CLASS = pattern(
    r"""(?x) \d+(?:ms|s|m|h|d|px|em) | \d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]+)? | 0x[\da-fA-F]{1,16}
    | \d+/\d*[smhd](?:/\w+)? | (?:\\[uUx][\da-fA-F]{2,8})+ | \\(?:033|e|x1[bB])\[.*
    | .*\[(?:a-z|A-Z|0-9).* | \{"\w+":.*\} | \[(?:\{"\w+":.*|"[\w+/=-]+"(?:,.*)?\])
    """
)
_URL = pattern(r"[a-zA-Z][\w+.:-]{0,30}://|//(?:[a-z\d-]+\.)+[a-z]{2,6}/")
_PATH = pattern(
    r"(?:~|\.{0,2})/[\w.@ /+-]*(?::r[ow])?|[A-Za-z]:[\\/].*|\.{1,2}\\.*"
    r"|[\w./\\-]+\.(?:pem|key|crt|cer|p12|pfx|jks|p8|pub|json|ya?ml|txt|env|gpg|asc|enc"
    r"|js|ts|py|php|html?|png|svg|jpe?g|sh|xml|md)"
)
_RARE_IN_PATHS = pattern(r"""[!"#&*;<>?^`|]|^/[^/]*$""")


@functools.lru_cache(maxsize=256)  # a store and a detector often ask about one value
def is_placeholder(value: str) -> bool:
    value = value.strip()[:_HEAD]
    lowered = value.lower()
    if not value or lowered.rstrip(",;") in listed("keywords") or _is_reference(value):
        return True
    if _MASK().search(lowered) and not (_MANY_SIGNS().match(value) and is_jumble(value)):
        return True
    if _MONOTONE().fullmatch(lowered) or is_example(value):
        return True
    if _FILLER().search(value) or (_FILLER().search(value.upper()) and not is_jumble(value)):
        return True
    if len(value) > _LONGEST_WEAK_PASSWORD and _SEQUENCE().search(lowered):
        return True
    if not _has_marker(services.words(value)):
        return False
    is_chosen = _CHOSEN().fullmatch(value) and not is_label(value)
    return not (is_chosen or is_random(value) or is_jumble(value))


def _has_marker(words: list[str]) -> bool:
    joined = "-".join(["", *words])
    return (
        any(map(joined.__contains__, ("-your", "-changeme", "-dummy")))  # also with more glued on
        or not listed("placeholders").isdisjoint(words)
        or not listed("placeholder-pairs").isdisjoint(map("-".join, itertools.pairwise(words)))
    )


def _is_reference(value: str) -> bool:
    if value.isalnum():
        return False
    if _SURE_REFERENCE().fullmatch(value):
        return True
    form = _TEMPLATE().search(value) or _REFERENCE().fullmatch(value)
    return bool(form or _VARIABLE().fullmatch(value)) and not is_jumble(value)


@functools.lru_cache(maxsize=256)
def is_harmless(value: str) -> bool:
    """A placeholder, a hash, a public key, a path, an address, or a piece of some notation."""
    head = value[:_HEAD]
    if _HASH().match(head) or _PUBLIC().match(head) or _URL().match(head):
        return True
    if _VERSION().match(head) or _NUMBER_OR_CLASS().fullmatch(head):
        return True
    if _NOTATION().fullmatch(head) and not is_jumble(head):
        return True
    return _is_path(head) or is_placeholder(value)


def _is_path(value: str) -> bool:
    if not _PATH().fullmatch(value):
        return False
    # One base64 value in 64 begins with a slash.
    is_base64 = "." not in value and sum(map(str.isupper, value)) * 6 > len(value)
    if is_base64 and strength_of(value) >= Strength.DOUBTFUL:
        return False
    return not (_RARE_IN_PATHS().search(value) and is_jumble(value))


def is_label(value: str) -> bool:
    """Whether a value only says what belongs there: `Password`, `my-secret`, `testpass123`."""
    words = [word for word in services.words(value) if not word.isdigit()]
    # The only letter of a short hex value may be `a`.
    is_stand_in = words and listed("stand-ins").issuperset(words) and not _HEX().fullmatch(value)
    if is_stand_in or not listed("labels").isdisjoint(words):
        return True
    return any(word.endswith(("password", "passwd", "pass", "secret", "token")) for word in words)


def is_sentence(value: str) -> bool:
    words = value.lower().split()
    if len(words) < 2:
        return False
    if not value.isascii() or value.endswith((".", ":", "?")) or is_label(value):
        return True
    is_capitalised = value[0].isupper() and not any(map(str.isdigit, value))
    return is_capitalised or not listed("sentence-words").isdisjoint(words)
