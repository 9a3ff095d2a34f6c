"""Finding the files that an agent loads by itself. test_real_loaders.py has which those are."""


def test_rules_are_found_behind_links_that_lead_in_circles(room):
    notes = room.write("~/notes/deep/git.md", f"Use {room.mint.github()}\n").parents[1]
    rules = room.write(".claude/rules/plain.md", "Be brief.\n").parent
    for name, target in {"a": rules, "b": rules, "notes": notes}.items():
        (rules / name).symlink_to(target)

    (agent,) = room.audit(plan=False, agents=["claude-code"]).agents

    assert agent.openings[0].access_rules.loaded == {str(notes / "deep/git.md")}
