import pytest

from chunkwright.model.errors import ReadError
from tests.ingest.text.reading import asides, headings, read, texts

GUIDE = """\
---
title: 指南
---
# 安装

第一行
第二行 ~~旧~~ List<String> x<sup>2</sup> [^1] <!-- todo -->

3. one
4. two

| a | b |
|---|---|
| 1 | 2<br>3 |

```py
# not a heading
  x = "<b>"
```

<div hidden>secret</div>

## Notes

[^1]: 脚注
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_guide(tmp_path, line_end):
    document = read(tmp_path, "a.md", GUIDE.replace("\n", line_end))
    assert (document.title, headings(document)) == ("指南", [(1, "安装"), (2, "Notes")])
    assert [(block.anchor, block.text) for block in document.blocks if not block.level] == [
        ("line 6", "第一行第二行 <del>旧</del> List<String> x<sup>2</sup> <sup>1</sup>"),
        ("line 9", "3. one"),
        ("line 10", "4. two"),
        ("line 12", ""),
        ("line 16", '# not a heading\n  x = "<b>"'),
        ("line 25", "<sup>1</sup> 脚注"),
    ]
    assert [cell.text for cell in document.blocks[4].table.cells] == ["a", "b", "1", "2\n3"]
    assert asides(document) == [("header", "title: 指南"), ("comment", "todo"), ("hidden", "secret")]


def test_prose_between_rules_is_not_front_matter(tmp_path):
    assert texts(read(tmp_path, "a.md", "---\n\nKept.\n\n---\n\nAlso.")) == ["Kept.", "Also."]


def test_a_mention_of_a_tag_swallows_nothing(tmp_path):
    assert texts(read(tmp_path, "a.md", "Use <script> here.\n\nMore.")) == ["Use <script> here.", "More."]


def test_what_is_nested_too_deeply_is_refused_not_dropped(tmp_path):
    with pytest.raises(ReadError, match=r"^too large"):
        read(tmp_path, "a.md", "Top\n\n" + ">" * 300 + " deep")
