"""Reads the value that follows a name, in whichever notation it is assigned."""

import re

from roomscan.keys.detect.lazy import pattern
from roomscan.keys.detect.named import names, records
from roomscan.keys.detect.named.file_kinds import Syntax
from roomscan.keys.detect.named.literals import (
    AHEAD,
    BEHIND,
    CLOSE,
    Name,
    Value,
    loosely,
    matched,
    quoted_at,
    rest_of_line,
    word_at,
)

_REPEAT_REACH = 512
_COMPARES = (b"==", b"!=", b"-")

_TYPE = rb"(?:\??: ?[&\w][\w\[\]<>.|?' ]{0,30}?| (?:As )?[Ss]tring| ?\[\w*\]| \{[\w; ]{1,30}\})"
_ASSIGNMENT = pattern(
    CLOSE + rb"(?:" + _TYPE + rb"""(?= {0,40}= {0,40}[\w@.]{0,20}\(?(?:default=)?\\?["'`]))?"""
    rb"(?P<operator>[ \t]{0,80}(?:(?:(?:\) ?)?[!=]==?|-c?(?:eq|ne))(?= ?[\"'])"
    rb"|=>|(?::|\?|\|\||\?\?)?=|<-|:(?!:))"
    rb"(?:\*\* )?[ \t]{0,80})"
)
_STATEMENT = pattern(rb"[^\n;]*+;[ \t]*+(?:[\r\n#}]|\Z)")
_QUOTED_LINES = pattern(rb""""([^"]*+)"|'([^']*+)'""")
# What may stand between an operator and a literal without changing what the literal is.
_WRAPPER = pattern(
    rb"(?:\(str, ?|\(?\s{1,80}|\("
    rb"|(?:new )?(?:\[\]byte|Secret\w*|String(?:::from)?|Buffer\.from|Some|str"
    rb"|aws\.String|bytes|sensitive|Optional\.of|Encoding\.\w+\.GetBytes|atob|base64\.b64decode)\("
    rb"|ConvertTo-SecureString "
    rb"""|[\w.]{0,30}(?i:env|environ\.get|env\.fetch|config)\(["'][\w.]+["'], ?(?:default ?= ?)?"""
    rb"|Field\((?:default=)?"
    rb"""|[\w.]{1,60}+(?:[(\[]["']\w+["'][)\]])? ?(?:\|\||\?\?|\?:|or )\s{0,40}"""
    rb"""|\{ ?(?=["'`][^\s"'`]++["'`] ?\})|&\w+ |!!str |\[\s{0,80})"""
)
_FALLBACK = pattern(CLOSE + rb"(?:\)? ?(?:\|\||\?\?|\?:|or )|\) \{(?= [\"']))\s{0,40}")
_NEXT_ARGUMENT = pattern(rb"""\\?["'] {0,40},\s{0,80}(?:default(?:_value)? ?[=:] ?)?""")
_TAKES_PAIR = pattern(
    rb"(?i:env|get|fetch|define|put|set|add|config|default|property|header|append|value|option"
    rb"""|var(?!iables))\w{0,16} ?\(\s{0,40}\\?["']\Z"""
)
_TAKES_TYPE_AND_PAIR = pattern(rb"""(?:buildConfigField|resValue)[ (]+["']\w+["'], *["']\Z""")
_STARTS_TUPLE = pattern(rb"""(?:\A|[\s\[(,])\(["']\Z""")
# user, password = "…", "…"
_EARLIER_TARGETS = pattern(rb"\s*+(?:(?:var|local) )?\(?((?:[\w.]++, )*+)")
_LATER_TARGETS = pattern(rb"((?:, [\w.]++)*+)\)? :?= \(?")
_LITERAL = pattern(rb"""(?:"[^"\n]*+"|'[^'\n]*+'|[\w.]++), ?""")
_HEREDOC = pattern(rb"<<[-~]?(\w+)\r?\n\s*(\S+)\s+\1\b")
_BLOCK_SCALAR = pattern(rb"[|>][+-]?\d?[ \t]*\r?\n( +)([^\n]*(?:\n\1[^\n]*)*+)")
_NEXT_LINE = pattern(rb"""\r?\n(?: {0,80}- | {1,80})["']?([^\s:#"'-][^\s:"']*)["']?\r?(?:\n|\Z)""")
_NEXT_ITEM = pattern(rb"""["']?\r?\n *- +["']?([^\s"'-][^\s"']*+)["']?\r?(?:\n|\Z)""")
_INITIALISER = pattern(rb""" ?\{ ?(?="[^\s"]++" ?\})""")
_COMPARISON = pattern(rb"(?i)\.equals(?:IgnoreCase)?\(")
# A router marks plain text with 0.
_SPACES = pattern(
    rb"[ \t]{1,80}(?P<verb>(?:for(?: [\w.@-]{1,60}){1,3} )?(?:is|was)(?: now| set to)?:? |0 )?"
)
# gh secret set NAME --body …, and the like for the vaults of AWS and Azure
_STORED_AS = pattern(
    rb"""["']?(?: --(?:type|repo|env|vault-name) \S{1,80}){0,3} --(?:body|value)[ =]"""
)
_LINE_BELOW = pattern(rb"\r?\n([!-~]++)\r?(?:\n|\Z)")
_LINE_START = pattern(
    rb"(?:\xef\xbb\xbf)?[ \t]*(?P<comment>(?:#+|//|;+) *)?"
    rb"(?:- +|export +|//\S+:)?\$?[\"']?(?:[\w.-]+:)*"
)
_INTRODUCER = pattern(
    rb"(?:#define|\bENV|\b(?i:setenv|setx)|\bset(?: -\w+)*|_param|_header|%env)[ \t]+\$?\Z"
)
_SENTENCE = pattern(rb"[a-z]+ [a-z]+ [a-z]")  # as in `# set DB_PASSWORD directly in the file`
_ANOTHER_SETTING = pattern(rb"(?i)[a-z_.-]{0,40}(?:password|passwd|secret|token|_key)[:=][^=]")
_CONNECTION_VALUE = pattern(rb"""\{([^}\n]*+)\}(?=[;"'])|([^;"'<\\\r\n]*+)""")
_CONNECTION_STRING = pattern(
    rb"(?i)(?:\b(?:server|data source|host|user id|uid|database|dbname|driver|endpoint|accountname"
    rb"|hostname)=[^\s=]|jdbc:)"
)
_IN_BRACES = pattern(rb"(?::[-=]|:(?!\+)|-)(?!\d+:\d+\})([^}\n?]*+)\}")
_BARE_LITERAL = pattern(r"[\w+/=!@#%^*~-]+")


def value_of(data: bytes, name: Name, syntax: Syntax) -> Value | None:
    """Tries each notation in turn. `before` is the part of the line that comes before the name."""
    floor = max(0, name.start - BEHIND)
    before = data[data.rfind(b"\n", floor, name.start) + 1 or floor : name.start]
    end, limit = name.end, name.end + AHEAD
    if before.endswith(b"${"):
        return matched(_IN_BRACES().match(data, end, limit))
    if value := records.value_of(data, name, before, syntax):
        return value
    is_listed = before.endswith(b", ") or data.startswith(b", ", end)
    if is_listed and syntax is Syntax.QUOTED and (value := _unpacked(data, name, before)):
        return value
    if operator := _ASSIGNMENT().match(data, end, limit):
        return _assigned(data, name, before, operator, syntax)
    if before.endswith((b'"', b"'")) and (value := _next_argument(data, name, before)):
        return value
    if not before.endswith(b"`") and (fallback := _FALLBACK().match(data, end, limit)):
        return quoted_at(data, fallback.end())
    if name.text.startswith("--") and (item := _NEXT_ITEM().match(data, end, limit)):
        return matched(item) if before.rstrip(b"\"'").endswith(b"- ") else None
    if literal := _INITIALISER().match(data, end, limit) or _COMPARISON().match(data, end):
        return loosely(quoted_at(data, literal.end()))
    if data.startswith(b"(", end):
        is_setter = name.text.rpartition(".")[2].lower().startswith(("set", "with"))
        return loosely(quoted_at(data, end + 1), not is_setter)
    return _after_space(data, name, before, syntax)


def _unpacked(data: bytes, name: Name, before: bytes) -> Value | None:
    """The literal that falls to one of several names: user, password = "…", "…"."""
    earlier = _EARLIER_TARGETS().fullmatch(before)
    later = _LATER_TARGETS().match(data, name.end)
    if earlier is None or later is None:
        return None
    position = later.end()
    for _ in range(earlier[1].count(b",")):
        skipped = _LITERAL().match(data, position, position + AHEAD)
        if skipped is None:
            return None
        position = skipped.end()
    return quoted_at(data, position)


def _assigned(
    data: bytes, name: Name, before: bytes, match: re.Match[bytes], syntax: Syntax
) -> Value | None:
    start, operator = match.end(), match["operator"]
    line_start = _LINE_START().fullmatch(before)
    in_comment = bool(line_start and line_start["comment"])
    is_in_conditional = before.rstrip(b"\"' ").endswith(b"?") and operator.startswith(b" :")
    is_name_quoted = match.start("operator") > name.end
    starts_string = before.endswith((b'"', b"'")) and not is_name_quoted
    # In "password=" + value, the string ends right after the operator.
    if is_in_conditional or (starts_string and data.startswith(before[-1:], start)):
        return None
    if before.endswith(b"$") and _STATEMENT().match(data, start, start + BEHIND):
        # Perl or PHP, whatever the file is called. Backticks there run a command.
        if data.startswith(b"`", start):
            return None
        syntax = Syntax.QUOTED
    if value := quoted_at(data, start):
        return loosely(value, in_comment or operator.strip(b") \t").startswith(_COMPARES))
    is_line = line_start is not None and syntax in (Syntax.ENV, Syntax.CONFIG)
    if syntax is Syntax.QUOTED or (syntax is not Syntax.ENV and operator != b"="):
        wrapper = _WRAPPER().match(data, start, start + BEHIND)
        # In YAML and INI, a quoted string on the next line is the next name.
        if wrapper and (value := quoted_at(data, wrapper.end())) and not _is_name(data, value):
            return loosely(value, wrapper[0].startswith(b"["))
    if heredoc := _HEREDOC().match(data, start, start + AHEAD):
        return matched(heredoc)
    if _ANOTHER_SETTING().match(data, start) or _is_repeated(data, name, start):
        return None
    if is_line and not starts_string:
        return loosely(_line_value(data, start, operator), in_comment)
    return _inline_value(data, name, before, match, syntax)


def _is_repeated(data: bytes, name: Name, start: int) -> bool:
    """One word that assigns the same name again and again holds no value."""
    word = data[start : start + _REPEAT_REACH].partition(b" ")[0].partition(b"\n")[0]
    assignment = data[max(name.start, name.end - 5) : start]
    return word.count(assignment) > 2 and not (b"&" in word or b";" in word or b"\\" in word)


def _is_name(data: bytes, value: Value) -> bool:
    return data[value.end + 1 : value.end + 4].lstrip().startswith((b":", b"="))


def _line_value(data: bytes, start: int, operator: bytes) -> Value | None:
    limit = start + AHEAD
    if data.startswith((b'"', b"'"), start):
        return matched(_QUOTED_LINES().match(data, start, limit)) or rest_of_line(data, start + 1)
    if b":" in operator:
        if block := _BLOCK_SCALAR().match(data, start, limit):
            lines = block[2].decode(errors="replace").splitlines()
            return Value("\n".join(map(str.strip, lines)).strip(), *block.span(2))
        if data.startswith((b"*", b"&", b"!", b"[", b"{"), start) and operator.endswith(b" "):
            anchor = _WRAPPER().match(data, start, limit)
            if anchor is None or anchor[0].startswith(b"["):
                return None  # an alias, a tag or a collection
            return rest_of_line(data, anchor.end())
        if below := _NEXT_LINE().match(data, start, limit):
            return loosely(matched(below))
    if data.startswith(b"#", start) and operator.endswith(b" "):
        return None
    return rest_of_line(data, start)


def _inline_value(
    data: bytes, name: Name, before: bytes, match: re.Match[bytes], syntax: Syntax
) -> Value | None:
    start, is_tight = match.end(), match["operator"] == b"="
    if is_tight and _CONNECTION_STRING().search(data, name.start - len(before), start + BEHIND):
        if before.rstrip().endswith(b";") or before.endswith((b'"', b"'")):
            return matched(_CONNECTION_VALUE().match(data, start, start + AHEAD))
        if b"host=" in before.rpartition(b",")[2] or b"jdbc:" in before:
            return word_at(data, start)
    if syntax is Syntax.PROSE and not before and (below := _LINE_BELOW().match(data, start)):
        return loosely(matched(below)) if b":" in match["operator"] else None
    value = word_at(data, start)
    if value is None:
        return None
    in_string = before.endswith((b'"', b"'", b"\\n", b"?", b"&", b"-e ")) or name.text[0] == "-"
    if syntax is Syntax.QUOTED and not (is_tight and in_string and not before.endswith(b"&&")):
        return loosely(value) if _BARE_LITERAL().fullmatch(value.text) else None
    is_flow = syntax is Syntax.CONFIG and before.endswith((b"{", b"{ ", b", "))
    is_note = syntax is Syntax.PROSE and not before.strip(b" \t-*")
    is_stated = is_tight and (syntax is not Syntax.QUOTED or name.text.isupper())
    return loosely(value, not (is_stated or is_flow or is_note))


def _after_space(data: bytes, name: Name, before: bytes, syntax: Syntax) -> Value | None:
    if syntax is not Syntax.PROSE and (stored := _STORED_AS().match(data, name.end)):
        return quoted_at(data, stored.end()) or word_at(data, stored.end())
    gap = _SPACES().match(data, name.end)
    if gap is None or data.startswith(b"-", gap.end()):
        return None
    quoted = quoted_at(data, gap.end())
    value = quoted or word_at(data, gap.end())
    if value is None or (not quoted and _ANOTHER_SETTING().match(data, value.start)):
        return None
    ends_line = data[value.end : value.end + 3].lstrip(b"\"';")[:1] in (b"", b"\r", b"\n")
    is_option = name.text.startswith("-") and (syntax is Syntax.SHELL or ends_line)
    if is_option and names.is_about_interface(name.text):
        return None  # --disabled-password takes no value
    is_directive = ends_line and not before.strip() and (quoted or syntax is Syntax.CONFIG)
    is_login = name.text == "auth" and ends_line and syntax is Syntax.CONFIG and ":" in value.text
    is_advice = b"# " in before and _SENTENCE().match(data, gap.end())
    is_introduced = not is_advice and _INTRODUCER().search(before)
    if is_directive or is_login or is_option or is_introduced:
        return loosely(value, gap["verb"] is not None)
    if _is_ordinary_word(name, before, has_verb=gap["verb"] is not None):
        return None
    if not quoted and not _BARE_LITERAL().fullmatch(value.text):
        return None
    is_size_or_time = value.text.isdigit() and not (quoted or gap["verb"])
    return None if is_size_or_time else loosely(value)


def _is_ordinary_word(name: Name, before: bytes, has_verb: bool) -> bool:
    """`key` in a sentence names no secret, except as in `the API key is …`."""
    if name.text.lower() not in ("pass", "key", "auth"):
        return False
    return not (has_verb and before.lower().endswith((b"api ", b"secret ", b"access ")))


def _next_argument(data: bytes, name: Name, before: bytes) -> Value | None:
    """getenv("NAME", "value"), ["--name", "value"], or a tuple ("NAME", "value")."""
    comma = _NEXT_ARGUMENT().match(data, name.end)
    value = quoted_at(data, comma.end()) if comma else None
    if value is None or value.text.startswith("-"):
        return None
    if name.text.startswith("--") or _TAKES_PAIR().search(before):
        return loosely(value, value.text.startswith(name.text))
    if _TAKES_TYPE_AND_PAIR().search(before):
        # Gradle's value is Java source, so it has quotes of its own.
        return value._replace(text=value.text.strip('\\"'))
    if _STARTS_TUPLE().search(before) and data.startswith(b")", value.end + 1):
        return loosely(value)
    return None
