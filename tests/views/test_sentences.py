from pathlib import Path

import pytest

from tests.views.helpers import ODD_SENTENCE
from w2v_cli.analysis import examples
from w2v_cli.corpus.sources import Sources
from w2v_cli.views.explorer import create_app
from w2v_cli.views.sentences import Keys, SentenceSource


@pytest.fixture
def keys():
    return Keys()


@pytest.fixture
def client(model, keys):
    Path("diary.txt").write_text(ODD_SENTENCE + "\n", "utf-8")
    return create_app(model, SentenceSource([Path("diary.txt")], keys=keys)).test_client()


def ask(client, key, word="数学", topn=5, **headers):
    query = {"q": word, "topn": topn}
    return client.get("/examples", query_string=query, headers={"X-Key": key, **headers})


def test_only_the_key_opens_the_text(client, keys):
    response = ask(client, keys.key)
    [sentence] = response.json["sentences"]
    assert "".join(sentence["parts"]) == ODD_SENTENCE and sentence["parts"][1] == "數學"
    assert sentence["source"] == "diary.txt:1"
    assert response.cache_control.no_store and "Access-Control-Allow-Origin" not in response.headers
    for wrong in ("", "é", keys.key[:-1], Keys().key, keys.ticket()):
        response = ask(client, wrong)
        assert response.status_code == 403 and not response.json["sentences"]
    assert ask(client, keys.key, Host="other.example").status_code == 400
    page = client.get("/?q=数学").text
    assert not any(secret in page for secret in (keys.key, "diary", "數學"))


def test_a_ticket_gives_the_key_once(client, keys):
    headers = {"X-Key": keys.ticket()}
    assert client.get("/key", headers=headers).json == keys.key
    assert client.get("/key", headers=headers).status_code == 403
    assert client.get("/key").status_code == 403


def test_troubles_are_explained(client, keys):
    assert "No sentence" in ask(client, keys.key, "音乐").json["notes"][0]
    assert ask(client, keys.key, topn=101).status_code == 400
    Path("diary.txt").unlink()
    assert "does not exist" in ask(client, keys.key).json["notes"][0]


def test_a_second_search_does_not_wait_for_the_first(client, keys, monkeypatch):
    codes = []

    def search(*_):
        codes.append(ask(client, keys.key).status_code)
        return [], Sources()

    monkeypatch.setattr(examples, "find_examples", search)
    assert ask(client, keys.key).status_code == 200 and codes == [503]


def test_imported_vectors_have_no_place_for_sentences(model):
    assert 'id="sentences"' not in create_app(model).test_client().get("/?q=数学").text
