"""Rewrites what a PowerShell profile says of variables and paths in the words of a POSIX shell."""

import re

ENDINGS = (".ps1", ".psm1")

_ARGUMENT = r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^\s;()"',]++)"""
_JOINED = rf"Join-Path +(?:-Path +)?({_ARGUMENT}) +(?:-ChildPath +)?({_ARGUMENT})"
_NAME = r"""["']?(\w++)["']?"""
_PROFILE = r"\$(?:PROFILE(?:\.\w++)?|PSCommandPath|MyInvocation\.MyCommand\.(?:Path|Definition))"
_ITS_FOLDER = rf"Split-Path +(?:-Pa(?:rent|th) +)*+{_PROFILE}(?: +-Parent)?"
# Each is rewritten in turn, whatever its letter case.
_IDIOMS = (
    (rf"\$?\({_ITS_FOLDER}\)|{_ITS_FOLDER}|\$\{{PSScriptRoot\}}", "$PSScriptRoot"),
    (r"""\$?\(\[(?:System\.)?Environment\]::GetFolderPath\(["']UserProfile["']\)\)""", "$HOME"),
    (r"\$\{env:(\w++)\}", r"${\1}"),
    (r"\$env:", "$"),
    (rf"\$?\({_JOINED}\)", r"\1/\2"),
    (_JOINED, r"\1/\2"),
    (
        rf"\[(?:System\.)?Environment\]::SetEnvironmentVariable\( *{_NAME} *, *({_ARGUMENT})",
        r"; $\1=\2;",
    ),
    (rf"""\b(?:Set|New)-Item +(?:-Path +)?["']?env:[\\/]?{_NAME} +(?:-Value +)?""", r"$\1="),
    (rf"\bsetx +{_NAME} +", r"$\1="),
    # A script or module sets the session's `$env:` variables without being dot-sourced.
    (r"""(?:&|\bImport-Module(?: +-Name)?) +(?=[^\n;]{1,260}\.psm?1\b)""", ". "),
)


def as_shell(text: str) -> str:
    """The variables' names come out in capitals, since PowerShell ignores their letter case."""
    for idiom, plain in _IDIOMS:
        text = re.sub(idiom, plain, text, flags=re.IGNORECASE)
    text = re.sub(r"\$\{?\w++", lambda name: name[0].upper(), text)
    return re.sub(r"\$\{?(\w++)\}?[ \t]*+\+?=[ \t]*+", r"\1=", text)
