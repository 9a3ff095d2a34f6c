"""Every link in the manual, and every page that the product names, leads somewhere."""

import itertools
import re
from collections import Counter
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

TOP = Path(__file__).parents[2]
PAGES = sorted([*TOP.glob("*.md"), *TOP.glob("docs/**/*.md"), *TOP.glob("rules/**/*.md")])
PRODUCT = ("src/**/*.py", "src/**/*.html", "src/**/*.js", "rules/**/*.yaml", "examples/*", "*.yml")
# The look-behind leaves out other projects' pages, such as https://host/docs/keys.md.
NAMED_PAGE = re.compile(r"(?<![\w/.-])(?:docs|rules)/[\w/-]+\.md(?:#[\w-]+)?")


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    targets = (child.attrs.get("href") or child.attrs.get("src") for child in inline)
    return [target for target in targets if target and not urlsplit(target).scheme]


def anchors(page):
    """As GitHub makes them from headings. A repeated one gets -1, -2 and so on."""
    parsed, seen, made = tokens(page), Counter(), set()
    for before, token in itertools.pairwise(parsed):
        if before.type == "heading_open":
            title = "".join(child.content for child in token.children)
            slug = re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            made.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return made


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    if not target.exists():
        return False
    return not anchor or anchor in anchors(target)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(TOP)))
def test_a_page_has_no_broken_link(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_each_page_that_the_product_names_exists():
    files = (file for pattern in PRODUCT for file in TOP.glob(pattern))
    named = {link for file in files for link in NAMED_PAGE.findall(file.read_text("utf-8"))}
    assert named
    assert [link for link in named if not resolves(link, TOP / "README.md")] == []


def test_a_broken_link_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("## `[agent.ID]`\n\n| a |\n|---|\n| [x](#agentid) [y](#agent) ![z](no.png) |\n")
    assert [link for link in links(page) if not resolves(link, page)] == ["#agent", "no.png"]
