"""What stands between a fleet and its stores in production: PgBouncer, and TLS in front of Redis."""

import subprocess

from tests.support.programs import find, free_port, is_listening
from tests.support.waiting import eventually


class Program:
    def run(self, *command, **options):
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL, **options)
        eventually(lambda: is_listening(self.port))

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()


class PgBouncer(Program):
    """In transaction mode. It hands out server connections in turn, so nothing works by luck."""

    def __init__(self, postgres):
        program = find("pgbouncer", "pgbouncer", "/usr/sbin")
        self.port = free_port()
        settings = postgres.folder / f"pgbouncer-{self.port}.ini"
        settings.write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port} user=postgres\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = any\npool_mode = transaction\nserver_round_robin = 1\nmin_pool_size = 3\n"
        )
        self.run(program, "--quiet", settings, user=postgres.user)

    def url(self, name):
        return f"postgres://postgres@127.0.0.1:{self.port}/{name}"


class TlsRedis(Program):
    """It speaks TLS only, with a self-signed certificate for 127.0.0.1."""

    def __init__(self, folder):
        program = find("redis-server", "redis-server")
        self.port = free_port()
        self.certificate = folder / "redis.crt"
        key = folder / "redis.key"
        subprocess.run(
            [find("openssl", "openssl"), "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
             "-nodes", "-subj", "/CN=redis", "-addext", "subjectAltName=IP:127.0.0.1",
             "-keyout", key, "-out", self.certificate],
            check=True, capture_output=True,
        )  # fmt: skip
        self.run(
            program, "--port", "0", "--tls-port", str(self.port), "--bind", "127.0.0.1", "--save", "",
            "--tls-cert-file", self.certificate, "--tls-key-file", key, "--tls-auth-clients", "no", cwd=folder,
        )  # fmt: skip
        self.untrusted_url = f"rediss://127.0.0.1:{self.port}/0"
        self.url = f"{self.untrusted_url}?ssl_ca_certs={self.certificate}"
