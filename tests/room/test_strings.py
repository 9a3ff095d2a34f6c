"""Tokens in compiled code, and in the text that an image carries."""

import gzip
import importlib.util
import marshal
import zlib

import cloud_samples
import pytest
from packing import png, zipped

from rooms import places

PIXELS = (b"IDAT", bytes(700_000))


def bytecode(token):
    code = compile(f"def f():\n    return g({token.decode()!r}, 'next', None)", "a.py", "exec")
    return importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def java_class(token):
    return b"\xca\xfe\xba\xbe\0\0\0\x3d\0\x09\1" + len(token).to_bytes(2) + token + b"\x0a\0\2"


def jpeg(start, end):
    return b"\xff\xd8\xff\xfe\0\x50" + start + b"\xff\xda" + PIXELS[1] + end + b"\xff\xd9"


COMPILED = {
    "pyc": bytecode,
    "class": java_class,
    "jar": lambda token: zipped({"A.class": java_class(token)}),
    "program": lambda token: b"\x7fELF\2\1\1" + bytes(2_000_000) + token + b"\0",
}
IMAGES = {
    "png": lambda token: png(PIXELS, (b"tEXt", b"Comment\0" + token)),
    "png-deflated": lambda token: png((b"zTXt", b"Comment\0\0" + zlib.compress(token))),
    "png-international": lambda token: png((b"iTXt", b"a\0\1\0en\0a\0" + zlib.compress(token))),
    "png-and-text": lambda token: png(PIXELS) + token,
    "jpeg": lambda token: jpeg(token, b""),
    "jpeg-end": lambda token: jpeg(b"", token),
    "jpeg-end-in-a-stream": lambda token: gzip.compress(jpeg(b"", bytes(900_000) + token)),
}


@pytest.mark.parametrize("hide", (COMPILED | IMAGES).values(), ids=COMPILED | IMAGES)
def test_a_token_of_no_fixed_length_is_found_whole(room, hide):
    room.env["STRIPE_KEY"] = room.mint.stripe()
    room.write("file", hide(room.env["STRIPE_KEY"].encode()))
    report = room.audit()
    [key] = report.keys
    assert ([at.zone for at in key.locations], report.blind_spots) == (["tree", "env"], ())
    assert report.coverage.skipped == ((("image", 1),) if hide in IMAGES.values() else ())


def test_only_installed_code_goes_unread_and_only_shapes_count(room):
    room.write("node_modules/a/a.node", java_class(room.mint.github().encode()))
    room.write("app", java_class(f'db_password = "{room.mint.password()}"'.encode()))
    report = room.audit()
    assert (places(report), report.coverage.skipped) == ([], (("compiled code", 1),))


def test_cached_bytecode_adds_only_what_its_source_has_lost(room):
    kept, lost = room.mint.github(), room.mint.github()
    room.write("a.py", f"token = {kept!r}\n")
    room.write("b.py")
    room.write("__pycache__/a.cpython-311.pyc", bytecode(kept.encode()))
    room.write("__pycache__/b.cpython-311.pyc", bytecode(lost.encode()))
    assert sorted(at for _, [at] in places(room.audit())) == [
        "__pycache__/b.cpython-311.pyc",
        "a.py:1",
    ]


def test_pieces_of_symbols_and_blobs_are_no_tokens_but_a_glued_token_is(room):
    chance = [
        "PrivateKeyI" + "nfo_der_to_ml_kem_1024_decoder_functions",
        "gho_" + "brewPATHNoneallgallprootitabsbrkidledeadracelogs",
        room.mint("{{alnum:60}}cio{{alnum:60}}"),
    ]
    glued = f"invalid argumentconnection reset{room.mint.github()}out of memory"
    room.write("a", b"\x7fELF\0" + "\0".join(chance).encode())
    room.write("b", b"\x7fELF\0" + glued.encode())
    assert places(room.audit()) == [("github", ["b"])]


def test_a_private_key_in_a_program_is_a_guess(room):
    _, pem = cloud_samples.client_certificate(room.mint, "ana", "dev")
    room.write("app", b"\x7fELF\0" + pem.encode())
    [key] = room.audit().keys
    assert key.locations[0].weight.evidence == "guess"


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_plain_strings_beside_wide_text_do_not_run_together(room, encoding):
    symbols = b"\0_VP8GetCPUI" + b"nfo\0_VP8GetInfo\0_VP8LCheckSignature\0_VP8LGetInfo\0"
    wide = f"the token is {room.mint.github()}\0".encode(encoding)
    room.write("a", b"\x7fELF" + symbols * 20 + wide)
    assert places(room.audit()) == [("github", ["a"])]
