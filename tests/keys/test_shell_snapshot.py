"""Which lines of which files are taken to be in Claude Code's snapshot of the shell."""

import pytest
from coding_agents import reached

BLOCKED = {
    "permissions": {"blockReadsOutsideWorkingDirectories": True},
    "sandbox": {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True},
}
ALIAS = "alias g='GH_TOKEN=KEY gh'"
UNKNOWN = 'source "$(tool --prefix)/init.sh"'


@pytest.mark.parametrize(
    ("bashrc", "path", "content", "is_reached"),
    [
        ('for f in ~/.{aliases,extra}; do source "$f"; done', "~/.extra", ALIAS, True),
        ('D="$HOME/dotfiles"\nsource "$D/work.sh"', "~/dotfiles/work.sh", ALIAS, True),
        ('source "$(dirname "${BASH_SOURCE[0]}")/sh/a.sh"', "~/sh/a.sh", ALIAS, True),
        (". ~/a.sh", "~/a.sh", "alias g='\nGH_TOKEN=KEY gh'", True),
        (". ~/a.sh", "~/a.sh", "T=KEY\nalias g='GH_TOKEN=$T gh'", False),
        (". ~/a.sh", "~/a.sh", f"# {ALIAS}", False),
        (". ~/a.sh", "~/a.sh", "g() { gh; }\nif true; then\n  export T=KEY\nfi", False),
        ('export T="$(cat ~/token)"', "~/token", "KEY", False),
        (". ~/a.sh", "~/other.sh", ALIAS, False),
        (UNKNOWN, "~/other.sh", ALIAS, True),
        ('eval "$(tool init)"', "~/other.sh", ALIAS, True),
        ('ls ~/sh/* | while read f; do . "$f"; done', "~/sh/a", "g()\n{\nT=KEY gh\n}", True),
        (UNKNOWN, "~/other.sh", "g() {\n  gh\n}\nGH_TOKEN=KEY g", False),
        (UNKNOWN, "~/other.js", 'function g() {\n  return "KEY"\n}', False),
        (UNKNOWN, "~/.bash_history", ALIAS, False),
    ],
)
def test_only_what_a_shell_may_define_is_in_reach(room, bashrc, path, content, is_reached):
    room.write(".claude/settings.json", BLOCKED)
    room.write("~/.bashrc", bashrc + "\n")
    room.write(path, content.replace("KEY", room.mint.github()) + "\n")
    assert reached(room) == ({path} if is_reached else set())


def test_the_route_names_the_snapshot(room):
    room.write(".claude/settings.json", BLOCKED)
    room.write("~/.bashrc", ALIAS.replace("KEY", room.mint.github()))
    output = room.run("check", "--verbose").stdout
    assert "can read its snapshot of your shell" in " ".join(output.split())
