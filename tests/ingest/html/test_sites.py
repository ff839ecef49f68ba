"""Invented pages in the manner of the publishing systems that intranets run on."""

import pytest

from chunkwright.ingest.html import html_document
from chunkwright.model.errors import ReadError
from tests.ingest.text.reading import read, texts

TITLE, TEXT = "关于闭馆的通知", "3月9日闭馆一天。"
MENU = "".join(f"<li><a href=/{n}>{name}</a>" for n, name in enumerate(("首页", "本馆概况", "读者服务")))
OTHERS = "".join(f"<li><a href=/n{n}>第{n}期讲座预告</a><span>2023-01-0{n}</span>" for n in (1, 2, 3))
FOOTER = "<p>地址：示例市学府路1号 邮编：100000<p>电话：010-5550100<p>版权所有 示例大学 示ICP备0500号"
DAY = "2024-03-05T00:00:00+00:00"

CHINESE = {
    "visual sitebuilder": f"""<title>{TITLE}-示例大学图书馆</title><meta name=author content=某软件公司>
        <div class=t1>今天是2025年1月1日 欢迎光临</div><ul class=dh>{MENU}</ul>
        <div class=zuo><h3>最新通知</h3><ul>{OTHERS}</ul></div>
        <div class=you><div class=wz>当前位置： <a href=/>首页</a> &gt;&gt; 正文</div><form><h2>{TITLE}</h2>
        <div>作者：王芳 来源：办公室 时间：2024-03-05 点击数：<script>count()</script></div>
        <div id=vsb_content_2><div class=v_news_content><p>{TEXT}</div></div>
        <p>上一条：<a href=1>寒假安排</a><br>下一条：没有了<p>【<a href=#>关闭</a>】</form></div>
        <div class=xia>{FOOTER}</div>""",
    "webplus": f"""<title>{TITLE}</title><div class="wrapper header">示例大学</div>
        <ul class=wp_nav>{MENU}</ul>
        <div class=article><h1 class=arti_title>{TITLE}</h1><p class=arti_metas><span>发布者：王芳</span><span
        >发布时间：2024-03-05</span><span>浏览次数：<span class=WP_VisitCount>31</span></span>
        <div class=wp_articlecontent><p>{TEXT}</div></div><div class="wrapper footer">{FOOTER}</div>""",
    "dedecms": f"""<title>{TITLE}_通知公告_示例大学</title><div class=top><h1>示例大学</h1></div>
        <div class=place><strong>当前位置:</strong><a href=/>主页</a> > <a href=/t>通知公告</a> ></div>
        <div class=viewbox><div class=title><h2>{TITLE}</h2></div>
        <div class=info><small>时间:</small>2024-03-05
        <small>来源:</small>未知 <small>作者:</small>王芳 <small>点击:</small>次</div>
        <table><tr><td>{TEXT}</table>
        <ul><li>上一篇：<a href=1>寒假安排</a><li>下一篇：没有了</ul></div>
        <div class=pright><dl><dt>热点内容<dd><ul>{OTHERS}</ul></dl></div><div class=db>{FOOTER}</div>""",
    "tables, and one title for the whole site": f"""<title>示例大学图书馆</title><table>
        <tr><td><ul>{MENU}</ul><td>您现在的位置：首页 > 通知
        <tr><td><ul>{OTHERS}</ul><td><center><b>{TITLE}</b></center>
        作者：王芳　发布日期：2024年3月5日　字号：[大 中 小]
        <br>{TEXT}<br><a href=#>打印本页</a> <a href=#>关闭窗口</a>
        <tr><td>&nbsp;<td>{FOOTER}</table>""",
    "government": f"""<title>示例市人民政府</title><meta name=ArticleTitle content={TITLE}>
        <meta name=PubDate content="2024-03-05 00:00"><meta name=Author content=""><meta name=ContentSource
        content=王芳><div id=daohang>政务公开</div><div><p>{TITLE}<div id=zoom>{TEXT}</div></div>
        <div>主办单位：示例市人民政府办公室<br>网站标识码：0000000001</div>""",
}


@pytest.mark.parametrize("system", CHINESE)
def test_a_short_notice_is_all_that_is_left_of_its_page(system, tmp_path):
    document = read(tmp_path, "a.html", CHINESE[system].encode("gbk"))
    assert (document.title, document.author, document.date) == (TITLE, "王芳", DAY)
    assert [text for text in texts(document) if "王芳" not in text] == [TITLE, TEXT]
    assert not any(word in "".join(texts(document)) for word in ("点击", "浏览", "字号"))


@pytest.mark.parametrize(
    ("markup", "author", "date"),
    [
        ("<p>Posted on March 5, 2024 by <a href=/a>Ann Lee</a>", "Ann Lee", DAY),
        ("<p>By Ann Lee | 5 March 2024", "Ann Lee", DAY),
        ("<p>Created by Ann Lee, last modified on Mar 05, 2024", "Ann Lee", DAY),
        ("<p>Submitted by ann on <time datetime=2024-03-05T08:00+08:00>Tue, 03/05</time>", "ann", DAY),
        ("<p>2024/3/5 23:30", "", "2024-03-05T23:30:00+00:00"),
        ("<p>来源：教务处 更新时间：2025-01-01 发布时间：2024.03.05", "教务处", DAY),
        ("<p>作者： 發佈日期：2024-03-05 编辑：李四", "", DAY),
        ("<table><tr><td>发布机构<td>档案局<tr><td>发布日期<td>2024-03-05</table>", "档案局", DAY),
        (
            """<script type=application/ld+json>{"@graph": [{"@type": "Person", "@id": "a", "name": "Ann"},
            {"@type": "NewsArticle", "author": [{"@id": "a"}, "Bo"],
            "datePublished": "2024-03-04T19:00-05:00"}]}
            </script><script type=application/ld+json>{broken</script>""",
            "Ann, Bo",
            DAY,
        ),
        ("<meta property=article:published_time content=2024-03-05T00:00:00.000Z>", "", DAY),
        ("<p>时间：2024年3月5日 14:00<p>地点：报告厅", "", ""),
        ("<p>报名截止时间：2024-03-05", "", ""),
        ("<p>会议于2024年3月5日举行。<p>教务处<p>2024年3月1日", "", ""),
        ("<p>We meet on <time datetime=2024-03-05>Tuesday</time>.<p>By the way, bring a pen.", "", ""),
        ("<table><tr><td>作者<td>发布日期<tr><td>鲁迅<td>2024-03-05</table>", "", ""),
        ("<p>Posted on 03/05/2024<p>发布时间：2024-13-45", "", ""),
        (f"<ul>{OTHERS}</ul><aside><time pubdate datetime=2024-03-05>x</time></aside>", "", ""),
        ("".join(f"<p><a href=/{n}>旧通知</a><p>发布时间：2024-03-0{n}<p>摘要。" for n in (1, 2, 3)), "", ""),
        ("<p>新书如下。<p>作者：鲁迅<p><a href=/>旧通知</a> 发布时间：2024-03-05", "", ""),
        ("<p>By " + "A" * 150 + "!x", "", ""),
        ("<footer>Posted on March 5, 2024 by Ann</footer>", "", ""),
    ],
)
def test_author_and_date_are_the_page_s_own(markup, author, date):
    document = html_document(f"<title>Hours</title><h1>Hours</h1>{markup}<p>The hall opens at nine.")
    assert (document.author, document.date) == (author, date)


@pytest.mark.parametrize(
    ("markup", "title"),
    [
        ("<title>Hours | Acme</title><h1>Acme</h1><h2>Hours</h2>", "Hours"),
        ("<title>Acme : Hours</title><div id=header><h1>Acme</h1></div><h1>Hours</h1>", "Hours"),
        ("<title>Hours - Acme</title><header><h1>Acme</h1></header>", "Hours"),
        ("<title>Hours - Acme</title><meta property=og:site_name content=Acme>", "Hours"),
        ("<title>2023-2024学年校历-示例大学教务处</title>", "2023-2024学年校历"),
        ("<title>Pay - a short guide</title>", "Pay - a short guide"),
        ("<title>Pay - a short guide</title><h1>Pay - a short guide</h1><h2>Pay</h2>", "Pay - a short guide"),
    ],
)
def test_a_title_loses_only_the_name_of_its_site(markup, title):
    assert html_document(f"{markup}<p>The hall opens at nine.").title == title


def test_attachments_tables_and_sentences_that_resemble_furniture_stay():
    sentences = [
        "版权所有者应当登记。",
        "本站备案号已变更，现为示ICP备0500号。",
        "关闭",
        "所在位置：三楼",
        "阅读：3篇文献",
    ]
    files = "".join(f"<li><a href='/download.jsp?id={n}'>表{n}</a>" for n in range(3))
    staff = "".join(f"<tr><td><a href=/{n}>教师{n}</a><td>555010{n}" for n in range(3))
    document = html_document(
        f"<title>{TITLE}</title><ul>{MENU}</ul><h1>{TITLE}</h1><p>{'<p>'.join(sentences)}"
        f"<div>附件：<ul>{files}</ul></div><table>{staff}</table>"
    )
    assert texts(document) == [TITLE, *sentences, "附件：", "• 表0", "• 表1", "• 表2", ""]
    assert len(document.blocks[-1].table.cells) == 6


@pytest.mark.parametrize("notice", ["<p>明日停水</p>", "明日停水"])
def test_a_few_words_beside_a_long_menu_stay(notice):
    document = html_document(f"<title>通知</title><h1>通知</h1><div>{notice}<ul>{MENU * 9}</ul></div>")
    assert texts(document) == ["通知", "明日停水"]


@pytest.mark.parametrize("wrapper", ["div", "main"])
def test_a_list_of_notices_gives_no_chunks_and_is_no_failure(wrapper, tmp_path):
    document = read(
        tmp_path,
        "list.html",
        f"<title>通知公告-示例大学</title><img src=logo.png alt=示例大学><ul>{MENU}</ul>"
        f"<{wrapper}><h2>通知公告</h2><ul>{OTHERS * 3}</ul>"
        f"<div>共30条 1/3 首页 上页 <a href=2>下页</a> 尾页</div></{wrapper}><div>{FOOTER}</div>",
    )
    assert (document.title, document.blocks, document.date) == ("通知公告", (), "")
    assert any("第3期讲座预告" in aside.text for aside in document.set_aside)


@pytest.mark.parametrize(
    ("language", "markup", "day"),
    [
        ("en-US", "<p>Posted on 03/05/2024", "2024-03-05"),
        ("en-GB", "<p>By Ann Lee | 03/05/2024 10:30", "2024-05-03"),
        ("de", "<meta name=date content=03.05.2024>", "2024-05-03"),
        ("en-US", "<p>Posted on 03/05/2024<p>Return them by 28/05/2024.", "2024-05-03"),
        ("", "<p>Posted on 03/05/2024<footer>Checked 03/28/2024</footer>", "2024-03-05"),
        ("", "<p>Posted on 25/03/2024", "2024-03-25"),
        ("", "<p>Posted on 05/05/2024", "2024-05-05"),
        ("en", "<p>Posted on 03/05/2024<p>Return them by 28.05.2024.", ""),
        ("en-CA", "<p>Posted on 03/05/2024", ""),
        ("en-US", "<p>Posted on 03/05/2024<p>It runs from 28/05/2024 to 06/28/2024.", ""),
    ],
)
def test_a_date_in_figures_is_read_where_the_page_settles_its_order(language, markup, day):
    assert (
        html_document(f"<html lang='{language}'><h1>Hours</h1>{markup}<p>We open at nine.").date[:10] == day
    )


@pytest.mark.parametrize(
    "markup",
    [
        "<div id=root></div><script src=a.js></script>",
        "<noscript>Enable JavaScript to run this app.</noscript><div id=x></div><script></script>",
        "<p>Please enable JavaScript to view this page.",
        "<noscript><p>请启用 JavaScript。</p></noscript>",
        "<div>正在加载中，请稍候…</div><script></script>",
        f"<nav><ul>{MENU}</ul></nav><h1>Library</h1><app-root>Loading...</app-root><script></script>",
    ],
)
def test_a_page_that_scripts_make_says_so(markup):
    with pytest.raises(ReadError, match="scripts make"):
        html_document(f"<title>Library</title><body>{markup}")


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Closed today.<div id=app></div>",
        f"<ul>{MENU * 3}</ul>",
        "<h1>Library</h1>",
        "<p>Library",
        "<img src=a alt=Map>",
        "<h1>Library</h1><main><svg></svg></main>",
        "<p>Our catalogue supports JavaScript and Python.",
        "<p>自五月一日起，报名系统不再支持旧版脚本。",
    ],
)
def test_a_page_with_little_to_say_is_no_shell(markup):
    assert html_document(f"<title>Library</title><body>{markup}<script></script>").characters_read
