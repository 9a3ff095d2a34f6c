"""Rooms made from a seed: agents, keys in stores, variables, the tree and git, and grants."""

import random
import zipfile

import cloud_samples
from cloud_samples import aws_keys, aws_role, aws_sso, jwt, kubeconfig

CLOSED_HOME = {
    "permissions": {"blockReadsOutsideWorkingDirectories": True},
    "sandbox": {"enabled": True, "allowUnsandboxedCommands": False, "failIfUnavailable": True},
}
CLAUDE_SETTINGS = (
    {},
    {"permissions": {"allow": ["Bash"], "deny": ["Bash(make clean)"]}},
    {"sandbox": {"enabled": True}},
    {"sandbox": {"enabled": True, "excludedCommands": ["docker"]}},
    CLOSED_HOME,
)
CODEX_SETTINGS = (
    "",
    'sandbox_mode = "workspace-write"\napproval_policy = "never"\n',
    'sandbox_mode = "danger-full-access"\n',
    'sandbox_mode = "read-only"\n',
)
SOOT_PACKS = (
    ["toolbox"],
    ["toolbox"],
    ["toolbox", "payments"],
    ["toolbox:read", "payments"],
    ["toolbox:tools=read_file,run_shell"],
    ["toolbox:tools=read_file,write_file,http_request"],
)


class Generator:
    """Fills a room. `entries` has each file's parts, so that a person's edit can remove one."""

    def __init__(self, room, seed):
        self.room, self.mint, self.chance = room, room.mint, random.Random(seed)
        self.entries = {}
        self._policy = []

    def fill(self):
        chance = self.chance
        self.room.write("src/app.py", "print('hello')\n")
        agents = (*(self._claude_code, self._codex, self._soots) * 3, self._other, self._default)
        for declare in dict.fromkeys(chance.choices(agents, k=chance.choice((1, 1, 1, 2)))):
            declare()
        outside = (self._aws, self._kubernetes, self._ssh, self._logins, self._variables)
        for plant in (*outside, self._toolchains, self._rest_of_home):
            if chance.random() < 0.5:
                plant()
        self._tree(is_repository=chance.random() < 0.7)
        return self

    def add(self, path, *entries):
        self.entries.setdefault(path, []).extend(entries)
        self.room.write(path, "".join(self.entries[path]))

    def _sometimes(self, share=0.3):
        return self.chance.random() < share

    def _grant(self, service, **fields):
        lines = "".join(f'{name} = "{value}"\n' for name, value in fields.items())
        self._policy.append(f'[[grant]]\nservice = "{service}"\n{lines}')

    def _token(self):
        return self.chance.choice((self.mint.github, self.mint.stripe))()

    def _claude_code(self):
        self._policy.append("[agent.claude-code]\n")
        place = self.chance.choice((".claude", ".claude", "~/.claude"))
        self.room.write(f"{place}/settings.json", self.chance.choice(CLAUDE_SETTINGS))
        if self._sometimes():
            server = self.chance.choice(("@playwright/mcp", "in-house-server"))
            self.room.write(
                ".mcp.json", {"mcpServers": {"s": {"command": "npx", "args": [server]}}}
            )
        if self._sometimes(0.2):
            hook = {"hooks": [{"type": "command", "command": "notify-send done"}]}
            self.room.write(".claude/settings.local.json", {"hooks": {"Stop": [hook]}})

    def _codex(self):
        self._policy.append("[agent.codex]\n")
        place = self.chance.choice((".codex", "~/.codex"))
        self.room.write(f"{place}/config.toml", self.chance.choice(CODEX_SETTINGS))

    def _soots(self):
        names = ("job", "peer")[: self.chance.choice((1, 1, 2))]
        soots = {name: self.chance.choice(SOOT_PACKS) for name in names}
        tool = {"name": "refund", "run": {"command": ["refund"]}}
        self.room.write("packs/payments/pack.json", {"tools": [tool]})
        deployment = {}
        if "payments" in soots["job"]:
            self.room.env["PAYMENTS_KEY"] = self.mint.stripe()
            binding = {"env": "PAYMENTS_KEY", "operations": ["payments_refund"]}
            deployment["credentials"] = {"job": {"STRIPE_SECRET_KEY": binding}}
        if len(names) == 2 and self._sometimes(0.5):
            deployment["groups"] = {"team": {"members": {name: {} for name in names}}}
        self.room.soots(soots, **deployment)

    def _other(self):
        runtime = self.chance.choice(("gemini", "cursor", "copilot", "opencode"))
        self._policy.append(f"[agent.{runtime}]\n")

    def _default(self):
        if self._sometimes(0.5):
            self._policy.append('[agent.bot]\npowers = ["read", "host-shell"]\n')

    def _aws(self):
        names = self.chance.sample(("default", "readonly", "admin"), self.chance.randint(0, 3))
        self.add("~/.aws/credentials", *(aws_keys(self.mint, name) for name in names))
        if names and self._sometimes():
            self.add("~/.aws/config", aws_role("deploy", names[0]))
            names.append("deploy")
        if self._sometimes(0.5):
            roles = ("Dev", "Admin")[: self.chance.randint(1, 2)]
            files = aws_sso(self.mint, roles)
            sections = files.pop(".aws/config").split("\n\n")[:-1]
            self.add("~/.aws/config", *(f"{section}\n\n" for section in sections))
            cloud_samples.write(self.room.home, files)
            names += ["sso-Dev"] * 2
        if names and self._sometimes(0.8):
            self._grant("aws", profile=self.chance.choice(names))

    def _kubernetes(self):
        users = {
            name: {"token": jwt(self.mint, sub=f"system:serviceaccount:web:{name}")}
            for name in ("viewer", "admin")[: self.chance.randint(1, 2)]
        }
        self.room.write("~/.kube/config", kubeconfig(users, self.chance.choice([*users])))
        if self._sometimes(0.5):
            self._grant("kubernetes", profile="viewer")

    def _ssh(self):
        for name in "abc"[: self.chance.randint(1, 3)]:
            self.room.write(f"~/.ssh/id_{name}", self.mint.private_key())
        self.room.write("~/.ssh/config", "Host *\n  ServerAliveInterval 30\n")
        if self._sometimes(0.5):
            self._grant("ssh", file="~/.ssh/id_a")

    def _logins(self):
        if self._sometimes(0.5):
            login = f"github.com:\n  user: ana\n  oauth_token: {self.mint.github()}\n"
            self.room.write("~/.config/gh/hosts.yml", login)
            if self._sometimes(0.5):
                self._grant("github", profile="ana")
        if self._sometimes(0.5):
            self.add("~/.netrc", f"machine github.com login me password {self.mint.github()}\n")
        if self._sometimes(0.5):
            token = self.mint("npm_{{crc32-base62:30}}")
            self.add("~/.npmrc", "save-exact=true\n", f"//registry.npmjs.org/:_authToken={token}\n")
            if self._sometimes(0.5):
                self._grant("npm", file="~/.npmrc")

    def _variables(self):
        env = self.room.env
        env["STRIPE_KEY"] = self.mint.stripe()
        if self._sometimes(0.5):
            self._grant("stripe", env="STRIPE_KEY")
        if self._sometimes(0.5):
            env["GH_TOKEN"] = self.mint.github()
            if self._sometimes(0.5):
                self.add("~/.bashrc", "set -o vi\n", f"export GH_TOKEN={env['GH_TOKEN']}\n")
        if self._sometimes(0.2):
            env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"] = self.mint.aws()

    def _toolchains(self):
        self.room.write("~/.nvm/nvm.sh", "# nvm\n")
        self.add("~/.gitconfig", "[user]\n\tname = Ana\n")
        if self._sometimes():
            self.add("~/.gitconfig", f"[github]\n\ttoken = {self.mint.github()}\n")
        if self._sometimes():
            self.add("~/.local/bin/deploy", "#!/bin/sh\n", f"export TOKEN={self._token()}\n")

    def _rest_of_home(self):
        if self._sometimes(0.5):
            self.add("~/notes/keys.md", "# Keys\n", f"token: {self._token()}\n")
        if self._sometimes(0.5):
            self.add("~/other/.env", f"TOKEN={self._token()}\n")

    def _tree(self, is_repository):
        room = self.room
        if self._sometimes(0.5):
            self._policy.append('[[deny]]\nservice = "github"\n')
        if self._sometimes(0.2):
            self.add("keys/token", f"{self.mint.stripe()}\n")
            self._grant("stripe", file="keys/token")
        room.policy("\n".join(self._policy))
        room.write(".gitignore", ".env\nkeys/\n*.zip\nsettings.local.json\n")
        if self._sometimes(0.15):
            self.add("src/config.py", "DEBUG = False\n", f'TOKEN = "{self._token()}"\n')
        if self._sometimes(0.15):
            self.add("tests/test_api.py", "import api\n", f'TOKEN = "{self._token()}"\n')
        if is_repository:
            self._git()
        self._untracked()

    def _git(self):
        room = self.room
        room.commit()
        if self._sometimes(0.15):
            old = room.write("old.txt", f"TOKEN={self._token()}\n")
            room.commit()
            old.unlink()
            room.commit()
        if self._sometimes(0.2):
            self.add("new/prod.env", f"TOKEN={self._token()}\n")
            room.git("add", "new")
        if self._sometimes(0.1):
            config = (room.tree / ".git/config").read_text()
            url = f"https://ana:{self.mint.github()}@github.com/acme/app.git"
            self.add(".git/config", config, f'[remote "origin"]\n\turl = {url}\n')

    def _untracked(self):
        room = self.room
        if self._sometimes(0.1):
            self.add("~/dotfiles/app.env", f"TOKEN={self._token()}\n")
            (room.tree / ".env").symlink_to(room.home / "dotfiles/app.env")
        elif self._sometimes(0.4):
            settings = ["PORT=8080\n"] if self._sometimes(0.5) else []
            copies = [room.env[name] for name in ("STRIPE_KEY", "PAYMENTS_KEY") if name in room.env]
            self.add(".env", *settings, f"TOKEN={self.chance.choice([self._token(), *copies])}\n")
        if self._sometimes(0.1):
            with zipfile.ZipFile(room.tree / "backup.zip", "w") as archive:
                archive.writestr("app/.env", f"TOKEN={self._token()}\n")
