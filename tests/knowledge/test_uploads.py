import pytest
from django.urls import path
from rest_framework.response import Response

from core.api.uploads import UploadView

MB = 2**20


class Sizes(UploadView):
    write_scope = "author"
    max_body_bytes = 8 * MB

    def post(self, request):
        if self.is_form:
            return Response({file.name: len(file.read()) for file in request.FILES.getlist("file")})
        return Response({"text": len(request.data["text"])})


urlpatterns = [path("api/v1/sizes", Sizes.as_view())]


@pytest.fixture
def narrow(site, settings):
    client = site.scoped("read")
    settings.ROOT_URLCONF = __name__
    return client


def test_a_view_takes_a_body_up_to_its_own_limit(site, narrow):
    files = [("file", ("a.txt", b"a" * 6 * MB)), ("file", ("b.txt", b"b"))]
    sizes = {"a.txt": 6 * MB, "b.txt": 1}

    assert site.api.post("sizes", json={"text": "x" * 6 * MB}).json() == {"text": 6 * MB}
    assert site.api.post("sizes", files=files).json() == sizes
    assert site.visitor("Authors").post("/api/v1/sizes", files=files).json() == sizes
    assert "the limit is 8 MB" in site.api.post("sizes", content=b"x" * 9 * MB).text
    assert "the limit is 5 MB" in site.api.post("elsewhere", content=b"x" * 6 * MB).text


def test_a_large_body_needs_the_scope_before_it_is_stored(site, narrow):
    for client, status in [(site.client(), 401), (narrow, 403)]:
        response = client.post("sizes", content=b"x" * 6 * MB)
        assert response.status_code == status
        assert response.headers["Connection"] == "close"  # the gate's answer, not the view's


def test_an_upload_can_be_repeated_with_its_idempotency_key(site, narrow):
    def upload(content):
        return site.api.post("sizes", files={"file": ("a.txt", content)}, headers={"Idempotency-Key": "k"})

    assert upload(b"same").is_success
    assert upload(b"same").headers["Idempotent-Replayed"] == "true"
    assert upload(b"other").status_code == 422


def test_a_broken_form_is_refused(site, narrow):
    response = site.api.post("sizes", content=b"x", headers={"Content-Type": "multipart/form-data"})

    assert "The form cannot be read" in response.json()["error"]["message"]
