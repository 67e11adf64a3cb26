import pytest
from websockets.exceptions import InvalidStatus

from core.access import signin
from core.access.models import ApiKey


@pytest.mark.parametrize("key", [None, "rep_wrong"])
def test_a_request_without_a_good_key_is_refused(site, key):
    response = site.client(key).get("runs")

    assert (response.status_code, response.json()["error"]["code"]) == (401, "unauthenticated")


def test_a_key_does_only_what_its_scopes_allow_and_is_stored_hashed(site):
    response = site.scoped("read").post("bundles", json={"format": 1})

    assert response.status_code == 403
    assert "'author' scope" in response.json()["error"]["message"]
    assert site.key not in repr(site.rows(ApiKey._meta.db_table))


def test_a_key_is_rate_limited(site, settings):
    settings.REPERTORY_RATE_LIMIT = 2

    refused = [response for _ in range(6) if (response := site.api.get("runs")).status_code == 429]

    assert int(refused[0].headers["Retry-After"]) > 0


def test_a_sign_in_link_works_once(site):
    link = signin.link_for(signin.owner(), site.url)

    assert site.client().get(link).headers["Location"] == "/start/"
    assert site.client().get(link).headers["Location"] == "/admin/login/"


def test_the_sign_in_page_says_how_to_get_a_link(site):
    assert "./run signin" in site.client().get(f"{site.url}/chat/", follow_redirects=True).text


def test_a_repeated_post_with_an_idempotency_key_acts_once(site):
    def create(name):
        return site.api.post(
            "keys", json={"name": name, "scopes": ["read"]}, headers={"Idempotency-Key": "one"}
        )

    assert create("a").json() == create("a").json()
    assert create("b").status_code == 422
    assert ApiKey.objects.filter(name__in="ab").count() == 1


def test_a_socket_checks_the_key_and_the_origin(site, start):
    path = f"/ws/runs/{start(lambda step: None)}"
    for options, status in [({"additional_headers": {}}, 401), ({"origin": "https://other.example"}, 403)]:
        with pytest.raises(InvalidStatus) as refused:
            site.socket(path, **options)
        assert refused.value.response.status_code == status


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"name": "a\\u0000"}', b"\xff\xfe\xfd", b"[" * 5000], ids=range(5)
)
def test_a_malformed_body_gets_a_400(site, body):
    response = site.api.post("secrets", content=body, headers={"Content-Type": "application/json"})

    assert response.status_code == 400
    assert response.json()["error"]["message"]


def test_the_api_describes_itself(site):
    assert "/api/v1/runs/{id}/events" in site.get("schema")["paths"]
    assert "swagger" in site.visitor().get("/api/v1/docs").text
    assert site.api.get("nothing").json()["error"]["code"] == "not_found"


def test_a_repeat_after_the_secret_key_has_changed_says_why_and_does_not_act(site, settings):
    def create():
        return site.api.post("keys", json={"name": "a", "scopes": ["read"]}, headers={"Idempotency-Key": "1"})

    first, old = create(), settings.SECRET_KEY
    settings.SECRET_KEY = "another key"
    refused = create()
    assert refused.status_code == 409 and "REPERTORY_OLD_SECRET_KEYS" in refused.text
    settings.SECRET_KEY_FALLBACKS = [old]
    assert create().json() == first.json()
    assert ApiKey.objects.filter(name="a").count() == 1
