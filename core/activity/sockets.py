from core.access.principals import readable_run
from core.api.params import whole_number
from core.api.sockets import Socket
from core.background import in_thread
from core.runs import feed


class RunSocket(Socket):
    """`/ws/runs/{id}?min_offset=`: the run's events; with `live=1`, its status and streamed text too."""

    async def admit(self) -> None:
        self.offset = whole_number(self.query, "min_offset", 0)
        self.run = await in_thread(readable_run)(self.principal, self.scope["url_route"]["kwargs"]["id"])

    async def pump(self) -> None:
        everything = self.query.get("live") == "1"
        async for frame in feed.follow(self.run.id, self.offset):
            if frame["type"] == "event" or (everything and frame["type"] != "idle"):
                await self.send_frame(frame)
