"""Whether a tool's name says that it only reads."""

from roomscan import rulebook, services


def is_reading(tool: str) -> bool:
    """Whether a tool only reads, going by its name or by a pattern for names.

    `get_issue`, `issue_read` and `list_*` do. `get_or_create` and `issue_*` may not.
    """
    verbs = {kind: set(words.split()) for kind, words in rulebook.table("mcp-verbs").items()}
    words = services.words(tool.partition("*")[0])
    if words and words[0] in verbs["reading"]:
        # The rest is a noun, as in get_workflow_run, unless a second verb is joined on.
        return "and" not in words and "or" not in words
    has_verb = not verbs["reading"].isdisjoint(words)
    return has_verb and "*" not in tool and verbs["changing"].isdisjoint(words)
