"""The Score view in a real browser, on a store where tuning has something to learn."""

import json
import re
from threading import Event, Timer
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from chunkwright import Library, evaluate
from tests.app.web.serving import served
from tests.evaluation.test_tuning import TRAINING, UNSEEN, Words, add_rules
from tests.servers import embeddings

pytestmark = pytest.mark.xdist_group("page")


@pytest.fixture
def rules(tmp_path, monkeypatch):
    """While `gate` is shut, the embedder does not answer."""

    def vector_of(text):
        gate.wait(60)
        return Words().embed_query(text.strip(".") or "probe")

    def save(questions):
        lines = (
            {
                "id": each.id,
                "query": each.query,
                "relevant": [{"file": "rules.md", "text": each.relevant[0].text}],
            }
            for each in questions
        )
        (tmp_path / "questions.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))

    (gate := Event()).set()
    monkeypatch.setattr(embeddings, "vector_of", vector_of)
    with embeddings.embedding_server() as server, Library(tmp_path / "a.db", model=server.model) as library:
        add_rules(library)
        command = tmp_path / "a.db", "--model", server.model, "--data", tmp_path
        yield SimpleNamespace(library=library, command=command, gate=gate, save=save)


def test_saved_questions_are_scored_and_tuned_on(visit, rules):
    with served(*rules.command) as url:
        page = visit(f"{url}#score")
        evaluating, tuning = (page.get_by_role("button", name=name) for name in ("Evaluate", "Tune"))
        expect(page.get_by_text("0 saved questions")).to_be_visible()
        expect(evaluating).to_be_disabled()
        rules.save(UNSEEN)
        page.reload()
        expect(page.get_by_text("Tuning needs 50 different questions. Save 20 more.")).to_be_visible()
        expect(tuning).to_be_disabled()

        rules.gate.clear()
        evaluating.click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        page.goto(f"{url}#search?q=duty7&mode=keyword")
        expect(page.locator(".hit")).to_contain_text("lessee7")
        assert httpx.post(f"{url}/api/scoring/tuning").status_code == 409
        page.get_by_role("link", name="Score").click()
        expect(page.get_by_role("progressbar")).to_be_visible()
        expect(evaluating).to_be_disabled()
        rules.gate.set()
        recall = evaluate(rules.library, UNSEEN).main.scores["recall"].mean
        expect(page.locator("tr", has_text="Hybrid")).to_contain_text(f"Hybrid{recall:.3f}")

        rules.save(TRAINING)
        page.reload()
        tuning.click()
        expect(page.locator("tr", has_text="Kept")).to_contain_text(re.compile(r"\+0\.\d{3}"))
        expect(page.locator("main")).not_to_contain_text("parts.")  # each has its words
        expect(page.get_by_text("The store was tuned on every saved question")).to_be_visible()
        expect(evaluating).to_be_disabled()
        expect(page.locator("tr", has_text="Hybrid")).to_have_count(0)

        rules.save(TRAINING + UNSEEN)
        page.reload()
        expect(page.get_by_text("90 questions are left out")).to_be_visible()
        evaluating.click()
        expect(page.get_by_text("30 questions, asked")).to_be_visible()
        page.get_by_role("button", name="Drop tuning").click()
        page.get_by_role("dialog").get_by_role("button", name="Drop tuning").click()
        expect(page.get_by_text("are left out")).to_have_count(0)
        assert not rules.library.status().tuned_on
        page.close()


def test_a_task_reports_its_failure_and_ends_with_the_server(visit, rules):
    with served(*rules.command) as url:
        foreign = {"Origin": "https://example.net"}
        assert httpx.post(f"{url}/api/scoring/tuning", headers=foreign).status_code == 403
        assert httpx.post(f"{url}/api/scoring/evaluation").status_code == 202
        page = visit(f"{url}#score")
        expect(page.get_by_role("alert")).to_have_text("There are no questions.")
        page.close()
        rules.save(TRAINING)
        rules.gate.clear()
        assert httpx.post(f"{url}/api/scoring/tuning").json()["running"]["task"] == "tune"
        Timer(2, rules.gate.set).start()
    assert not rules.library.status().tuned_on
