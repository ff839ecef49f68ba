"""The words by which a site's furniture is known where its markup says nothing."""

import re

from chunkwright.model.blocks import AsideReason

_LONGEST_LINE = 200
_LONGEST_FOOTER = 400

_BREADCRUMBS = re.compile(
    r"\W*(?:(?:[您你]的?)?(?:[当當]前|[现現]在|目前|所在){1,2}的?位置是?|[您你]的位置|You are here)\s*[:：]"
    r"(?:[^，。]*[>»›→/][^。]*|\s*\w{,4}(?:首[页頁]|主页|Home)\w*|\s*)"
    r"|\W*(?:网站|本站)?(?:首[页頁]|主页|Home)\s*(?:-?>+|[»›])[^，。]*(?<!\.)"
)
_NEIGHBOUR = re.compile(
    r"\W*(?:[上下前后]一[篇条條则則](?:文章|新闻)?\s*[:：]|(?:Previous|Next) (?:post|article)\s*:).*"
)
_PAGER = re.compile(
    r"(?:[\W\d]|[首尾末][页頁]|[上下]一?[页頁篇]|[共第条页]|每页|当前|记录|总共|页[码次]|跳?转到?|GO){4,}+"
)
_PAGER_WORD = re.compile(r"[上下]一?[页頁]|共\s*\d+\s*[条页].*\d\s*/\s*\d")
_BUTTON = (
    r"(?:打印|列印|关闭|關閉|收藏|返回|分享)"
    r"(?:本?[页頁]面?|此[页文]|本文|窗口|視窗|顶部|列表|首页|到)?|[纠挑]错"
)
_CONTROL = re.compile(
    r"[【\[]?(?:字[体号]\s*[:：]?\W*[大中小](?:\W*[大中小]){1,2})\s*[】\]]?"
    r"|(?:浏览|瀏覽|点击|點擊|點閱|阅读|访问|人气|\bViews|\bHits)(?:次[数數]|[量数數率])?\s*[:：]\s*"
    r"(?:\[\s*\d*\s*\]|\d[\d,]*+)?\s*次?(?=$|[\s|）)【\[]|\w{2,4}[:：])"
    rf"|[【\[]\s*(?:{_BUTTON})\s*[】\]]"
)
_BUTTONS = re.compile(
    rf"\W*(?:(?:{_BUTTON}|Print(?: this page)?|Close(?: window)?|Back to top|Skip to (?:main )?content)\W*)++"
)
_ONE_WORD = re.compile(r"\w{2}\W?|[A-Za-z]+\W?")  # such as 关闭 as a step in instructions
_BYLINE = re.compile(r"(?:作者|[来來]源|[时時][间間]|日期|发布[者人]|编辑|Author)\s*[:：]|\d{4}-\d\d-\d\d")
_RIGHTS = (
    r"版[权權]所有(?![者人权權的])|©\s*(?:19|20)\d\d|Copyright\s*(?:©|\(c\)\s*\d)|All rights reserved"
    r"|ICP[备備证]\s*\d|公网安备\s*\d|网站标识码"
)
_IMPRINT = re.compile(rf"©.*|[^，。]{{,60}}?(?:{_RIGHTS})[^。]*。?", re.IGNORECASE)
_HAS_RIGHTS = re.compile(_RIGHTS, re.IGNORECASE)
_OPENS_FOOTER = re.compile(
    rf"\W*(?:©|{_RIGHTS}|(?:[^\W\d]{{,4}}(?:地址|校址|邮编)|[主承]办(?:单位)?|技术支持|Address)\s*[:：])",
    re.IGNORECASE,
)
_SITE_LABEL = re.compile(
    r"\W*(?:(?:相关|相關|热[点门]|熱門|推荐|最新|最近|更多|友情|快[速捷]|常用)"
    r"(?:文章|新闻|新聞|内容|阅读|链接|連結|通知|动态|资讯|信息|推荐|通道|入口|更新)"
    r"|\w{,4}(?:导航|排行榜?|栏目)|分享到?"
    r"|(?:related|recent|latest|popular|more|other) (?:posts|articles|news|stories)|(?:quick|site) links"
    r"|menu|navigation|categories|archives?|tags|share(?: this\b.{,9})?|follow us"
    r"|you (?:may|might) also like)\W*",
    re.IGNORECASE,
)
_SITE_LINK = re.compile(
    r"(?:网站|返回)?首[页頁]|主页|联系我们|关于我们|网站地图|登录|[上下]一?[页頁]"
    r"|home(?: ?page)?|(?:about|contact)(?: us)?|site ?map|(?:log|sign) ?in",
    re.IGNORECASE,
)


def is_site_label(text: str) -> bool:
    """Over a list that the site adds to every page."""
    return _SITE_LABEL.fullmatch(text) is not None


def is_site_link(text: str) -> bool:
    return _SITE_LINK.fullmatch(text) is not None


def is_breadcrumbs(text: str) -> bool:
    return len(text) <= _LONGEST_LINE and _BREADCRUMBS.fullmatch(text) is not None


def is_footer(text: str) -> bool:
    """Several lines that give the site's address and rights, with no sentence among them."""
    if len(text) > _LONGEST_FOOTER or "。" in text[:-1]:
        return False
    return bool(_OPENS_FOOTER.match(text) and _HAS_RIGHTS.search(text))


def split_line(text: str, in_article: bool) -> tuple[str, AsideReason, str]:
    """What is kept of a line, and why the rest is not, and that rest."""
    if len(text) > _LONGEST_LINE:
        return text, "navigation", ""
    if not in_article and _IMPRINT.fullmatch(text):
        return "", "footer", text
    controls = _CONTROL.findall(text)
    rest = " ".join((_CONTROL.sub(" ", text) if controls else text).split())
    if (
        is_breadcrumbs(text)
        or _NEIGHBOUR.fullmatch(rest)
        or (_PAGER_WORD.search(text) and _PAGER.fullmatch(text))
        or (_BUTTONS.fullmatch(rest) and not _ONE_WORD.fullmatch(text))
    ):
        return "", "navigation", text
    if controls:
        if not any(map(str.isalnum, rest)):
            return "", "navigation", text
        if _BYLINE.search(rest) and "。" not in rest:
            return rest, "navigation", " ".join(controls)
    return text, "navigation", ""
