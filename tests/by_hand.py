"""Follows a plan's "by hand" part as a person would: reads each sentence, and pastes its block."""

import json
import re
from html.parser import HTMLParser

import tomlkit


class _PageReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.instructions, self._file, self._field = [], None, None

    def handle_starttag(self, tag, attributes):
        if tag == "ol":
            self._file = dict(attributes).get("data-file")
        elif self._file and tag == "li":
            self.instructions.append([self._file, "", ""])
        elif self._file and tag in ("p", "pre"):
            self._field = 1 if tag == "p" else 2

    def handle_endtag(self, tag):
        if tag in ("p", "pre"):
            self._field = None
        elif tag == "ol":
            self._file = None

    def handle_data(self, data):
        if self._field:
            self.instructions[-1][self._field] += data


def on_page(source):
    """Each instruction as its file, its sentence and the text that Copy gives."""
    reader = _PageReader()
    reader.feed(source)
    return reader.instructions


def in_terminal(output):
    """The same from a verbose text report that is wide enough to wrap no sentence."""
    instructions, file = [], None
    for line in output.splitlines():
        if heading := re.fullmatch(" {5}By hand, in (.*):", line):
            file = heading[1]
        elif file and line.startswith("     - "):
            instructions.append([file, line[7:], []])
        elif file and (line.startswith(" " * 9) or not line):
            instructions[-1][2].append(line[9:])
        else:
            file = None
    return [
        [file, sentence, "\n".join(lines).strip("\n")] for file, sentence, lines in instructions
    ]


def follow(room, instructions):
    for path, sentence, pasted in instructions:
        file = room.home / path[2:] if path.startswith("~/") else room.tree / path
        if "Create it" in sentence:
            assert not file.exists() or not file.read_text().strip()
            room.write(path, pasted)
        else:
            file.write_text(_changed(file.read_text(), sentence, pasted, path.endswith(".toml")))


def _changed(text, sentence, pasted, is_toml):
    quoted = re.findall("`([^`]*)`", sentence)
    if "above all tables" in sentence:
        return f"{pasted}\n{text}"
    if "at the end of the file" in sentence:
        return f"{text}\n{pasted}\n"
    if "right below the line" in sentence:
        assert f"{quoted[0]}\n" in text
        return text.replace(f"{quoted[0]}\n", f"{quoted[0]}\n{pasted}\n", 1)
    names = [name.strip('"') for name in re.findall(r'"[^"]*"|[^.]+', quoted[0])] if quoted else []
    if "right after its" in sentence:
        position = 0
        for name in names:
            position = (
                re.compile(rf"(?<![\w-]){re.escape(name)}(?![\w-])").search(text, position).end()
            )
        position = text.index("[" if "bracket" in sentence else "{", position) + 1
        return text[:position] + pasted + text[position:]
    return _with_value_changed(text, sentence, names, quoted[1:] or [pasted], is_toml)


def _with_value_changed(text, sentence, names, values, is_toml):
    """Where a person deletes or overtypes, a parser finds the place."""
    document = table = tomlkit.parse(text) if is_toml else json.loads(text)
    parse = tomlkit.value if is_toml else json.loads
    for name in names[:-1]:
        table = table[name]
    if sentence.startswith("Delete"):
        del table[names[-1]]
    elif sentence.startswith("From the list"):
        for value in values:
            table[names[-1]].remove(parse(value))
    else:
        assert sentence.startswith("Change the value")
        table[names[-1]] = parse(values[0])
    return tomlkit.dumps(document) if is_toml else json.dumps(document, indent=2)
