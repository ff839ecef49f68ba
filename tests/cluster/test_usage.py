import socket
import ssl

import pytest
import trustme

from chunkwright import ChunkwrightError, Library, StoreError, UsageError, work
from chunkwright.cluster.broker import Broker
from chunkwright.cluster.mounts import Mounts
from chunkwright.model.errors import ReadError
from tests.files import write_text
from tests.servers.opensearch import free_port
from tests.servers.rabbitmq import PASSWORD


def test_what_cannot_work_is_refused_on_both_sides_before_a_store_is_made(rig, rabbitmq, tmp_path):
    note = write_text(rig.files / "note.txt", "Never stored.")
    url, file = rabbitmq.url, tmp_path / "store.db"
    mounted = {"mounts": {"/share": tmp_path}}
    for broker, store, complaint in [
        (url, file, "cannot share a SQLite file"),
        (url.replace("amqp", "redis"), rig.store, "has the form"),
        (url.replace(PASSWORD, f"1/{PASSWORD}"), rig.store, "percent-encoded"),
        (url.replace(PASSWORD, f"{PASSWORD}x"), rig.store, "ACCESS_REFUSED"),
        (url.replace(str(rabbitmq.port), str(free_port())), rig.store, "cannot be used"),
    ]:
        with pytest.raises(ChunkwrightError, match=complaint) as submitting, Library(store) as library:
            library.ingest(note, broker=broker)
        with pytest.raises(ChunkwrightError, match=complaint) as working:
            work(broker, store, **mounted)
        assert PASSWORD not in f"{submitting.value} {working.value}"
    with Library(rig.store) as library:
        with pytest.raises(UsageError, match="Give --password to the workers"):
            library.ingest(note, broker=url, password="sesame")
        with pytest.raises(StoreError):
            library.status()
    assert not file.exists()

    with socket.create_server(("127.0.0.1", 0)) as taken:
        for flags, complaint in [
            ({"queues": ["light", "heavy"]}, "--queues"),
            ({"mounts": None}, "folders that it may read"),
            ({"mounts": {"/share": "relative"}}, "absolute paths"),
            ({"mounts": {"/share": tmp_path / "unmounted"}}, "not a folder"),
            ({"metrics_port": taken.getsockname()[1]}, "Cannot serve metrics"),
        ]:
            with pytest.raises(UsageError, match=complaint):
                work(url, rig.store, **mounted | flags)


def test_tls_checks_the_authority_and_the_name(start_relay, tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("broker.invalid").configure_cert(context)
    # The handshake fails first, so any TLS server will do.
    url = start_relay("opensearch", context).url.replace("https", "amqps")
    with pytest.raises(StoreError, match="local issuer"):
        Broker(url, "any", print).check()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    with pytest.raises(StoreError, match="mismatch"):
        Broker(url, "any", print).check()


def test_mounts_take_the_longest_prefix_and_allow_nothing_outside(tmp_path):
    (inner := tmp_path / "inner").mkdir()
    mounts = Mounts({"/share": tmp_path, "/share/legal": inner})
    assert mounts.locate("/share/legal/a.pdf") == f"{inner}/a.pdf"
    assert mounts.locate("/share/legality/a.pdf") == f"{tmp_path}/legality/a.pdf"
    for outside in ("/shared/a.pdf", "/share/../a.pdf"):
        with pytest.raises(ReadError, match="under no --mount"):
            mounts.locate(outside)


def test_a_link_cannot_lead_out_of_the_mounts(tmp_path):
    (share := tmp_path / "share").mkdir()
    (share / "out.txt").symlink_to(tmp_path / "private.txt")
    (share / "in.txt").symlink_to(share / "note.txt")
    (tmp_path / "by-link").symlink_to(share)
    mounts = Mounts({"/share": tmp_path / "by-link"})
    assert mounts.locate("/share/in.txt") == f"{tmp_path}/by-link/in.txt"
    with pytest.raises(ReadError, match="links to a place under no --mount"):
        mounts.locate("/share/out.txt")
