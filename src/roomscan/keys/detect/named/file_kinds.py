"""What kind of file a path names, and so how a value in it is written and how far it is trusted."""

import enum
import functools
from typing import NamedTuple

from roomscan.keys import samples
from roomscan.room.backups import original_name
from roomscan.room.source import Source, is_installed
from roomscan.room.startup import SHELL_START_UP


class Syntax(enum.IntEnum):
    ENV = enum.auto()  # NAME=value, to the end of the line
    CONFIG = enum.auto()  # a value needs no quotes, and runs to the end of the line
    SHELL = enum.auto()  # a value needs no quotes, and is one word
    QUOTED = enum.auto()  # a value without quotes is an expression
    PROSE = enum.auto()


class FileKind(NamedTuple):
    syntax: Syntax
    configures: bool  # something reads its settings from here
    illustrates: bool = False  # a template or a translation, where plain words are no secret
    holds_data: bool = False  # a format for records as much as for settings
    installed: bool = False
    topic: str = ""  # translation, routes or vocabulary; exceptions name it as `file`

    @property
    def is_trusted(self) -> bool:
        """Whether it holds settings that are in use, where any value may be a secret."""
        return self.configures and not (self.illustrates or self.installed)


ENVIRONMENT = FileKind(Syntax.ENV, configures=True)


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_CODE = _words(
    "py pyi pyx js mjs cjs jsx ts mts cts tsx vue svelte astro rb php go rs java kt kts scala"
    " groovy gradle swift m mm c h cc cpp cxx hpp cs fs vb dart lua pl pm r jl ex exs erl hs clj"
    " elm zig nim sol sql html htm css scss less map ipynb svg proto graphql coffee flow snap pyc"
)
_QUOTED_CONFIG = _words(
    "json jsonc json5 jsonnet toml tf tfvars tfstate hcl nomad bicep bicepparam nix har pp edn"
    " cue hocon reg vagrantfile fastfile appfile libsonnet tofu cson kdl ron"
)
_CONFIG = _words(
    "yaml yml ini cfg cnf conf config properties xml plist prefs service settings pubxml"
    " publishsettings csproj props iml xcconfig ovpn dsn udl rdp credentials secret secrets"
    " sublime-settings code-workspace neon jmx caddyfile hjson sls"
)
_DOCUMENTS = _words("md mdx rst adoc log")
_SCRIPTS = _words("sh bash zsh fish ksh csh bat cmd ps1 psm1 mk makefile justfile")
_PROGRAM_FOLDERS = _words("bin sbin libexec")
_VARIANTS = _words("swp erb ejs local prod production")
_SAMPLES = _words("example examples sample samples template tmpl tpl dist defaults j2 in")
_SAMPLE_STEMS = _words(
    "example examples sample openapi swagger schema changelog package pyproject pnpm"
)
_LANGUAGES = _words("ar cs da de en es fi fr he hu it ja ko nb nl pl pt ro ru sv tr uk vi zh")
_CONFIG_STEMS = _words(
    "settings local_settings wp-config config configuration secrets credentials database"
    " localsettings env environment knexfile ormconfig ecosystem"
)
_CONFIG_FOLDERS = _words("config environments initializers")
_CONFIG_CODE = _words("php js cjs mjs ts rb exs lua")
_SHELL_FILES = _words(
    "bashrc zshrc zshenv zprofile zlogin profile bash_profile bash_login bash_aliases kshrc cshrc"
    " tcshrc dockerfile containerfile procfile crontab fstab inventory"
)
_LOGIN_FILES = _words(".npmrc .yarnrc .yarnrc.yml .pypirc .netrc .git-credentials")
# These name packages such as `minipass` and `js-tokens`, and are read as code is.
_LOCK_FILES = _words("yarn.lock gemfile.lock podfile.lock cargo.lock poetry.lock uv.lock go.sum")
_TRANSLATIONS = _words(
    "locale locales i18n l10n lang langs languages translations messages strings"
)
_VOCABULARIES = _words("vocab vocabulary tokenizer encoder")


def _file_name(path: str) -> str:
    return path[max(path.rfind("/"), path.rfind("!")) + 1 :].lower()


def _original(name: str) -> str:
    """A copy is judged as its original. A number before the extension is part of the name."""
    original = original_name(name)
    return name if name.rpartition(".")[2] == original.rpartition(".")[2] else original


def is_table(path: str) -> bool:
    return not {"csv", "tsv"}.isdisjoint(_file_name(path).rstrip("~").split(".")[1:])


def is_env_file(path: str) -> bool:
    return _is_env_name(_file_name(path))


def _is_env_name(name: str) -> bool:
    if "env" not in name:
        return False
    parts = name.replace("-", ".").replace("_", ".").rstrip("~").split(".")
    if any(parts[-1] in formats for formats in (_CODE, _QUOTED_CONFIG, _CONFIG, _DOCUMENTS)):
        return False
    return "env" in parts or parts[-1] in ("envrc", "flaskenv", "dotenv", "renviron")


@functools.lru_cache(maxsize=16)  # each hit in a file asks
def is_settings(path: str, installed: bool = False) -> bool:
    """Whether the `settings_only` probes apply to a file."""
    if path.rpartition(".")[2] not in _CODE:
        name = _file_name(path)
        return _is_left_behind(name) if installed or is_installed(path) else name not in _LOCK_FILES
    if installed or is_installed(path):
        return False
    *folders, name = path.lower().replace("!", "/").rsplit("/", 2)
    return _is_config_code(folders[-1] if folders else "", name.split("."))


def is_prose(source: Source) -> bool:
    """Notes, logs, transcripts and tables, where a name seldom has a value."""
    return file_kind_of(source).syntax is Syntax.PROSE


def _is_left_behind(name: str) -> bool:
    """A file that a package's author, or an agent, can leave in an installed package."""
    return name in _LOGIN_FILES or (
        (name[:4] == ".env" or name[-4:] == ".env") and _is_env_name(name)
    )


def file_kind_of(source: Source) -> FileKind:
    if source.zone == "env" or source.store == SHELL_START_UP:
        return FileKind(Syntax.SHELL, configures=True)
    return _classify_installed(source.path) if source.installed else _classify(source.path)


@functools.lru_cache(maxsize=16)
def _classify_installed(path: str) -> FileKind:
    file_kind = _classify(path)
    inside = path.rpartition("node_modules/")[2].rpartition("-packages/")[2]
    is_real = _is_left_behind(_file_name(path)) and not file_kind.illustrates
    is_real = is_real and not samples.is_sample(inside.partition("/")[2])
    return file_kind._replace(configures=is_real, installed=True)


@functools.lru_cache(maxsize=256)
def _classify(path: str) -> FileKind:
    folders = path.lower().replace("!", "/").split("/")
    if folders[-1] in _LOCK_FILES:
        return FileKind(Syntax.QUOTED, configures=False)
    name = _original(folders.pop())
    parts = name.split(".")
    stem_words = name.replace("_", ".").replace("-", ".").split(".")
    is_sample = not _SAMPLES.isdisjoint(stem_words[1:]) or stem_words[0] in _SAMPLE_STEMS
    topic = _topic(folders, stem_words[0])
    while len(parts) > 1 and (parts[-1] in _VARIANTS or parts[-1] in _SAMPLES):
        parts = _original(".".join(parts[:-1])).split(".")
    if _is_env_name(".".join(parts)):
        return FileKind(Syntax.ENV, True, is_sample)
    holds_data = parts[-1] in ("json", "har", "xml", "plist") and not any(
        word in name for word in ("config", "setting", "secret", "credential")
    )
    syntax, configures = _syntax(folders, parts)
    illustrates = is_sample or topic == "translation"
    return FileKind(syntax, configures, illustrates, holds_data, topic=topic)


def _topic(folders: list[str], first_word: str) -> str:
    if first_word in _LANGUAGES or not _TRANSLATIONS.isdisjoint([*folders[-3:], first_word]):
        return "translation"
    if "routes" in (first_word, *folders[-1:]):
        return "routes"
    return "vocabulary" if first_word in _VOCABULARIES else ""


def _syntax(folders: list[str], parts: list[str]) -> tuple[Syntax, bool]:
    """How a file is written, and whether it configures something."""
    stem, extension = parts[0], parts[-1]
    is_hidden = not stem
    if extension in _CODE:
        return Syntax.QUOTED, _is_config_code(folders[-1] if folders else "", parts)
    if extension in _QUOTED_CONFIG:
        return Syntax.QUOTED, True
    if extension in _CONFIG:
        return Syntax.CONFIG, True
    if extension in _SHELL_FILES or stem in _SHELL_FILES or extension.endswith("history"):
        return Syntax.SHELL, True
    in_home = folders[:1] == ["~"]
    is_program = in_home and len(parts) == 1 and folders[-1] in _PROGRAM_FOLDERS
    if extension in _SCRIPTS or is_program:
        return Syntax.SHELL, in_home or is_hidden or stem in _CONFIG_STEMS
    is_manual = extension == "txt" and not {"doc", "docs"}.isdisjoint(folders[:-1])
    is_plain_name = (len(parts) == 1 or extension in ("txt", "vars")) and not is_manual
    if is_plain_name and (in_home or stem in _CONFIG_STEMS or stem.endswith(("rc", "passwords"))):
        return Syntax.CONFIG, True
    if is_hidden and extension not in _DOCUMENTS:
        return Syntax.CONFIG, True
    return Syntax.PROSE, False


def _is_config_code(folder: str, parts: list[str]) -> bool:
    """The settings of a web framework or a deploy tool, which are written in its language."""
    stem, extension = parts[0], parts[-1]
    if samples.is_test_name(".".join(parts)):
        return False
    if extension == "py":
        return folder == "settings" or stem.endswith(("settings", "secrets")) or stem == "config"
    return extension in _CONFIG_CODE and (stem in _CONFIG_STEMS or folder in _CONFIG_FOLDERS)
