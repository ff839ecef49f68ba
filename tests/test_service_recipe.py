"""The manual's multi-tenant service, with the default model and a stand-in for the chat model."""

import json
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.examples import examples
from tests.servers.chat import chat_server

ROOT = Path(__file__).parents[1]
TRUE, FALSE = "The deposit is refunded within thirty days", "The deposit is refunded within sixty days"

pytestmark = pytest.mark.slow


def test_a_tenant_gets_checked_answers_from_its_own_uploads(tmp_path, monkeypatch):
    recipe = (ROOT / "docs" / "applications.md").read_text(encoding="utf-8").split("## Serve many tenants")[1]
    prompts, names = [], {}

    def answer(prompt):
        prompts.append(prompt)
        return f"Soon: <q>{TRUE}</q>. Or later: <q>{FALSE}</q>. <q> </q>"

    monkeypatch.chdir(tmp_path)
    with chat_server(answer) as url:
        keys = json.dumps({f"key-{tenant}": tenant for tenant in "abc"})
        variables = {"CHAT_URL": url, "CHAT_MODEL": "m", "CHAT_KEY": "k", "TENANT_KEYS": keys}
        for name, value in (variables | {"no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        exec(next(examples(recipe)).code, names)
        with TestClient(names["app"]) as client:

            def post(route, tenant, **body):
                return client.post(route, headers={"X-API-Key": f"key-{tenant}"}, **body)

            for tenant, text in ("a", TRUE), ("b", FALSE):
                assert post("/documents", tenant, files={"file": ("lease.txt", f"{text}.")}).is_success
            assert post("/documents", "a", files={"file": ("scan.pdf", b"Not one.")}).status_code == 422
            question = {"json": {"question": "When do I get my money back?"}}
            assert post("/ask", "a", **question).json()["sources"] == {TRUE: "lease.txt, line 1", FALSE: None}
            assert post("/ask", "c", **question).json() == {"answer": None, "sources": {}}
            assert post("/ask", "d", **question).status_code == 401
    names["library"].library.close()
    assert [(TRUE in prompt, FALSE in prompt) for prompt in prompts] == [(True, False)]
