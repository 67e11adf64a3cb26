"""The model's own process: `program.py FILE CONTEXT SOCKET`. It prints the context length once it is ready."""

import os
import socket
import sys
import threading


def _end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


def main(path: str, context: int, descriptor: int) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    import uvicorn
    from llama_cpp.server.app import create_app
    from llama_cpp.server.settings import ModelSettings, ServerSettings

    cores = os.cpu_count() or 1
    model = ModelSettings(
        model=path,
        model_alias="local",
        n_ctx=context,
        n_gpu_layers=-1,
        n_threads=max(cores // 2, min(cores, 4)),
        logits_all=False,
        use_mlock=False,
        verbose=False,
    )
    server = ServerSettings(api_key=os.environ["API_KEY"], interrupt_requests=False, disable_ping_events=True)
    application = create_app(server_settings=server, model_settings=[model])
    print(context, flush=True)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe from here on
    uvicorn.Server(uvicorn.Config(application, log_level="error")).run([socket.socket(fileno=descriptor)])


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
