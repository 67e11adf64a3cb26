"""The slow work of a task, each piece on a worker of its own. One whose model fails returns an `error`."""

from orchestration.parts import calling, planning, reflecting, selecting

PARTS = {
    "select": selecting.select,
    "plan": planning.plan,
    "approve": planning.approve,
    "infer": calling.infer,
    "call": calling.call,
    "reflect_on_step": reflecting.reflect_on_step,
    "evaluate": reflecting.evaluate,
    "reflect_on_task": reflecting.reflect_on_task,
    "answer": reflecting.answer,
}
