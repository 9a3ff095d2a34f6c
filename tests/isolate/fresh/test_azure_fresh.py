"""A person's login to the real Azure CLI, behind a proxy that answers for Azure's hosts."""

import json

import cloud_mocks
import loopback

HOST, SCOPE = "login.microsoftonline.com", "https://management.core.windows.net//.default"
CLIENT = "04b07795-8ddb-461a-bbee-02f9e1bf7b46"


def sign_in(laptop, *users):
    """Each user has a subscription of the same tenant. The last one is the default."""
    room, tokens = laptop.room, cloud_mocks.Tokens(laptop.room.mint)
    tenant, subscriptions = "11111111-2222-3333-4444-555555555555", []
    cache = {"Account": {}, "RefreshToken": {}}
    for number, user in enumerate(users):
        owner = {"home_account_id": f"{number}.{tenant}", "environment": HOST}
        refresh = room.mint("{{alnum:120}}")
        tokens.refresh_tokens[refresh] = user
        cache["Account"][user] = owner | {"username": user, "realm": tenant}
        cache["Account"][user] |= {"authority_type": "MSSTS", "local_account_id": str(number)}
        cache["RefreshToken"][user] = owner | {"secret": refresh, "client_id": CLIENT}
        cache["RefreshToken"][user] |= {"credential_type": "RefreshToken", "target": SCOPE}
        subscriptions.append(
            {
                "id": f"00000000-0000-0000-0000-00000000000{number}",
                "name": f"plan {number}",
                "state": "Enabled",
                "user": {"name": user, "type": "user"},
                "isDefault": user == users[-1],
                "tenantId": tenant,
                "environmentName": "AzureCloud",
            }
        )
    room.write("~/.azure/msal_token_cache.json", cache)
    profile = {"installationId": tenant, "subscriptions": subscriptions}
    room.write("~/.azure/azureProfile.json", "\ufeff" + json.dumps(profile))
    authority = room.write("~/certificates/azure.pem")
    tls = loopback.self_signed(authority, room.folder / "azure.key", HOST, "management.azure.com")
    proxy = laptop.serve(tokens.answer, tls=tls, as_proxy=True)
    room.env |= {"HTTPS_PROXY": f"http://127.0.0.1:{proxy}", "REQUESTS_CA_BUNDLE": str(authority)}
    return tokens


def test_a_login_works_with_an_access_token_alone(laptop):
    laptop.install("az")
    tokens = sign_in(laptop, "job@acme.test", "admin@acme.test")
    laptop.room.grant("azure", profile="job@acme.test")
    call = "az rest --url https://management.azure.com/me --only-show-errors"
    with laptop.session() as inside:
        assert "cannot be fetched" not in inside.said()
        assert json.loads(inside.run(call)) == {"user": "job@acme.test"}
        seen = inside.run("grep -rsa '' ~ /run/roomscan")
    assert not any(each in seen for each in (*tokens.refresh_tokens, "admin@acme.test"))
    assert {owner for owner, _ in tokens.issued.values()} == {"job@acme.test"}


def test_an_encrypted_login_is_refused_with_its_cure(laptop):
    room = laptop.room
    sign_in(laptop, "job@acme.test")
    (room.home / ".azure/msal_token_cache.json").unlink()
    room.write("~/.azure/msal_token_cache.bin")
    room.grant("azure", profile="job@acme.test")
    findings = json.loads(room.check("--isolate", "--format", "json").stdout)["findings"]
    (finding,) = (each for each in findings if each["severity"] == "error")
    assert "core.encrypt_token_cache=false" in finding["fix"]
