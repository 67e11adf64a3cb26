"""The HTTP under a model call: event formats, connections, redirects, proxies and certificates."""

import base64
import concurrent.futures
import datetime
import errno
import gzip
import ipaddress
import json
import select
import socket
import ssl
import threading

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from core import background
from core.errors import network_cause
from core.llm import attempts, connections, event_stream, probe, wire
from core.llm.dialects import Request, dialect_of
from core.llm.event_stream import EventReader
from core.llm.faults import Fault
from core.llm.proxies import proxy_for
from core.llm.received import Received
from core.llm.targets import Target
from core.runs.streams import Filtered, Stream
from tests.support.scripted import Answer, Handler, Provider, Scripted

EVENTS = {"Content-Type": "text/event-stream"}
CHUNKED = EVENTS | {"Transfer-Encoding": "chunked"}
HELLO = 'data: {"choices": [{"delta": {"content": "Héllo"}}]}\n\n'
STOP = 'data: {"choices": [{"delta": {}, "finish_reason": "stop"}]}\n\n'
DONE = "data: [DONE]\n\n"


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy", "ssl_cert_file", "ssl_cert_dir"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    forget_environment()
    yield
    forget_environment()


def forget_environment():
    wire._endpoint.cache_clear()
    connections._trust.cache_clear()


def target_at(url):
    return Target("model", url, "model", "the-key")


def start(url, progress=lambda: None, seconds=20):
    target = target_at(url)
    received = Received()
    body = {"model": "model", "messages": [], "stream": True}
    work = wire.chat(wire.endpoint(target, wire.CHAT), body, received, progress)
    return background.submit(wire.guarded(target, work, seconds)), received


def ask(url, **options):
    future, received = start(url, **options)
    future.result()
    return received.text


def fault_of(url, **options):
    with pytest.raises(Fault) as caught:
        ask(url, **options)
    return caught.value


def basic(login):
    return "Basic " + base64.b64encode(login.encode()).decode()


class Server(Scripted):
    """Gives each request's handler to a function."""

    def __init__(self, respond):
        super().__init__()
        self.respond = respond
        self.clients = []

    def handle(self, request, handler):
        self.requests.append(request)
        self.clients.append(handler.client_address)
        self.respond(handler)


def greet(handler):
    handler.send(HELLO + STOP + DONE, 200, EVENTS)


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("last", ["", "\n", "\n\n"])
def test_events_are_the_same_however_the_bytes_are_split(ending, last):
    text = "\ufeffdata: é\u2028😀\n\n: alive\n\nevent: ping\ndata:\n\nid: 1\ndata:[1,\ndata:2]\n\n\ndata: end"
    raw = (text + last).replace("\n", ending).encode()

    for size in range(1, len(raw) + 1):
        reader = EventReader()
        events = [each for at in range(0, len(raw), size) for each in reader.feed(raw[at : at + size])]
        assert events + reader.finish() == ["é\u2028😀".encode(), b"[1,\n2]", b"end"]


@pytest.mark.parametrize(
    "content",
    [HELLO + STOP.strip(), HELLO + STOP + 'data: {"usa', HELLO + STOP + DONE + "data: rubbish\n\n"],
)
def test_a_finished_reply_is_whole_however_its_stream_ends(service, content):
    assert ask(service.on("/", Answer(content, headers=EVENTS))) == "Héllo"


def test_a_compressed_stream_with_a_very_long_line(service):
    content = gzip.compress((HELLO.replace("Héllo", "é" * 900_000) + STOP).encode())

    assert (
        ask(service.on("/", Answer(content, headers=EVENTS | {"Content-Encoding": "gzip"}))) == "é" * 900_000
    )


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (socket.gaierror(-2, "Name or service not known"), "Name or service not known"),
        (OSError(errno.EHOSTUNREACH, "Connect call failed ('::1', 1)"), "No route to host"),
        (
            OSError("Multiple exceptions: [Errno 111] a, [Errno 101] b"),
            "None of its addresses took the connection",
        ),
    ],
)
def test_no_cause_shows_the_systems_numbers(error, words):
    assert network_cause(error) == words


def test_a_server_that_is_down_is_reported_in_plain_words():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"

        assert str(fault_of(address)).startswith(f"Cannot reach {address}: Connection refused. Check that")


@pytest.mark.parametrize(
    ("answer", "kind", "words"),
    [
        (Answer(HELLO + STOP[:30], headers=EVENTS), "cut", "ended before"),
        (Answer(HELLO + 'data: {"error": {"code": 429}}', headers=EVENTS), "rate_limit", "429"),
        (Answer("data: rubbish\n\n", headers=EVENTS), "server", "could not be read"),
        (Answer("data: " + "x" * 2000, headers=EVENTS), "request", "1,000 bytes"),
        (Answer("data: x\n" * 2000, headers=EVENTS), "request", "1,000 bytes"),
        (Answer({"padding": "x" * 2000}), "request", "1,000 bytes"),
        (Answer("", 502), "server", "answered 502"),
        (Answer("", 307, {"Location": "/again"}), "unreachable", "redirects without end"),
        (Answer("", 307, {"Location": "mailto:someone"}), "unreachable", "cannot be followed"),
        (Answer(finish=None), "unreachable", "disconnected"),
    ],
)
def test_a_bad_reply_has_its_fault(service, monkeypatch, answer, kind, words):
    monkeypatch.setattr(event_stream, "MAX_EVENT_BYTES", 1000)
    monkeypatch.setattr(wire, "MAX_BODY_BYTES", 1000)

    fault = fault_of(service.on("/", answer))

    assert fault.kind == kind and words in str(fault)


def test_a_connection_that_breaks_spoils_only_an_unfinished_reply():
    contents = [HELLO + STOP + DONE, HELLO]

    def respond(handler):
        handler.begin(200, CHUNKED)
        handler.chunk(contents.pop(0))
        handler.connection.shutdown(socket.SHUT_RDWR)

    with Server(respond) as server:
        assert ask(server.url) == "Héllo"
        assert fault_of(server.url).kind == "cut"


def test_a_connection_is_used_again_until_the_server_closes_it():
    sockets = []

    def respond(handler):
        sockets.append(handler.connection)
        greet(handler)

    with Server(respond) as server:
        ask(server.url)
        ask(server.url)
        sockets[-1].shutdown(socket.SHUT_RDWR)

        assert ask(server.url) == "Héllo"
        assert server.clients[0] == server.clients[1] != server.clients[2]


@pytest.mark.parametrize("ending", ["cancelled", "done"])
def test_a_stream_that_is_left_has_its_connection_closed(ending):
    arrived = threading.Event()
    read_next = concurrent.futures.Future()

    def respond(handler):
        handler.begin(200, CHUNKED)
        handler.chunk(HELLO if ending == "cancelled" else HELLO + STOP + DONE)
        read_next.set_result(handler.connection.recv(1))

    with Server(respond) as server:
        future, received = start(server.url, arrived.set)
        assert arrived.wait(20)
        if ending == "cancelled":
            future.cancel()
        else:
            future.result()

        assert read_next.result(20) == b""
        assert received.text == "Héllo"


def test_a_key_follows_a_redirect_only_to_the_same_server(service, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway: a:b\nuser-agent: Mine")
    with Server(greet) as other:
        azure = service.on("/openai/deployments/", Answer("", 307, {"Location": "/moved"}))
        service.on("/moved", Answer("", 308, {"Location": other.url}))

        assert ask(f"{azure}x?api-version=1") == "Héllo"

    first, second = service.requests
    assert first.query == {"api-version": "1"}
    assert first.headers.get_all("User-Agent") == ["Mine"]
    private = {"Authorization": "Bearer the-key", "api-key": "the-key"}
    private |= {"OpenAI-Organization": "org", "X-Gateway": "a:b"}
    assert {name: second.headers[name] for name in private} == private
    assert not any(name in other.requests[0].headers for name in private)
    assert other.requests[0].body == first.body


def test_a_password_in_the_address_is_sent_in_place_of_the_key():
    with Server(greet) as server:
        ask(server.url.replace("://", "://me:p%40ss@"))

    assert server.requests[0].headers.get_all("Authorization") == [basic("me:p@ss")]


@pytest.mark.parametrize(
    ("no_proxy", "host", "is_direct"),
    [
        ("", "example.com", False),
        ("other, *", "example.com", True),
        ("Example.com", "api.example.com", True),
        ("example.com", "anexample.com", False),
        (".example.com", "example.com", False),
        ("*.example.com", "api.example.com", True),
        ("example.com:8443", "example.com", True),
        ("example.com:1", "example.com", False),
        ("http://example.com", "example.com", False),
        ("10.0.0.0/8", "10.1.2.3", True),
        ("10.0.0.0/8,[,x:y", "example.com", False),
        ("::1", "::1", True),
        ("[::1]:8443", "::1", True),
    ],
)
def test_no_proxy(monkeypatch, no_proxy, host, is_direct):
    monkeypatch.setenv("ALL_PROXY", "proxy:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)

    assert proxy_for("https", host, 8443) == (None if is_direct else "http://proxy:3128")


def test_plain_http_goes_to_the_proxy(service, monkeypatch):
    with Server(greet) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url.replace("://", "://me:secret@"))

        assert ask(service.url) == "Héllo"

    headers = proxy.requests[0].headers
    assert f"http://{headers['Host']}" == service.url
    assert headers["Proxy-Authorization"] == basic("me:secret")
    assert headers["Authorization"] == "Bearer the-key"


@pytest.fixture
def secure(tmp_path):
    """A provider behind TLS. Its certificate, which nobody vouches for, is in `pem`."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=provider")
    now = datetime.datetime.now(datetime.UTC)
    day = datetime.timedelta(days=1)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(hosts, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    server = Provider()
    server.pem = tmp_path / "provider.pem"
    server.pem.write_bytes(
        certificate.public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(server.pem)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    server.url = server.url.replace("http:", "https:")
    server.script = "Hello"
    with server:
        yield server


def test_trouble_with_tls_is_explained(secure, service, monkeypatch):
    def sentence(url):
        return probe.explain(target_at(url), fault_of(url)).message

    assert "is not trusted" in sentence(secure.url)
    with Server(greet) as plain:
        plain.finish_request = lambda client, _: (
            client.recv(9999),
            client.sendall(b"HTTP/1.1 400 No\r\n\r\n"),
        )
        assert "does not speak HTTPS" in sentence(plain.url.replace("http:", "https:"))

    monkeypatch.setenv("SSL_CERT_FILE", f"{secure.pem}.missing")
    forget_environment()
    assert "SSL_CERT_FILE cannot be read" in str(fault_of(secure.url))

    monkeypatch.setenv("SSL_CERT_FILE", str(secure.pem))
    assert ask(secure.url) == "Hello"


def test_https_is_tunnelled_through_the_proxy(secure, monkeypatch):
    class Tunnel(Handler):
        do_CONNECT = Handler.respond

    def relay(handler):
        if handler.headers["Proxy-Authorization"] != basic("me:secret"):
            return handler.send("", 407)
        handler.begin(200, {})
        with socket.create_connection(secure.server_address) as upstream:
            peers = {upstream: handler.connection, handler.connection: upstream}
            while data := (ready := select.select(peers, [], [])[0][0]).recv(65536):
                peers[ready].sendall(data)

    monkeypatch.setenv("SSL_CERT_FILE", str(secure.pem))
    with Server(relay) as proxy:
        proxy.RequestHandlerClass = Tunnel
        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("://", "://me:mistyped@"))
        refused = str(fault_of(secure.url))
        assert "the proxy answered 407" in refused and "mistyped" not in refused

        monkeypatch.setenv("HTTPS_PROXY", proxy.url.replace("://", "://me:secret@"))
        forget_environment()
        assert ask(secure.url) == "Hello"

    assert "the-key" not in str(proxy.requests[-1].headers)
    assert "Proxy-Authorization" not in secure.requests[0].headers


def test_a_socks_proxy_is_refused_rather_than_passed_by(service, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", service.url.replace("http:", "socks5:"))

    assert "socks5 proxy" in str(fault_of(service.url))
    assert service.requests == []


def test_showing_a_long_reply_takes_work_in_proportion_to_its_length():
    lengths = []
    stream = Filtered(Stream("", "", {}), lambda text: lengths.append(len(text)) or "")
    request = Request("test", [], None, 100, 0, stream, ())
    received = Received()
    progress = attempts._progress(received, request, dialect_of(target_at("http://model")), {})

    for _ in range(10_000):
        received.add(json.loads(HELLO.removeprefix("data:")), "delta")
        progress()

    assert lengths[:100] == list(range(5, 505, 5))
    assert lengths[-1] > 0.99 * len(received.text)
    assert sum(lengths) < 250 * len(received.text)
