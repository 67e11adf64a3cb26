import huggingface_hub
import pytest
from django.core.management import CommandError

from config.local_model import files, hosting
from core.llm.gateway import complete
from core.llm.targets import choose

pytestmark = pytest.mark.slow

LISTING = [
    "README.md",
    "m-F16.gguf",
    "m-Q4_K_M.gguf",
    "mmproj-Q4_K_M.gguf",
    *(f"big/m-Q8_0-0000{n}-of-00002.gguf" for n in (1, 2)),
]


@pytest.fixture
def hub(monkeypatch, settings, tmp_path):
    def download(repository, name, cache_dir):
        path = cache_dir / f"models--{repository.replace('/', '--')}" / "snapshots" / "1" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"GGUF")
        fetched.append(name)
        return str(path)

    fetched, settings.REPERTORY_CACHE = [], tmp_path
    monkeypatch.setattr(huggingface_hub, "list_repo_files", lambda repository: LISTING)
    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    return fetched


def test_a_repositorys_usual_file_is_downloaded_once_and_a_split_one_whole(hub):
    assert files.locate("someone/m").name == files.locate("someone/m").name == "m-Q4_K_M.gguf"
    assert files.locate("someone/m:q8_0").name == "m-Q8_0-00001-of-00002.gguf"
    assert hub == ["m-Q4_K_M.gguf", *LISTING[-2:]]


def test_what_is_not_a_model_is_refused_with_the_cause(hub, tmp_path):
    (tmp_path / "notes.gguf").write_text("hello")
    for wanted, cause in [
        (f"{tmp_path}/notes.gguf", "not a GGUF file"),
        ("models/gone.gguf", "neither a file"),
        ("someone/m:Q2", "It has: m-F16"),
    ]:
        with pytest.raises(CommandError, match=cause):
            files.locate(wanted)


def test_the_model_is_the_default_while_offered_and_gets_schemas_its_own_way(site, provider):
    assert hosting.offer(provider.url, "key", 4096)
    provider.reply({"a": 1})
    complete(None, "", choose(), "Hello", purpose="test", schema={"type": "object"})
    assert provider.requests[0].body["response_format"] == {
        "type": "json_object",
        "schema": {"type": "object"},
    }
    hosting.withdraw()
    assert choose() is None


def test_a_default_chosen_in_admin_stays(site, provider):
    site.use_model(provider)
    assert not hosting.offer(provider.url, "key", 4096)
    assert (choose().name, choose(name="local").name) == ("scripted", "local")
