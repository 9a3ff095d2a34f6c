"""Tells from its first bytes what a file holds."""

import codecs
import re
import zlib

BYTECODE = rb".[\x0c-\x0f]\r\n[\0-\x03]\0\0\0"
_LENGTH = rb"(?:[\0-\x80]|\x81.|\x82..|\x83...)"  # of an ASN.1 value

# Formats that are not text, by the name under which they are counted.
_OPAQUE = {
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|\0\0\x01\0.\0|8BPS\0"
    rb"|BM....\0\0\0\0|icns\0",
    "audio or video": rb"\0...ftyp|\x1aE\xdf\xa3|OggS\0|fLaC\0|ID3[\x02-\x04]\0"
    rb"|RIFF....(?:WAVE|AVI )",
    "font": rb"wOF[F2]|OTTO\0|\0\x01\0\0\0.[\0-\x02]|ttcf\0",
    "compiled code": rb"\x7fELF|MZ.[\0\x01]|[\xce\xcf]\xfa\xed\xfe|\xca\xfe\xba\xbe|\0asm|dex\n0"
    rb"|!<arch>\n|" + BYTECODE,
    "model weights": rb"GGUF.\0|\x93NUMPY|....\0\0\0\0\{\"|\x89HDF\r\n|....TFL3",
}
_PACKED = {
    "zip": rb"PK\x03\x04",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\0",
    "tar": rb".{257}ustar(?:\x00|  \0)|.{99}\0[0-7 ]{6}[0-7 \0]{42}[0-7 ]{6}(?:\0 |[0-7 ]\0)",
    "deb": rb"!<arch>\ndebian-binary",
    "pdf": rb"%PDF-\d",
    "sqlite": rb"SQLite format 3\0",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "lz4": rb"\x04\x22\x4d\x18[\x40-\x7f]",
    "lzip": rb"LZIP\x01",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # the second is a skippable frame
    "lzma": rb"\x5d\0\0..(?:\xff{8}|.{5}\0\0\0)\0",
    "zlib": rb"\x78[\x01\x5e\x9c\xda]",
    "git objects": rb"PACK\0\0\0[\x02\x03]|# v[23] git bundle\n",
}
# Formats that are not unpacked, and no likely place for a key.
_CLOSED = {
    "Parquet": rb"PAR1\x15|PARE[^ -~]",
    "Avro, ORC or Arrow data": rb"Obj\x01|ORC[^\t-~]|ORC\n[\0-\x08]|ARROW1\0\0",
    "installer or disk image": rb"\xed\xab\xee\xdb|MSCF\0{4}|xar!\0\x1c|hsqs.{24}\x04\0|QFI\xfb",
    "Snappy or LZ4 data": rb"\xff\x06\0\0sNaPpY|\x82SNAPPY\0|mozLz40\0",
    # These are made to be left about. What matters is whether their key is in the room.
    "encrypted file": rb"age-encryption\.org/v1\r?\n|\$ANSIBLE_VAULT;\d|\0GITCRYPT\0|Salted__"
    rb"|-----BEGIN (?:AGE ENCRYPTED FILE|PGP MESSAGE)-----|LUKS\xba\xbe|encrcdsa"
    # OpenPGP, to a public key and under a passphrase; then an office file with a password.
    rb"|(?:\x84.|\x85..|\xc1..?)\x03.{8}[\x01\x10\x12]|[\x8c\xc3].[\x04\x05][\x02-\x0d][\x01-\x03]"
    rb"|\xd0\xcf\x11\xe0.*?" + "EncryptedPackage".encode("utf-16-le"),
}
# Encrypted, and made to hold keys.
_VAULTS = {
    "KeePass database": rb"\x03\xd9\xa2\x9a[\x65-\x67]\xfb\x4b\xb5",
    "Password Safe database": rb"PWS3.{32}...\0",
    "GNOME keyring": rb"GnomeKeyring\n\r\0\n",
    "KDE wallet": rb"KWALLET\n\r\0\r\n",
    "macOS keychain": rb"kych\0\x01\0\0",
}
_KEYS = {
    # PKCS#8, PKCS#1 and SEC 1; then PKCS#8 under a password scheme of PKCS#5 or PKCS#12.
    "DER key": rb"\x30%(n)s(?:\x02\x01(?:[\0\x01]\x30%(n)s\x06"
    rb"|\0\x02[\x41\x81\x82]|\x01\x04[\x18-\x42])"
    rb"|\x30%(n)s\x06[\x09\x0a]\x2a\x86\x48\x86\xf7\x0d\x01[\x05\x0c])" % {b"n": _LENGTH},
    "PKCS#12": rb"\x30%(n)s\x02\x01\x03\x30%(n)s\x06\x09\x2a\x86\x48" % {b"n": _LENGTH},
    # A secret key packet of version 4: its date, and RSA or DSA with a size, or else a curve.
    "PGP key": rb"(?:\x94.|\x95..|\xc5..?)\x04....(?:[\x01\x11][\x04\x08\x0c\x10]\0"
    rb"|[\x13\x16][\x03-\x0a][\x2a\x2b])",
    "Java keystore": rb"(?:\xfe\xed\xfe\xed|\xce{4})\0\0\0[\x01\x02]",
}
# Formats with too slight a signature, or none, to be known without their names.
_BY_ENDING = {"br": ("brotli", b""), "lzma": ("lzma", b""), "z": ("compress", b"\x1f\x9d")}
OPAQUE_KINDS = frozenset(_OPAQUE)
CLOSED_KINDS = frozenset(_CLOSED)
VAULT_KINDS = frozenset(_VAULTS)
# The last three are blind spots among a person's own files, but test data in a package.
CLOSED_IN_PACKAGES = CLOSED_KINDS | {"lz4", "lzip", "compress"}
KEY_KINDS = frozenset(_KEYS)
PACKED_KINDS = frozenset(_PACKED | _CLOSED | _KEYS)
UNSURE_KINDS = frozenset({"zlib", "lzma", "brotli"})  # other data can look like these
_SIGNATURES = _PACKED | _CLOSED | _VAULTS | _KEYS | _OPAQUE
_KINDS = list(_SIGNATURES)
_SIGNATURE = re.compile(b"|".join(b"(?:%s)()" % magic for magic in _SIGNATURES.values()), re.DOTALL)
_HEADER = 1024
ZIP_TAIL = 4096
_ZIP_END_SIZE = 22


def kind_of(head: bytes, path: str = "") -> str | None:
    """A format's name, or None for bytes to be searched as they are."""
    match = _SIGNATURE.match(head)
    kind = _KINDS[match.lastindex - 1] if match and match.lastindex else None
    # Text that merely begins like such a file has no NUL.
    if kind in OPAQUE_KINDS and b"\0" not in head[:_HEADER]:
        kind = None
    if kind == "zlib" and (_is_utf_8(head) or not _inflates(head)):
        kind = None
    if kind is None and (named := _BY_ENDING.get(path.rpartition(".")[2].lower())):
        return named[0] if head.startswith(named[1]) and not _is_utf_8(head) else None
    return kind


def is_text(head: bytes) -> bool:
    """Whether a file is text in any encoding, going by its first few thousand bytes."""
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return True
    return b"\0" not in head and kind_of(head) is None


def _is_utf_8(head: bytes) -> bool:
    try:
        return "\0" not in codecs.getincrementaldecoder("utf-8")().decode(head[:_HEADER])
    except UnicodeDecodeError:
        return False


def _inflates(head: bytes) -> bool:
    try:
        return bool(zlib.decompressobj().decompress(head[:_HEADER], 1))
    except zlib.error:
        return False


def ends_as_zip(tail: bytes) -> bool:
    """A zip is read from its end, so a script, a program or an image may come before it."""
    start = tail.rfind(b"PK\5\6\0\0\0\0")
    comment = start + _ZIP_END_SIZE
    if start < 0 or not any(tail[start + 8 : start + 12]):
        return False
    return comment + int.from_bytes(tail[comment - 2 : comment], "little") == len(tail)


def may_be_script_and_zip(head: bytes) -> bool:
    return head.startswith(b"#!") and b"PK\x03\x04" in head
