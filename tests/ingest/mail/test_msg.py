import struct

import pytest
from compressed_rtf import compress

from chunkwright.ingest.mail.rtf import rtf_markup
from chunkwright.model.errors import ReadError
from tests.ingest.mail.compound import compound_file
from tests.ingest.mail.reading import attached, body, head, read

# MAPI's properties, each with its type.
SUBJECT, BODY, HTML, RTF, SENT = 0x0037001F, 0x1000001F, 0x10130102, 0x10090102, 0x00390040
SENDER, SENDER_PATH, SENDER_ADDRESS = 0x0C1A001F, 0x0C1F001F, 0x5D01001F
NAME, ADDRESS, KIND, ROUTING = 0x3001001F, 0x39FE001F, 0x0C150003, 0x007D001F
FILE_NAME, DATA, MEDIA_TYPE, CONTENT_ID = 0x3707001F, 0x37010102, 0x370E001F, 0x3712001F
CODE_PAGE, BODY_CODE_PAGE, NARROW = 0x3FFD0003, 0x3FDE0003, -1
TEXT = "The pier closes on Friday."


def storage(properties, offset=8):
    streams, fixed = {}, bytes(offset)
    for tag, value in properties.items():
        if not isinstance(value, int):
            streams[f"__substg1.0_{tag:08X}"] = value.encode("utf-16-le") if isinstance(value, str) else value
        fixed += struct.pack("<IIQ", tag, 6, value if isinstance(value, int) else len(value))
    return streams | {"__properties_version1.0": fixed}


def message(properties, recipients=(), files=(), offset=32):
    return (
        storage({SUBJECT: "Pier repairs"} | properties, offset)
        | {f"__recip_version1.0_#{at:08X}": storage(each) for at, each in enumerate(recipients)}
        | {f"__attach_version1.0_#{at:08X}": storage(each) for at, each in enumerate(files)}
    )


@pytest.fixture
def mail(tmp_path):
    return lambda *parts, **named: read(tmp_path / "a.msg", compound_file(message(*parts, **named)))


def test_who_wrote_to_whom_and_when(mail):
    sender = {SENDER: "Ines Roy", SENDER_PATH: "/O=PORT/CN=INES", SENDER_ADDRESS: "ines@example.com"}
    people = [
        {NAME: name, ADDRESS: f"{name}@example.com", KIND: kind}
        for kind, name in enumerate(("王", "Ben", "Eve"), 1)
    ]
    document = mail(sender | {BODY: TEXT, SENT: 133594326000000000, ROUTING: "Received: by relay\n"}, people)
    assert head(document) == [
        "Pier repairs",
        "From: Ines Roy <ines@example.com>",
        "To: 王 <王@example.com>",
        "Cc: Ben <Ben@example.com>",
        "Date: Mon, 06 May 2024 01:30:00 +0000",
    ]
    assert (document.file_type, document.date, body(document)) == ("msg", "2024-05-06T01:30:00+00:00", [TEXT])


@pytest.mark.parametrize("stated", [{CODE_PAGE: 936}, {BODY_CODE_PAGE: 936}, {BODY_CODE_PAGE: 20936}, {}])
def test_strings_in_gbk(mail, stated):
    text = "请朱镕和王喆于周五上午到码头验收。"
    assert body(mail(stated | {BODY + NARROW: text.encode("gbk") + b"\0"})) == [text]
    assert body(mail(stated | {BODY: "Plain", HTML: f"<p>{text}".encode("gbk")})) == [text]


def test_html_that_is_wrapped_in_rtf(mail):
    rtf = (
        rb"{\rtf1\ansi\ansicpg936\fromhtml1{\fonttbl{\f0\fcharset134 SimSun;}}"
        rb"{\*\htmltag64 <style>.a\{display:none\}"
        rb'</style><p class="a">}Teaser{\*\htmltag72 </p><p>}\htmlrtf {\b RTF only\htmlrtf0 \'c2\'eb\u22836?'
        rb" <5\htmlrtf }\par\htmlrtf0{\*\mhtmltag84 <b>twin}{\*\htmltag72 </p>}}"
    )
    assert body(mail({BODY: "Teaser", RTF: compress(rtf)})) == ["码头 <5"]


def test_a_body_in_rtf_alone(mail):
    rtf = (
        rb"{\rtf1\ansi{\fonttbl{\f1\fnil\fcharset134 SimSun;}}"
        rb"Caf\'e9 {\f1\'c2\'eb}{\v secret} {\strike 4}5\par"
        rb"\trowd\pard\intbl Item\cell Cost\cell\row\trowd\pard\intbl Rope\cell 12\cell\row\pard Bye}"
    )
    document = mail({RTF: compress(rtf)})
    assert body(document) == ["Café 码 <del>4</del>5", "", "Bye"]
    assert [cell.text for cell in document.tables[0].cells] == ["Item", "Cost", "Rope", "12"]
    assert rtf_markup(rb"{\rtf1\u-10179?\u-8704?}") == "😀"


def test_attachments_a_logo_and_an_attached_message(mail, tmp_path):
    document_inside = "WordDocument EncryptedPackage".encode("utf-16-le")
    files = [
        {FILE_NAME: "报价.doc", DATA: document_inside},
        {FILE_NAME: "logo.png", DATA: b"L", CONTENT_ID: "logo@x"},
        {0x3701000D: message({BODY: TEXT}, [{NAME: "Eve", KIND: 3}], [{FILE_NAME: "a.txt", DATA: b"A"}], 24)},
    ]
    found = attached(mail({HTML: b'<p>See.</p><img src="cid:logo@x">'}, files=files))
    assert list(found) == ["报价.doc", "Pier repairs.eml"] and found["报价.doc"] == document_inside
    inner = read(tmp_path / "b.eml", found["Pier repairs.eml"])
    assert (head(inner), body(inner)) == (["Pier repairs", "Attachments: a.txt"], [TEXT])


def test_signed_and_encrypted(mail):
    signed = (
        f"Content-Type: multipart/signed; boundary=b\n\n--b\n\n{TEXT}\n--b\n"
        "Content-Type: application/pkcs7-signature\n\nS\n--b--"
    )
    document = mail(
        {BODY: TEXT}, files=[{FILE_NAME: "smime.p7m", MEDIA_TYPE: "multipart/signed", DATA: signed.encode()}]
    )
    assert (body(document), document.inner) == ([TEXT], ())
    for name in ("smime.p7m", "message.rpmsg"):
        assert mail({}, files=[{FILE_NAME: name, DATA: b"0\x80"}]).unread[0].cause.startswith("encrypted")


@pytest.mark.parametrize("length", [600, 9000, 20_000])
def test_a_file_that_is_cut_short(tmp_path, length):
    with pytest.raises(ReadError, match=r"^corrupt"):
        read(tmp_path / "a.msg", compound_file(message({BODY: TEXT * 300}))[:length])


def test_mime_under_outlooks_extension(tmp_path):
    assert body(read(tmp_path / "a.msg", f"From: a@example.com\nSubject: Pier\n\n{TEXT}")) == [TEXT]


def test_objects_and_links_are_read_or_reported_and_unlisted_pictures_are_no_attachments(mail):
    files = [
        {NAME: "Sheet", 0x3701000D: {"Package": b"PK"}},
        {NAME: "Picture", 0x3701000D: {"CONTENTS": b"BM"}},
        {FILE_NAME: "logo.png", MEDIA_TYPE: "image/png", DATA: b"L", 0x7FFE000B: 1},
        {FILE_NAME: "linked.docx"},
    ]
    found = [(file.name, file.content, bool(file.cause)) for file in mail({BODY: TEXT}, files=files).inner]
    assert found == [("Sheet", b"PK", False), ("linked.docx", b"", True)]


def test_a_date_of_the_wrong_type_is_passed_over(mail):
    assert body(mail({BODY: TEXT, SENT & ~0xFFFF | 0x0003: 5})) == [TEXT]
