import json
import os
import random
from base64 import b64encode
from contextlib import suppress
from datetime import datetime
from email.message import EmailMessage
from itertools import chain

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from cryptography.hazmat.primitives.serialization import pkcs7

import chunkwright
from chunkwright.ingest.pictures import save_pictures
from chunkwright.model.errors import ReadError
from chunkwright.model.options import ReadOptions
from tests.ingest.mail.reading import attached, body, head, read

HEAD = (
    "Received: from relay.example by inbox.example\n"
    'From: "Roy, Ines" <ines@example.com>\nTo: ada@example.com\n'
    "Cc: Ben <ben@example.com>\nBcc: auditor@example.com\nDate: Mon, 06 May 2024 09:30:00 +0800\n"
    "Subject: Pier repairs\n"
)
SHOWN = [
    "Pier repairs",
    "From: Roy, Ines <ines@example.com>",
    "To: ada@example.com",
    "Cc: Ben <ben@example.com>",
    "Date: Mon, 06 May 2024 09:30:00 +0800",
]
TEXT = "The pier closes on Friday."
CHINESE = "请朱镕和王喆于周五上午到码头验收。"  # 镕 and 喆 are not in GB2312
PLAIN, HTML = f"Content-Type: text/plain\n\n{TEXT}", "Content-Type: text/html\n\n"
FLOWED = "Content-Type: text/plain; format=flowed"


def multipart(kind, *parts):
    return f"Content-Type: multipart/{kind}; boundary={kind}\n" + "".join(
        [*(f"\n--{kind}\n{part}" for part in parts), f"\n--{kind}--\n"]
    )


@pytest.fixture
def mail(tmp_path):
    return lambda content: read(tmp_path / "a.eml", content)


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: f"\n\n{text}".encode(),
        lambda text: f"From - Mon May 06 09:30:00 2024\n{text}".encode(),
        lambda text: text.replace(" by inbox", "\nby inbox").encode(),
    ],
)
def test_a_message_however_it_was_saved(mail, saved):
    document = mail(saved(HEAD + PLAIN))
    assert (head(document), body(document)) == (SHOWN, [TEXT])
    assert (document.title, document.author) == ("Pier repairs", "Roy, Ines <ines@example.com>")
    assert document.date == "2024-05-06T01:30:00+00:00"


def test_bcc_and_routing_are_in_no_document_and_the_account_is_kept(tmp_path):
    (path := tmp_path / "a.eml").write_text(HEAD + PLAIN)
    saved = json.dumps(chunkwright.read(path).to_json())
    assert TEXT in saved and "auditor" not in saved and "relay" not in saved
    with chunkwright.Library(tmp_path / "a.db") as library:
        library.add(path, vectors=False)
        account = library.status().account
    assert account.in_chunks and account.unaccounted == 0


@pytest.mark.parametrize(
    "label", ["; charset=gb2312", "; charset=utf-8", "; charset=us-ascii", "; charset=no", ""]
)
def test_gbk_under_any_label(mail, label):
    assert body(mail(f"Subject: a\nContent-Type: text/plain{label}\n\n{CHINESE}".encode("gbk"))) == [CHINESE]


def word(raw, charset="gb2312"):
    return f"=?{charset}?B?{b64encode(raw).decode()}?="


@pytest.mark.parametrize(
    "subject",
    [
        word("王喆".encode("gbk")).encode(),
        f"{word('王喆'.encode()[:4], 'utf-8')}\n {word('王喆'.encode()[4:], 'utf-8')}".encode(),
        "王喆".encode("gbk"),
        "王喆".encode(),
    ],
)
def test_headers_in_encoded_words_or_raw(mail, subject):
    assert (
        mail(b"Subject: Re: " + subject + b"\nContent-Type: text/plain; charset=GBK\n\na").title == "Re: 王喆"
    )


def test_one_of_twins_is_read_and_what_the_html_hides_stays_hidden(mail):
    html = (
        '<div style="display:none">Teaser one</div><div style="font-size:1px">Teaser two</div>'
        '<nav><a href="/a">Pay</a></nav><p>Rich text.</p><footer class="footer">© Harbour Ltd</footer>'
    )
    document = mail(
        HEAD
        + multipart("alternative", PLAIN + " Teaser one", HTML + html, "Content-Type: text/calendar\n\nx")
    )
    assert body(document) == ["Pay", "Rich text.", "© Harbour Ltd"]
    assert [aside.reason for aside in document.set_aside] == ["hidden"] * 3
    assert not document.inner


def test_the_plain_twin_stands_in_for_empty_html(mail):
    assert body(mail(HEAD + multipart("alternative", PLAIN, HTML + "<p>&nbsp;</p>"))) == [TEXT]


@pytest.mark.parametrize(
    "content",
    [
        f"{FLOWED}\n\n> Is it \n> open?\n>> It was.\nNot on \nFriday.\n-- \nInes",
        f"{FLOWED}; delsp=yes\n\n> Is it op \n> en?\n>> It was.\nNot on Friday.\nInes",
        f"{HTML}<blockquote type=cite>Is it open?<blockquote class=gmail_quote>It was."
        "</blockquote></blockquote>Not on Friday.<br>Ines",
    ],
)
def test_flowed_lines_are_joined_and_quotes_are_marked(mail, content):
    assert body(mail(HEAD + content)) == ["> Is it open?", "> > It was.", "Not on Friday.", "Ines"]


def test_text_around_attachments_is_all_read(mail):
    files = [
        "Content-Type: application/pdf\nContent-Disposition: inline; filename*=utf-8''%E5%9B%BE.pdf\n\nA",
        f'Content-Type: text/plain; name="{word("王喆.txt".encode("gbk"))}"\n\nB',
        'Content-Type: text/csv; name="表.csv"\nContent-Transfer-Encoding: BASE64 \n\nQw==',
        "Content-Type: image/png\n\nD",
    ]
    document = mail(HEAD + multipart("mixed", PLAIN, *files, HTML + "<p>See you.</p>"))
    assert body(document) == [TEXT, "See you."]
    assert [block.anchor for block in document.blocks[-2:]] == ["paragraph 1", "paragraph 2"]
    assert attached(document) == {"图.pdf": b"A", "王喆.txt": b"B", "表.csv": b"C", "attachment.png": b"D"}


def test_a_logo_is_a_picture_and_no_attachment(mail, tmp_path):
    logo = 'Content-Type: image/png; name="logo.png"\nContent-ID: <logo@x>\n\nL'
    document = mail(HEAD + multipart("related", HTML + '<p>Hello.</p><img src="cid:logo@x">', logo))
    assert not document.inner
    save_pictures(document, tmp_path / "a.eml", ReadOptions(), tmp_path)
    assert (tmp_path / "image/1.png").read_bytes() == b"L"


def test_a_message_with_only_attachments(mail):
    message = EmailMessage()
    message.add_attachment(b"1,2", "text", "csv", filename="costs.csv")
    document = mail(message.as_bytes())
    assert (head(document), attached(document)) == (["Attachments: costs.csv"], {"costs.csv": b"1,2"})


@pytest.mark.parametrize(
    "content",
    [
        multipart("digest", f"\n{HEAD}{PLAIN}"),
        multipart(
            "mixed",
            "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
            + b64encode((HEAD + PLAIN).encode()).decode(),
        ),
    ],
)
def test_an_attached_message_is_a_file_named_by_its_subject(mail, content):
    document = mail(f"Subject: Fwd\n{content}")
    assert (body(document), attached(document)) == ([], {"Pier repairs.eml": (HEAD + PLAIN).encode()})


def test_a_bounce_shows_no_headers_of_the_message(mail):
    parts = (f"Content-Type: {kind}\n\n{HEAD}" for kind in ("message/delivery-status", "text/rfc822-headers"))
    document = mail("Subject: Failed\n" + multipart("report", PLAIN, *parts))
    assert (body(document), document.inner) == ([TEXT], ())


@pytest.fixture(scope="module")
def identity():
    key, name = rsa.generate_private_key(65537, 2048), x509.Name([])
    unsigned = x509.CertificateBuilder(
        name, name, key.public_key(), 1, datetime(2024, 1, 1), datetime(2034, 1, 1)
    )
    return unsigned.sign(key, hashes.SHA256()), key


def test_signed_mail(mail, identity):
    signer = pkcs7.PKCS7SignatureBuilder().set_data(PLAIN.encode()).add_signer(*identity, hashes.SHA256())
    opaque = b"Content-Type: application/pkcs7-mime; name=smime.p7m\nContent-Transfer-Encoding: base64\n\n"
    for signed in (
        signer.sign(serialization.Encoding.SMIME, [pkcs7.PKCS7Options.DetachedSignature]),
        opaque + b64encode(signer.sign(serialization.Encoding.DER, [])),
        f"\n-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\n{TEXT}\n"
        "-----BEGIN PGP SIGNATURE-----\n\niQEz+a=\n-----END PGP SIGNATURE-----\n".encode(),
    ):
        document = mail(HEAD.encode() + signed)
        assert (body(document), document.inner, document.unread) == ([TEXT], (), ())


def test_encrypted_mail_is_reported(mail, identity):
    envelope = pkcs7.PKCS7EnvelopeBuilder().set_data(PLAIN.encode()).add_recipient(identity[0])
    armored = "\n-----BEGIN PGP MESSAGE-----\n\nhQEMA\n-----END PGP MESSAGE-----"
    for content in (
        envelope.encrypt(serialization.Encoding.SMIME, []).decode(),
        multipart("encrypted", "Content-Type: application/pgp-encrypted\n\nVersion: 1", armored),
        armored,
    ):
        document = mail(HEAD + content)
        assert (head(document), body(document), document.inner) == (SHOWN, [], ())
        assert [page.cause.split(":")[0] for page in document.unread] == ["encrypted"]


def test_damage_is_reported(mail):
    assert mail(HEAD + multipart("mixed", PLAIN)[:-20]).unread[0].cause.startswith("corrupt")
    assert body(mail(f"{HEAD}Content-Type: multipart/mixed; boundary=b\n\n{TEXT}")) == [TEXT]
    assert mail("Date: soon\nSubject: a\n\nb").date == ""
    with pytest.raises(ReadError, match=r"^corrupt: the content is not a mail"):
        mail("Just some words.")


def test_damage_anywhere_gives_a_document_or_a_cause(mail):
    named = "Content-Type: text/csv; name*=gbk''%CD%F5\nContent-Transfer-Encoding: base64\n\nQw=="
    twins = multipart("alternative", PLAIN, HTML + TEXT)
    sound, chance = f"{HEAD}To: {word(b'abc')}\n{multipart('mixed', twins, named)}".encode(), random.Random(1)
    titles = set()
    for _ in range(300):
        content = bytearray(sound)
        for _ in range(6):
            content[chance.randrange(len(content))] = chance.choice(b"\0\n\xff\x80=?\"';* a")
        with suppress(ReadError):
            titles.add(mail(bytes(content)).title)
    assert "Pier repairs" in titles


@pytest.mark.parametrize("name", ["a.mht", "a.doc"])
def test_an_archived_page_is_a_web_page(tmp_path, name):
    page = f'<title>Pier</title><link rel=stylesheet href="cid:s"><p>{TEXT}</p><p class=x>Draft</p>'
    sheet = "Content-Type: text/css\nContent-Location: cid:s\n\n.x {display: none}"
    document = read(tmp_path / name, "MIME-Version: 1.0\n" + multipart("related", HTML + page, sheet))
    assert (document.file_type, document.title, body(document), document.inner) == ("mht", "Pier", [TEXT], ())


def test_the_date_is_modified_for_it_and_its_attachments_whenever_it_was_saved(tmp_path):
    (folder := tmp_path / "mail").mkdir()
    note = "Content-Type: text/plain; name=note.txt\n\nBring a rope."
    (path := folder / "a.eml").write_text(HEAD + multipart("mixed", PLAIN, note))

    def dates(chunks):
        return {(chunk.file.rpartition("/")[2], chunk.modified) for chunk in chunks}

    sent = {(name, "2024-05-06T01:30:00+00:00") for name in ("a.eml", "note.txt")}
    assert (
        dates(chunkwright.split(chunkwright.read(path)))
        == dates(chunkwright.chunk(folder, jobs=1)[0])
        == sent
    )
    with chunkwright.Library(tmp_path / "a.db") as library:
        for saved, options in enumerate(({}, {}, {"meta": {"team": "pier"}}, {"max_tokens": 100})):
            os.utime(path, (saved, saved))
            library.ingest(folder, vectors=False, jobs=1, **options)
            stored = (library.chunks(record.doc_id) for record in library.status().documents)
            assert dates(chain(*stored)) == sent
            assert dates(library.status().documents) == sent


def test_a_mailbox_is_its_messages(mail):
    document = mail(f"From - Mon May 06 09:30:00 2024\n{HEAD}{PLAIN}\nFrom noon 9:30 on.\n\n" * 2)
    assert not document.blocks
    assert [body(mail(file.content)) for file in document.inner] == [[TEXT, "From noon 9:30 on."]] * 2


def test_white_text_stays_hidden_beside_a_linked_font_and_small_text_may_grow_again(mail):
    html = '<link rel=stylesheet href=f.css><div style="color:#fff">Teaser</div>'
    assert body(mail(f'{HEAD}{HTML}{html}<div style="font-size:1px"><font size=2>{TEXT}</font></div>')) == [
        TEXT
    ]
