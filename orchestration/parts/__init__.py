"""The slow work of a task, each piece on a worker of its own. One whose model fails returns an `error`."""

from orchestration.parts import call, plan, reflection, selection

PARTS = {
    "select": selection.select,
    "plan": plan.plan,
    "approve": plan.approve,
    "infer": call.infer,
    "call": call.call,
    "reflect_on_step": reflection.reflect_on_step,
    "evaluate": reflection.evaluate,
    "reflect_on_task": reflection.reflect_on_task,
    "answer": reflection.answer,
}
