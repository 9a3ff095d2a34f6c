"""A granted key comes into the room with the settings that its tool needs to use it."""


def test_a_cargo_token_comes_with_its_registrys_address(room):
    index = "sparse+https://crates.acme.test/index/"
    room.write("~/.cargo/config.toml", f'[registries.acme]\nindex = "{index}"\n')
    room.write(
        "~/.cargo/credentials.toml", f'[registries.acme]\ntoken = "{room.mint.password()}"\n'
    )
    room.grant("crates-io", profile="acme")
    assert index in room.shell("cat ~/.cargo/config.toml").stdout
