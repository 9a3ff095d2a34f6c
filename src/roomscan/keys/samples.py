"""Tests, fixtures, docs, examples and API schemas, known by whole words in their paths."""

import functools
import itertools

from roomscan import rulebook, services

_TEST_FOLDER_LISTS = ("tests", "test-data", "test-folders")


def test_folder(path: str) -> str | None:
    """The outermost folder of tests on a file's path, with a closing slash; or None."""
    folders = path.split("/")[:-1]
    for depth, folder in enumerate(folders, 1):
        if _has_word(folder, *_TEST_FOLDER_LISTS):
            return "/".join(folders[:depth]) + "/"
    return None


def is_test_name(name: str) -> bool:
    """Whether a file's own name is that of a test."""
    is_spec = "spec" in services.words(name) and _has_extension(name, "spec-extensions")
    return is_spec or _has_word(name, "tests")


def is_sample(path: str) -> bool:
    """Whether a file is a test, a fixture, a document, an example or an API schema."""
    # An archive counts as a folder.
    *folders, name = path.replace("!", "/").split("/")
    folder_lists = (*_TEST_FOLDER_LISTS, "examples", "example-folders")
    return (
        any(_has_word(folder, *folder_lists) for folder in folders)
        or is_test_name(name)
        or _has_word(name, "test-data", "examples", "example-files")
        or _has_extension(name, "example-extensions")
    )


@functools.cache
def _listed(title: str) -> frozenset[str]:
    """One list of rules/samples.yaml."""
    return frozenset(rulebook.table("samples")[title].split())


def _has_extension(name: str, title: str) -> bool:
    return name.rpartition(".")[2].lower() in _listed(title)


def _has_word(name: str, *titles: str) -> bool:
    words = services.words(name)
    # `OpenAPI` is split into two words, and `e2e` into three.
    pairs = map("".join, itertools.pairwise(words))
    triples = map("".join, zip(words, words[1:], words[2:], strict=False))
    spellings = {*words, *pairs, *triples}
    return any(spellings & _listed(title) for title in titles)
