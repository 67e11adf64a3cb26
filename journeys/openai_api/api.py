"""The agents as models, and what the two ways of talking to one share."""

from typing import Literal

from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from core.api.views import ApiView
from core.errors import Refusal
from journeys import runs
from journeys.models import Agent
from journeys.openai_api import open_webui
from journeys.openai_api.history import ChatMessage
from journeys.openai_api.models import Completion
from journeys.openai_api.replies import AgentReply, Reply
from journeys.openai_api.sessions import Caller, SessionFinder

MAX_NAME = 200


class AgentAsModel(BaseModel):
    id: str
    object: Literal["model"] = "model"
    created: int = 0
    owned_by: str = "repertory"
    name: str
    description: str

    @classmethod
    def of(cls, agent: Agent) -> "AgentAsModel":
        return cls(id=agent.slug, name=str(agent), description=agent.description)


class AgentsAsModels(BaseModel):
    object: Literal["list"] = "list"
    data: list[AgentAsModel]


class Models(ApiView):
    read_scope = "chat"

    @extend_schema(operation_id="openai_models_list", tags=["openai"], responses=AgentsAsModels)
    def get(self, request: Request) -> Response:
        """The chat agents, as models."""
        models = [AgentAsModel.of(agent) for agent in Agent.objects.order_by("slug")]
        return Response(AgentsAsModels(data=models).model_dump())


class Model(ApiView):
    read_scope = "chat"

    @extend_schema(operation_id="openai_models_retrieve", tags=["openai"], responses=AgentAsModel)
    def get(self, request: Request, slug: str) -> Response:
        """One chat agent, as a model."""
        return Response(AgentAsModel.of(runs.find_agent(slug)).model_dump())


class AgentRequest(BaseModel):
    """Other keys, such as `temperature` and `tools`, are the agent's own business, and are ignored."""

    model: str = Field(max_length=200)
    stream: bool | None = None
    user: str | None = Field(None, max_length=MAX_NAME)
    safety_identifier: str | None = Field(None, max_length=MAX_NAME)


class AgentView(ApiView):
    read_scope = "chat"
    write_scope = "chat"
    idempotent_posts = False  # a repeated request finds its completion, and no reply is stored
    uses_ids = False

    def customer(self, asked: AgentRequest) -> str:
        names = [asked.user, asked.safety_identifier, self.request.headers.get(open_webui.USER_HEADER)]
        name = next((name for name in names if name and name.strip()), "")
        if len(name) > MAX_NAME:
            raise Refusal(f"The header {open_webui.USER_HEADER} may have at most {MAX_NAME} characters.")
        return name

    def reply(
        self, asked: AgentRequest, messages: list[ChatMessage], previous: Completion | None = None
    ) -> Reply:
        agent = runs.find_agent(asked.model)
        if (answer := _background_answer(messages)) is not None:
            return Reply(answer)
        headers = self.request.headers
        caller = Caller(
            owner=self.principal.name,
            customer=previous.run.session.customer if previous else self.customer(asked),
            idempotency_key=headers.get("Idempotency-Key", ""),
            retrying=headers.get("X-Stainless-Retry-Count", "0") != "0",  # the official clients send it
            uses_ids=self.uses_ids,
        )
        return AgentReply(SessionFinder(agent, caller, messages, previous).completion())


def _background_answer(messages: list[ChatMessage]) -> str | None:
    spoken = [message for message in messages if message.role in ("user", "assistant")]
    if len(spoken) != 1:
        return None
    system = "".join(message.text for message in messages if message.role == "system")
    return open_webui.background_answer(system, spoken[0].text)
