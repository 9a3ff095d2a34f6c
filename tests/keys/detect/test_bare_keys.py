"""A private key is weighed by its certificate, and by whether it is a committed fixture."""

import base64
import datetime
import ipaddress

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from cryptography.x509.oid import ExtendedKeyUsageOID

PEM = serialization.Encoding.PEM
CLIENT, SERVER = ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.SERVER_AUTH
LOOPBACK = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("::1"))]


def new_key():
    key = ec.generate_private_key(ec.SECP256R1())
    form = serialization.PrivateFormat.TraditionalOpenSSL
    return key, key.private_bytes(PEM, form, serialization.NoEncryption())


def certificate(key, name="localhost", names=(), uses=(), year=2099, issuer=None, encoding=PEM):
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={cn}") for cn in (name, issuer or name))
    dates = datetime.datetime(2000, 1, 1), datetime.datetime(year, 1, 1)
    builder = x509.CertificateBuilder(issuer, subject, key.public_key(), 1, *dates)
    if names:
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
    if uses:
        builder = builder.add_extension(x509.ExtendedKeyUsage(uses), critical=False)
    return builder.sign(key, hashes.SHA256()).public_bytes(encoding)


def evidence(room):
    [key] = room.audit().keys
    return key.evidence


@pytest.mark.parametrize(
    ("facts", "elsewhere", "as_fixture"),
    [
        ({}, "local", "local"),
        ({"name": "Dev", "names": LOOPBACK, "uses": [SERVER, CLIENT]}, "local", "local"),
        ({"name": "*.example.com", "names": [x509.DNSName("api.test")]}, "local", "local"),
        ({"name": "shop.dev", "year": 2020}, "local", "local"),
        ({"name": "Some Authority"}, "sure", "guess"),
        ({"name": "shop.dev"}, "sure", "sure"),
        ({"name": "shop.dev", "names": LOOPBACK}, "sure", "sure"),
        ({"name": "myexample.com"}, "sure", "sure"),
        ({"names": [*LOOPBACK, x509.DNSName("db.internal")]}, "sure", "sure"),
        ({"uses": [CLIENT]}, "sure", "sure"),
        ({"name": "ana", "uses": [CLIENT, SERVER], "year": 2020}, "sure", "sure"),
        ({"name": "admin", "issuer": "kubernetes", "year": 2020}, "sure", "sure"),
    ],
)
def test_the_certificate_beside_a_key_decides(room, facts, elsewhere, as_fixture):
    key, pem = new_key()
    room.write("tls/server.key", pem)
    room.write("tls/other.crt", certificate(key, **facts))
    assert evidence(room) == elsewhere
    (room.tree / "tls").rename(room.tree / "tests")
    room.commit()
    assert evidence(room) == as_fixture


def test_the_certificate_may_be_in_the_same_file_or_in_binary(room):
    (first, first_pem), (second, second_pem), (third, third_pem) = (new_key() for _ in range(3))
    room.write("a/both.txt", certificate(first) + first_pem)
    encoded = tuple(map(base64.b64encode, (certificate(second), second_pem)))
    room.write("b/secret.yaml", b"kind: Secret\ndata:\n  tls.crt: %s\n  tls.key: %s\n" % encoded)
    room.write("c/key.pem", third_pem)
    room.write("c/site.cer", certificate(third, encoding=serialization.Encoding.DER))
    assert [key.evidence for key in room.audit().keys if key.bare] == ["local"] * 3


def test_another_keys_certificate_and_a_renewed_one_make_nothing_local(room):
    key, pem = new_key()
    room.write("server.key", pem)
    room.write("server.crt", certificate(new_key()[0]))
    assert evidence(room) == "sure"
    room.write("server.crt", certificate(key, "shop.dev") + certificate(key, "shop.dev", year=2020))
    assert evidence(room) == "sure"


def test_a_key_in_a_test_folder_is_a_guess_once_committed_and_keeps_its_id(room):
    room.write("tests/data/key.pem", new_key()[1])
    room.commit()
    room.write("tests/data/key.pem", new_key()[1])
    [new] = room.audit(history=False).keys
    room.commit()
    [committed] = room.audit(history=False).keys
    assert (new.evidence, committed.evidence, committed.id) == ("sure", "guess", new.id)


@pytest.mark.parametrize("encode", [base64.b64encode, base64.encodebytes])
def test_a_keystore_in_base64_is_read(room, encode):
    key, _ = new_key()
    lock = serialization.BestAvailableEncryption(room.mint.password().encode())
    store = pkcs12.serialize_key_and_certificates(b"release", key, None, None, lock)
    room.write("notes.txt", b"store: " + encode(store))
    assert evidence(room) == "sure"
