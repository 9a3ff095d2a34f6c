"""Runs the commands that a Markdown page shows, and gives back the page with their real output.

In a `console` block, a line that starts with `$ ` is a command, and the lines up to the next one
are its output. A line that holds only `…` stands for lines that the page leaves out. Any other
block that follows a comment `<!-- file: PATH -->` is written to that path. One shell runs the page.
"""

import difflib
import re
import shlex

LEFT_OUT = "…"
_END = "=== end of this command's output ==="
_STEP = re.compile(
    r"^<!-- file: (?P<path>\S+) -->\n```\w*\n(?P<content>(?s:.*?))^```$"
    r"|^```console\n(?P<transcript>(?s:.*?))^```$",
    re.MULTILINE,
)
_COMMAND = re.compile(r"^\$ (?P<line>(?:.*\\\n)*.*)\n(?P<shown>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def script(page):
    """The page's steps as a shell script."""
    lines = ["exec 2>&1"]
    for step in _STEP.finditer(page):
        if step["path"]:
            path, content = shlex.quote(step["path"]), shlex.quote(step["content"])
            lines.append(f'mkdir -p "$(dirname {path})"; printf %s {content} > {path}')
            continue
        for command in _COMMAND.finditer(step["transcript"]):
            # The marker must leave $? as it was, since the next command may be `echo $?`.
            lines += [command["line"], f'status=$?; echo "{_END}"; (exit $status)']
    return "\n".join(lines) + "\n"


def outputs(printed):
    """What the script printed, as one text for each command."""
    return printed.split(f"{_END}\n")[:-1]


def with_real_output(page, outputs):
    """The page, with these outputs in place of those that it shows."""
    waiting = list(outputs)

    def command_again(command):
        assert waiting, f"the shell ended in or before `{command['line']}`"
        lines = _abridged(waiting.pop(0).splitlines(), like=command["shown"].splitlines())
        return "".join(f"{line}\n" for line in [f"$ {command['line']}", *lines])

    def step_again(step):
        if step["path"]:
            return step[0]
        return f"```console\n{_COMMAND.sub(command_again, step['transcript'])}```"

    return _STEP.sub(step_again, page)


def _abridged(real, like):
    """The real lines, cut where the shown ones are cut."""
    lines = []
    matcher = difflib.SequenceMatcher(None, like, real, autojunk=False)
    for _, shown_start, shown_end, real_start, real_end in matcher.get_opcodes():
        shown, stretch = like[shown_start:shown_end], real[real_start:real_end]
        if LEFT_OUT in shown:
            before, after = shown.index(LEFT_OUT), shown[::-1].index(LEFT_OUT)
            if before + after < len(stretch):
                stretch[before : len(stretch) - after] = [LEFT_OUT]
        lines += stretch
    return lines
