"""A web server on loopback that costs little and notes each request, and an invented site for it."""

import asyncio
import gzip
import io
import random
import re
import time
import zlib
from contextlib import suppress
from threading import Thread
from typing import NamedTuple

from docx import Document
from reportlab.pdfgen.canvas import Canvas

HTML = "text/html; charset=utf-8"
WORDS = "library tuition semester housing exam grant seminar campus permit thesis canteen shuttle".split()  # noqa: SIM905


class Reply(NamedTuple):
    body: bytes = b""
    status: int = 200
    headers: dict = {}  # noqa: RUF012
    delay: float = 0
    endless: bool = False  # the body is sent again and again, for as long as the client listens


class Asked(NamedTuple):
    target: str
    headers: dict
    status: int
    at: float


class Server:
    """`routes` has a Reply for each target, or a function that makes one. `otherwise` answers the rest."""

    def __init__(self, tls=None):
        self.routes, self.otherwise, self.log, self.streamed = {}, lambda target: Reply(status=404), [], 0
        self._loop = asyncio.new_event_loop()
        self._server = self._loop.run_until_complete(
            asyncio.start_server(self._talk, "127.0.0.1", 0, ssl=tls)
        )
        self.port = self._server.sockets[0].getsockname()[1]
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"
        self._thread = Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        asyncio.run_coroutine_threadsafe(self._stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def asked(self, status=None):
        return [each.target for each in self.log if status in (None, each.status)]

    async def _stop(self):
        self._server.close()
        talks = asyncio.all_tasks() - {asyncio.current_task()}
        for talk in talks:
            talk.cancel()
        await asyncio.gather(*talks, return_exceptions=True)

    async def _talk(self, reader, writer):
        with suppress(OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                headers = {name.lower(): value for name, value in (line.split(": ", 1) for line in lines)}
                await self._answer(first.split()[1], headers, writer)
        writer.close()

    async def _answer(self, target, headers, writer):
        reply = self.routes.get(target, self.otherwise)
        reply = reply(target) if callable(reply) else reply
        tag = f'"{zlib.crc32(reply.body)}"'
        if reply.status == 200 and headers.get("if-none-match") == tag:
            reply = reply._replace(status=304, body=b"")
        self.log.append(Asked(target, headers, reply.status, time.monotonic()))
        if reply.delay:
            await asyncio.sleep(reply.delay)
        length = {"Connection": "close"} if reply.endless else {"Content-Length": len(reply.body)}
        fields = {"Content-Type": HTML, "ETag": tag, **length, **reply.headers}
        head = f"HTTP/1.1 {reply.status} -\r\n" + "".join(
            f"{name}: {value}\r\n" for name, value in fields.items()
        )
        writer.write(head.encode("latin-1") + b"\r\n" + reply.body)
        await writer.drain()
        while reply.endless:
            self.streamed += len(reply.body)
            writer.write(reply.body)
            await writer.drain()
            await asyncio.sleep(0.01)


def page(title, *links, text=None, head="", encoding="utf-8", **reply):
    menu = "".join(f'<a href="{link}">Link {place}</a> ' for place, link in enumerate(links))
    markup = (
        f"<!doctype html><html><head><title>{title}</title>{head}</head><body><nav>{menu}</nav>"
        f"<main><h1>{title}</h1><p>{text or f'All that there is to say about {title}.'}</p></main>"
        "<footer>Copyright Example College</footer></body></html>"
    )
    return Reply(markup.encode(encoding), **reply)


def redirect(target, status=301):
    return Reply(status=status, headers={"Location": target})


def typed(body, content_type, name=None, **reply):
    disposition = {"Content-Disposition": f"attachment; {name}"} if name else {}
    return Reply(body, headers={"Content-Type": content_type, **disposition}, **reply)


def sitemap(urls, kind="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'.encode()


def pdf(text):
    canvas = Canvas(content := io.BytesIO(), invariant=True)
    canvas.drawString(72, 700, text)
    canvas.save()
    return content.getvalue()


def docx(text):
    document = Document()
    document.add_paragraph(text)
    document.save(content := io.BytesIO())
    return content.getvalue()


def calendar(target):
    """It has no last month, and no first."""
    if not (date := re.fullmatch(r"/calendar\?year=(\d+)&month=(\d+)", target)):
        return Reply(status=404)
    month = 12 * int(date[1]) + int(date[2]) - 1
    near = [
        f"/calendar?year={each // 12}&month={each % 12 + 1}"
        for each in (month + by for by in (-12, -1, 1, 12))
    ]
    return page(f"Events of {date[1]}-{date[2]}", *near)


def generate(server, size, outside):
    """Gives the server `size` notices and their troubles. Returns each document's target and extension.

    No target with "forbidden" in it may be requested, nor anything of the server at `outside`.
    """
    chance, routes, documents = random.Random(size), server.routes, {"/": ".html"}
    notices = [f"/notice/{number}.html" for number in range(size)]
    linked, unlinked = notices[: -size // 20], notices[-size // 20 :]
    menu = [
        "/",
        *linked[:20],
        "/forbidden/staff.html",
        "/forbidden.png",
        f"{outside}/",
        "mailto:a@example.edu",
    ]
    for number, target in enumerate(notices):
        links = [
            *menu,
            *linked[5 * number + 1 : 5 * number + 6],
            f"{chance.choice(linked)}?utm_source=mail#top",
        ]
        if number % 25 == 1:
            links += _troubles(server, number, target, outside)
        if number % 25 == 2:
            suffix, make = (".docx", docx) if number % 100 == 2 else (".pdf", pdf)
            links.append(attachment := f"/download.jsp?id={number}")
            body = make(f"This form belongs to notice {number}.")
            routes[attachment] = typed(body, "application/octet-stream", f"filename=form{number}{suffix}")
            documents[attachment] = suffix
        text = "</p><p>".join(" ".join(chance.choices(WORDS, k=60)).capitalize() + "." for _ in range(6))
        routes[target] = page(f"Notice {number}", *links, text=text, delay=0.3 * (number % 100 == 7))
        documents[target] = ".html"
    routes["/"] = page("Example College", *menu)
    rules = (
        f"User-agent: *\nDisallow: /forbidden/\nSitemap: {server.url}/maps.xml\nSitemap: {outside}/maps.xml"
    )
    routes["/robots.txt"] = typed(rules.encode(), "text/plain")
    maps = [f"{server.url}/map.xml.gz", f"{outside}/map.xml"]
    routes["/maps.xml"] = typed(sitemap(maps, "sitemapindex", "sitemap"), "application/xml")
    listed = [*(server.url + target for target in (*unlinked, "/forbidden/listed.html")), f"{outside}/listed"]
    routes["/map.xml.gz"] = typed(gzip.compress(sitemap(listed)), "application/gzip")
    return documents


def _troubles(server, number, notice, outside):
    troubles = {
        f"/old/{number}": redirect(notice),
        f"/away/{number}": redirect(f"{outside}/away", 302),
        f"/sneak/{number}": redirect("/forbidden/sneak.html", 302),
        f"/loop/{number}/a": redirect(f"/loop/{number}/b", 302),
        f"/loop/{number}/b": redirect(f"/loop/{number}/a", 302),
        f"/missing/{number}": Reply(status=404),
        f"/draft/{number}": page(f"Draft {number}", head='<meta name="robots" content="noindex">'),
    }
    if number % 100 == 1:
        troubles[f"/error/{number}"] = Reply(status=500)
    server.routes |= troubles
    return list(troubles)
