"""Whether a title could tell one document from another."""

import re

from chunkwright.outline.wording import CHILDLESS, CONTENTS_TITLE

_GENERIC = re.compile(
    r"(?:executive )?summary|introduction|overview|preface|foreword|background|purpose|agenda|outline"
    r"|(?:legal |important |copyright )?(?:disclaimers?|notices?)|(?:additional|important) information"
    r"|about this \w+|(?:document )?(?:revision|version|change) history|confidential|draft|cover(?: page)?"
    r"|home(?: ?page)?|welcome|title|untitled(?: \w+)?"
    r"|(?:new )?(?:document|presentation|slide|page|sheet) ?\d*"
    r"|powerpoint presentation|click to (?:add|edit).*"
    r"|前言|引言|序言?|概述|简介|概要|封面|首页|正文|标题|[无未]标题(?:文档)?|未命名|(?:免责|法律|版权)?声明"
    r"|重要(?:内容)?提示|释义|附件\d*|(?:powerpoint)?演示文稿\d*|幻灯片\d*|单击此处.*",
    re.I,
)


def is_generic_title(title: str) -> bool:
    """Any document might have it: the name of a usual part, or what a template leaves."""
    words = " ".join(title.split()).strip(" :：.")
    words = words if words.isascii() else words.replace(" ", "")
    return any(pattern.fullmatch(words) for pattern in (_GENERIC, CONTENTS_TITLE, CHILDLESS))
