"""The isolated room works from real names, and shows none that may be a secret."""

from test_records import at_terminal


def test_masked_names_are_still_told_apart(any_room):
    room = any_room
    granted, other, variable = (room.mint("{{alnum:28}}") for _ in range(3))
    pairs = room.aws_profiles(granted, other)
    token = room.env[f"A{variable}"] = room.mint.github()
    room.grant("aws", profile=granted)
    room.commit()
    code, question = at_terminal(room, "y\n")
    assert (code, "'[secret]'" in question) == (0, True)
    result = room.shell("cat ~/.aws/credentials; env")
    assert "'[secret]'" in result.stderr
    assert pairs[granted][1] in result.stdout
    assert (pairs[other][1] in result.stdout, token in result.stdout) == (False, False)
