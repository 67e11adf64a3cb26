"""The span of a run, of a conversation's turn and of a call, under the GenAI conventions. None holds any text."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.utils import timezone

from core.llm.targets import Target, choose
from core.runs.context import Step
from core.runs.kinds import KINDS
from core.runs.models import Call, Event, Run, Status
from core.traces.exporting import Attributes, Span, SpanId
from core.traces.models import Origin

# The conventions' names, where they differ from those of our presets. Any other server speaks OpenAI's API.
PROVIDERS = {"azure": "azure.ai.openai", "gemini": "gcp.gemini", "other": "openai"}


def is_conversation(run: Run) -> bool:
    """It may never end, so each of its turns is a trace."""
    return run.kind in KINDS and KINDS[run.kind].conversational


def is_endless(run: Run) -> bool:
    """It never ends and has no turns, so each of its calls is a trace."""
    return run.kind in KINDS and KINDS[run.kind].endless


def _origin_of(run: Run) -> SpanId | None:
    origin = run.parent_id and Origin.objects.filter(run=run).first()
    return SpanId(origin.trace, origin.span) if origin else None


def _reopening(run: Run) -> Event | None:
    """A team that is given more to do after it has ended gets a new span."""
    notes = run.events.filter(
        kind="status", source="system", data={"status": "running", "reason": "reopened"}
    )
    return notes.order_by("offset").last()


def current_span(run: Run) -> SpanId | None:
    """The span that covers what a run is doing now."""
    if is_endless(run):
        return None
    if is_conversation(run):
        return _turn_id(run, run.step_count)
    reopening = _reopening(run)
    return SpanId.named(f"run/{run.id}/{reopening and reopening.offset}", _origin_of(run))


def _turn_id(run: Run, step_number: int) -> SpanId:
    return SpanId.named(f"turn/{run.id}/{step_number}", _origin_of(run))


def _about(run: Run) -> Attributes:
    """Not its title, which holds a customer's name or words."""
    return {
        "gen_ai.conversation.id": run.ancestors[-1] if run.ancestors else str(run.id),
        "repertory.run.id": str(run.id),
        "repertory.run.kind": run.kind,
    }


def of_run(run: Run) -> Span:
    """The span of a run that has ended."""
    span_id = current_span(run)
    assert span_id
    reopening = _reopening(run)
    name = run.subject or run.kind
    attributes = _about(run) | {
        "gen_ai.operation.name": "invoke_workflow",
        "gen_ai.workflow.name": name,
        "repertory.run.status": run.status,
        "repertory.run.total_tokens": run.total_tokens,
        "repertory.cost": run.cost,
    }
    return Span(
        f"invoke_workflow {name}",
        span_id,
        _origin_of(run),
        start=reopening.created_at if reopening else run.created_at,
        end=timezone.now(),
        attributes=attributes,
        error_type="failed" if run.status == Status.FAILED else "",
    )


def of_turn(step: Step, step_number: int) -> Span:
    """From when its message was stored, so the wait for a worker is part of it."""
    run = step.run
    now = timezone.now()
    beginnings = [each.created_at for each in step.inputs] or [each.created_at for each in step.calls]
    attributes = _about(run) | {
        "gen_ai.operation.name": "invoke_agent",
        "gen_ai.agent.name": run.subject,
        "gen_ai.agent.version": run.definition_id and run.definition_id[:12],
    }
    return Span(
        f"invoke_agent {run.subject}",
        _turn_id(run, step_number),
        _origin_of(run),
        start=min(beginnings, default=now),
        end=now,
        attributes=attributes,
        error_type="failed" if error_in(step) else "",
    )


def error_in(step: Step) -> str:
    errors = (each.data.get("error", "") for each in step.events if each.data.get("status") == "error")
    return next(errors, "")


def of_call(call: Call) -> Span:
    """The span of a finished attempt. A call that a redone step finds in the journal gets none."""
    run = None
    if call.run_id:
        run = Run.objects.defer("state", "result").filter(id=call.run_id).first()
    parent = current_span(run) if run else None
    if call.kind == "model":
        attributes = _about_model_call(call)
        name = f"{attributes['gen_ai.operation.name']} {attributes['gen_ai.request.model']}"
    else:
        attributes = {
            "gen_ai.operation.name": "execute_tool",
            "gen_ai.tool.name": call.name,
            "gen_ai.tool.call.id": str(call.pk),
        }
        name = f"execute_tool {call.name}"
    if run:
        attributes |= _about(run)
    now = timezone.now()
    return Span(
        name,
        SpanId.named(f"call/{call.pk}/{call.created_at}", parent),
        parent,
        start=now - timedelta(seconds=call.seconds),
        end=now,
        attributes=attributes,
        is_client=call.kind == "model",
        error_type=call.fault if call.status == Call.Outcome.FAILED else "",
    )


def _about_model_call(call: Call) -> Attributes:
    request = call.request or {}
    finish = (call.response or {}).get("finish")
    # The model may have been deleted since.
    target = choose(name=call.name) or Target(call.name, "", call.name)
    return {
        "gen_ai.operation.name": "embeddings" if call.purpose == "embedding" else "chat",
        "gen_ai.provider.name": PROVIDERS.get(target.preset, target.preset),
        "gen_ai.request.model": request.get("model") or target.model,
        "gen_ai.request.max_tokens": request.get("max_tokens") or request.get("max_completion_tokens"),
        "gen_ai.request.temperature": request.get("temperature"),
        "gen_ai.response.finish_reasons": [finish] if finish else None,
        "gen_ai.usage.input_tokens": call.prompt_tokens,
        "gen_ai.usage.output_tokens": call.completion_tokens,
        "server.address": urlsplit(target.base_url).hostname,
        "repertory.purpose": call.purpose,
        "repertory.cost": call.cost,
    }
