"""Every relative link of the manual leads somewhere."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

from tests.helpers import ROOT
from tests.manual.pages import ENGLISH, chinese, tokens_of

INDEX = ROOT / "docs/README.md"


@cache
def tokens_in(page):
    return tokens_of(page.read_text(encoding="utf-8"))


def links_in(page):
    """The file and the anchor of each."""
    for token in (child for block in tokens_in(page) for child in block.children or ()):
        if (address := token.attrGet("href") or token.attrGet("src")) and not (url := urlsplit(address)).scheme:
            yield (page.parent / unquote(url.path or page.name)).resolve(), unquote(url.fragment)


def anchors_in(page):
    """As GitHub makes them."""
    tokens = tokens_in(page)
    headings = (tokens[at + 1].children for at, token in enumerate(tokens) if token.type == "heading_open")
    texts = ("".join(part.content for part in heading).lower() for heading in headings)
    counts = Counter(re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in texts)
    return {f"{anchor}-{at}" if at else anchor for anchor, count in counts.items() for at in range(count)}


def broken_links(pages):
    return [
        f"{page.name}: {target.name}#{anchor}"
        for page in pages
        for target, anchor in links_in(page)
        if not target.exists() or (anchor and anchor not in anchors_in(target))
    ]


def test_every_link_and_anchor_resolves():
    assert broken_links([*ROOT.glob("README*.md"), *ROOT.glob("docs/**/*.md")]) == []


def test_a_missing_page_picture_or_heading_is_found(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# 1. The `--x` 参数\n[a](#1-the---x-参数) [b](#b) [c](c.md) ![d](d.png)", "utf-8"
    )
    assert broken_links([page]) == ["a.md: a.md#b", "a.md: c.md#", "a.md: d.png#"]


def test_the_index_has_every_page():
    pages = {page.resolve() for pattern in ("*.md", "guides/*.md") for page in INDEX.parent.glob(pattern)}
    assert pages - {target for target, _ in links_in(INDEX)} == {INDEX.resolve()}


def test_each_chinese_page_links_to_the_pages_that_its_english_one_does():
    translations = {chinese(page).resolve(): page.resolve() for page in ENGLISH}
    for translated, page in translations.items():
        ours, theirs = (
            {target for target, _ in links_in(each) if target.suffix == ".md"} for each in (translated, page)
        )
        assert ours & set(translations.values()) == {page}
        assert {translations.get(target, target) for target in ours} == theirs - {translated} | {page}
