"""What the first pass looks for. Each expression ends at one offset for each candidate."""

from roomscan.keys.detect.named import (
    assignments,
    calls,
    commands,
    cookies,
    headers,
    manifests,
    names,
    netrc_lines,
    outputs,
    urls,
    wallets,
    whole_files,
)
from roomscan.keys.detect.probe import Probe, literal
from roomscan.rulebook import listed

_SECRET_NAME = names.secret_name()
_WORD_IN_CODE = names.word_in_code()

# In settings, every name is read, to the byte after its end.
_NAME = b"(?i)" + _SECRET_NAME + rb"[^\w.-]"

# Logs and transcripts are full of these names, and there a plain word is never a secret. So the
# hit comes only once the value has shown a digit, a sign or some length.
_PASSWORD = names.password_word() + rb"[\w.-]*"
_CLEAR = rb"(?:%s|secret[\w.-]*|[a-z_.-](?:key|token)(?:[_\d]\w*)?)" % _PASSWORD
_OPERATOR = rb"""(?:[ \t]*(?:[:|>?][\s=>|-]*|=[\s>|-]*|===? ?)|\(["'\\`])"""
_IS_SET = rb"""["'`\\\]*]*""" + _OPERATOR + rb"""(?:\*\* |\[[\s"']+)?["'`\\]*"""
_IS_SAID = rb"""[ \t]+(?:(?:for [\w.@ -]+ )?(?:is|was)(?: now| set to)?:? |0 )?["'`]?"""
_SIGN = rb"[a-z]*[!@#$%^&+?~]|[a-z]+\*"
# After a vague name, a value must be long or have a letter and digit that touch: not `user-1234`.
_UNLIKE_AN_ID = (
    rb"(?:(?:(?:[a-z]+|\d+)?[+/_.:~|=-])*(?:[a-z]+\d|\d+[a-z])|(?:[\w-]+[.:])?[\w+/-]{16})"
)
_AFTER_ANY_NAME = (
    _IS_SET + _UNLIKE_AN_ID,
    _IS_SAID + _UNLIKE_AN_ID,
    # These end before the value: a record, a call, or a long string.
    rb"""["'\\,:{\s]+(?:value|default)\w*["'\\]* *[:=]|" \{""",
    rb"</[\w:-]+>\s*<(?:[\w-]*value|string)>",
    rb"""["']? ?(?:=>|[:=]) ?(?:\w+\(["']|<<|"{3})""",
)
_IN_PROSE = (
    _SECRET_NAME + b"(?:%s)" % b"|".join(_AFTER_ANY_NAME),  # as one, they scan twice as fast
    _CLEAR + _IS_SET + rb"""(?:[^\s"'\\\d]*\d|%s|[a-z]{7})""" % _SIGN,
    _CLEAR + _IS_SAID + rb"(?:[^\s\d=]+\d|\d\S{3}[^\s\w]*\w)",
    _PASSWORD + _IS_SAID + rb"(?:%s|[a-z]{10})" % _SIGN,
)
# These end at a name, and say nothing of its value.
_NAMES_IN_PROSE = (
    rb"""(?:key|token|password|secret)s\\?"? ?[:=] ?(?:[\[{]\s*\\?["']|\r?\n)""",
    rb"""(?:name: |" (?:key|name)="|- --)[\w.-]*""" + _SECRET_NAME + rb"""["\r\n]""",
    rb"(?:phrase|mnemonic)\w*\W",
)
_TABLE_RULE = rb"\n *\|? *:?-+:? *\|"

# In source code these words are everywhere, so the value must look promising as well.
_EARLY_DIGIT = rb"[a-z+/_.-]*\d[\w+/=.!@#$%^*-]{6}"
_ODD_LETTERS = rb"(?-i:[a-zA-Z+/_-]*(?:[a-z][A-Z]|[A-Z][a-z])[A-Z]|[a-z]{16})[a-z+/_-]*\d?\w*=*"
_CLEAR_NAME = names.any_of(listed("clear-in-code")) + rb"\d*"
_TYPE = rb"(?::? [&\w' ]+|\[\w*\])?"
_VALUES = (
    _CLEAR_NAME + rb"""["'\]\\)]*[ \t]*[ :=(|?][\s=>|?]*\\*[a-z@]?["']+\**[^\s"'*][^\s"']{3}""",
    _CLEAR_NAME + rb""" ?= ?(?:'[^\s'"]*"[^\s']|"[^\s'"]*'[^\s"])""",
    _CLEAR_NAME
    + rb"(?:"
    + _TYPE
    + rb""" ?(?::?=|or) ?[\w.:\[\]]*\(?|["'] ?, ?| (?:is|was|-eq) )["'`][^\s"']{4}""",
    _WORD_IN_CODE + rb"""[\w\\]*["']?[^\n"'\\]*(?:\s|\\[nrt])*\\*["'`]+""" + _EARLY_DIGIT,
    rb"""(?:token|key)["'\]\\]*[\s:=>,(|?]+["'`\\]+""" + _ODD_LETTERS + rb"""["'`\\]""",
    _WORD_IN_CODE + rb"\w*(?:[=:]|:? | = )" + _EARLY_DIGIT,
    rb"(?:password|pwd|_pass|secret|[_?&]token|_key)="
    rb"""\**[^\s"'(),;&.*\\][^\s"'(),;&.]*[;&"'\\ ]""",
)
# These end at or near a name, where its value is not simply the next word.
_NAMES_IN_CODE = (
    rb"""(?:buildConfigField|resValue)[ (]+["']\w+["'], *["'][\w.]+["']""",
    rb"""= ?\(str, ?["']""",  # django-environ's type and default
    rb"""(?:pass|password|passwd|pwd|secret|_key) :?= \(?["'][\w@.-]*["'], ?["']""",
    rb"""(?:password|secret|_key), \w+ :?= \(?["']""",
    rb"""(?:mnemonic|phrase|seed)["']?(?:: string)?[\s:=(]+["'`][a-z]{3,8} [a-z]{3}""",
)

# The name may be a vendor's, as in DATADOG=….
_LONG_VALUE = (
    rb"""(?m)^(?:\xef\xbb\xbf)?[ \t-]*(?:export )?\w+ ?[:=] ?["']?"""
    rb"(?:[\w+/]{20}|[\da-f]{8}-[\da-f]{4}-)"
)
_NETRC_ENTRY = rb"""machine [\w-]+\.[\w.:-]+[\s"'\\]"""
_USER_INFO = rb"""://[^\s/@"]*(?::[^\s@"]*)?@"""
_SCHEME_AND_TOKEN = rb"""(?:[Bb]earer|Basic) (?:["'] \+ ["'])?[\w+/=.~-]{8}"""
_ONE_WORD = rb"\A\S+\s*\z"
_SECRET_MANIFEST = rb"""kind"?: *["']?Secret["'\s]"""

_SQL_PASSWORD = rb"(?i)identified\s+(?:with \S+\s+)?by\s|set password for \S+ = (?:password\()?"
_COMPARED = rb"""(?:cmp\(|equals\(|_digest\(|["'] [!=]==? )[$\w.>-]*(?i:password|passwd|pwd)"""

_COOKIE = cookies.NAME + rb"""["'\\]* ?[:=] ?["'\\]*[A-Za-z_.%:+/-]*[=\d]"""
_COOKIE_RECORD = rb'[Cc]ookie",\s*"value": ?"'
_COOKIE_OPTION = rb""" (?:-b|--cookie) ["']?[\w.-]+="""
_COOKIE_JAR = rb"\t(?:TRUE|FALSE)\t\d+\t"

_PROGRAMS = (
    "curl sshpass mysql mysqldump mysqladmin mariadb redis-cli mongo mongosh mongodump mongorestore"
    " sqlcmd ldapsearch ldapmodify mosquitto_pub mosquitto_sub lftp smbclient login"
    " ldapadd ipmitool osql plink pscp cqlsh rdesktop mongoexport mongoimport"
)
# Each ends with the first byte of an argument.
_COMMANDS = (
    *(f"{program} -" for program in _PROGRAMS.split()),
    *(f"curl {first}" for first in "h\"'$\\"),
    "smbclient /",
    "http -",
    "https -",
    "curl.exe -",
    "twine u",
)
_POSITIONAL = (
    b"To-SecureString ",
    b"htpasswd -",
    b"sqlplus ",
    b"net use",
    b"add_user ",
    b"freerdp ",
    b"freerdp3 ",
    b"cmdkey /",
    b" pass:",
    b"zip -P",
    b"7z ",
    b"7za ",
    b"vault login ",
    b"cargo login ",
    b"mc alias set ",
)
_SUPERUSERS = (b'"root", "', b"'root', '", b'"admin", "', b"'admin', '")
_READS_STDIN = (b"--password-stdin", b"chpasswd", b"sudo -S", b"--with-token")
_LOGIN = rb"(?:docker|podman|az|oc|cf|registry) login [^-]"


def probes() -> list[Probe]:
    return [
        Probe(_NAME, assignments.after_name, settings_only=True, only_in="settings"),
        Probe(_LONG_VALUE, assignments.after_vendor, settings_only=True, only_in="settings"),
        *(
            Probe(b"(?i)" + sign, assignments.in_prose, settings_only=True, only_in="prose")
            for sign in _IN_PROSE
        ),
        *(
            Probe(b"(?i)" + sign, assignments.after_last_names, settings_only=True, only_in="prose")
            for sign in _NAMES_IN_PROSE
        ),
        Probe(_TABLE_RULE, assignments.in_heading, settings_only=True, only_in="prose"),
        Probe(_SECRET_MANIFEST, manifests.confirm, settings_only=True),
        Probe(rb'"sensitive": ?true', outputs.confirm, settings_only=True),
        Probe(_ONE_WORD, whole_files.confirm, settings_only=True),
        Probe(wallets.FILE_START, wallets.confirm, settings_only=True),
        *(Probe(b"(?i)" + value, assignments.within_value) for value in _VALUES),
        *(Probe(b"(?i)" + name, assignments.after_last_names) for name in _NAMES_IN_CODE),
        Probe(_NETRC_ENTRY, netrc_lines.confirm),
        Probe(_USER_INFO, urls.confirm),
        Probe(literal(b"@tcp("), urls.confirm_go),
        Probe(literal(b"jdbc:oracle:"), urls.confirm_oracle),
        Probe(_SCHEME_AND_TOKEN, headers.confirm),
        Probe(_COOKIE, cookies.confirm),
        Probe(_COOKIE_OPTION, cookies.confirm_option),
        Probe(_COOKIE_RECORD, cookies.confirm, settings_only=True),
        Probe(rb'"httpOnly": ?(?:true|false)', cookies.confirm_saved, settings_only=True),
        Probe(rb"cookies ?= ?\{", cookies.confirm_map),
        Probe(_COOKIE_JAR, cookies.confirm_jar, settings_only=True),
        Probe(_COMPARED, calls.confirm_compared),
        Probe(rb"(?:CURLOPT_|curl\.)(?:PROXY)?(?:PASSWORD|USERPWD)", calls.confirm_curl_option),
        Probe(rb"(?i)psexec(?:64)?(?:\.exe)? [\\-]", commands.confirm),
        Probe(_LOGIN, commands.confirm),
        *(Probe(literal(text), commands.confirm_pipe) for text in _READS_STDIN),
        *(Probe(literal(text), commands.confirm_positional) for text in _POSITIONAL),
        *(Probe(literal(text), calls.confirm_after_user) for text in _SUPERUSERS),
        Probe(_SQL_PASSWORD, calls.confirm_sql),
        *(Probe(literal(text.encode()), commands.confirm) for text in _COMMANDS),
        *(Probe(literal(text), calls.confirm) for text in calls.USER_FIRST + calls.ADDRESS_FIRST),
    ]
