"""gcloud's configurations, and which credential it and Google's libraries would each use."""

import os
from typing import NamedTuple

from roomscan.keys.stores.document import Surroundings
from roomscan.keys.stores.formats import ini
from roomscan.model import UnreadableError
from roomscan.room import home
from roomscan.room.source import source_at

ADC_FILE = "application_default_credentials.json"
_FOLDERS = ("$CLOUDSDK_CONFIG", "~/.config/gcloud", "{appdata}/gcloud")


class GcloudSettings(NamedTuple):
    """The settings that choose a credential, named as in the [core] and [auth] sections."""

    account: str = ""
    impersonate_service_account: str = ""
    access_token: str = ""
    access_token_file: str = ""
    credential_file_override: str = ""

    @property
    def source(self) -> str:
        """The handle of the credential that signs in, before any impersonation."""
        if self.access_token:
            return "gcloud access token"
        path = self.access_token_file or self.credential_file_override
        return f"gcloud file {path}" if path else account_handle(self.account)


class Gcloud(NamedTuple):
    folder: str
    active: str
    configurations: dict[str, GcloudSettings]
    settings: GcloudSettings  # the active configuration, with what variables override


def account_handle(account: str) -> str:
    return f"gcloud account {account}"


def settings_in(text: str) -> GcloudSettings:
    sections = {name.lower(): options for name, options in ini.sections(text).items()}
    options = sections.get("core", {}) | sections.get("auth", {})
    return GcloudSettings(*(options.get(name, "") for name in GcloudSettings._fields))


def variable_for(name: str) -> str:
    return f"CLOUDSDK_{'CORE' if name == 'account' else 'AUTH'}_{name.upper()}"


def live(room: Surroundings) -> Gcloud:
    folders = [os.path.join(*each) for name in _FOLDERS for each in home.expand(room.machine, name)]
    moved = room.env.get("CLOUDSDK_CONFIG")
    folder = next((each for each in folders if moved or os.path.isdir(each)), "")
    stored = room.read(os.path.join(folder, "active_config")) if folder else None
    active = room.env.get("CLOUDSDK_ACTIVE_CONFIG_NAME") or (stored or "").strip() or "default"
    configurations = _configurations(room, os.path.join(folder, "configurations")) if folder else {}
    chosen = configurations.get(active, GcloudSettings())._asdict()
    settings = GcloudSettings(*(room.env.get(variable_for(name), chosen[name]) for name in chosen))
    return Gcloud(folder, active, configurations, settings)


def _configurations(room: Surroundings, folder: str) -> dict[str, GcloudSettings]:
    configurations = {}
    can_list = (
        source_at(room.machine, folder) and os.path.isdir(folder) and os.access(folder, os.R_OK)
    )
    for name in sorted(os.listdir(folder)) if can_list else ():
        try:
            text = room.read(os.path.join(folder, name)) or ""
            configurations[name.removeprefix("config_")] = settings_in(text)
        except UnreadableError:
            continue  # reported when the file itself is parsed
    return configurations
