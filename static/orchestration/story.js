// A task as its events tell it. Nothing here touches the page.

export const newStory = () => ({ goal: "", inputs: {}, selection: null, plans: [], notices: [], children: [], answer: "" });

function onPlan(story, { version, status, steps }) {
  const earlier = story.plans[version - 2]?.steps;
  const shown = steps.map((step) => [
    step.id,
    { ...step, planned: step, status: step.kept ? "kept" : "pending", attempts: (step.kept && earlier?.get(step.id)?.attempts) || [],
      loop: step.kept ? earlier?.get(step.id)?.loop : undefined },
  ]);
  story.plans[version - 1] = { version, status, steps: new Map(shown) };
}

function onStep(step, { status, tool, attempt, arguments: sent, error, reused, items_total: total }, plan) {
  Object.assign(step, { status, tool });
  if (total !== undefined) step.loop = { total, done: 0, items: {} };
  if (!attempt) return;
  const current = (step.attempts[attempt - 1] ??= { tool });
  Object.assign(current, sent && { sent }, error && { error }, reused && { reused, output: plan.steps.get(reused)?.attempts.at(-1)?.output });
}

/** An event about one item of a loop. An item has a status and attempts, as a step does. */
function onItem(loop, kind, data) {
  const item = (loop.items[data.item] ??= { status: "running", attempts: [] });
  if (kind === "tool_call") {
    item.attempts.push({ tool: data.tool_name, sent: data.tool_params, ...(data.error ? { error: data.error } : { output: data.tool_result }) });
  } else if (kind === "reflection") {
    Object.assign(item.attempts.at(-1) ?? {}, { reflection: data });
  } else {
    item.status = data.status;
    loop.done = data.items_done;
    if (data.error || data.reused) Object.assign((item.attempts[data.attempt - 1] ??= { tool: data.tool }), { error: data.error, reused: data.reused }, data.arguments && { sent: data.arguments });
  }
}

export const outputOf = ({ loop, attempts }) =>
  loop ? Array.from({ length: loop.total }, (_, index) => loop.items[index]?.attempts.at(-1)?.output ?? null) : attempts.at(-1)?.output;

export function tell(story, { kind, data }) {
  const plan = story.plans[data.version - 1];
  const step = plan?.steps.get(data.step);
  if (step?.loop && data.item != null) return onItem(step.loop, kind, data);
  const attempt = step?.attempts.at(-1);
  if (kind === "task") Object.assign(story, { goal: data.text, inputs: data.inputs });
  else if (kind === "selection") story.selection = data;
  else if (kind === "plan") onPlan(story, data);
  else if (kind === "plan_status" && plan) plan.status = data.status;
  else if (kind === "step" && step) onStep(step, data, plan);
  else if (kind === "tool_call" && attempt) Object.assign(attempt, { sent: data.tool_params }, !data.error && { output: data.tool_result });
  else if (kind === "reflection" && plan) (attempt ?? plan).reflection = data;
  else if (kind === "evaluation" && plan) plan.evaluation = data;
  else if (kind === "notice") story.notices.push(data.text);
  else if (kind === "message") story.answer = data.text;
  else if (data.status === "child_started") story.children.push({ ...data });
  else if (data.status === "child_progress") Object.assign(story.children.find(({ run }) => run === data.run) ?? {}, data);
}

/** How a plan differs from the one before: `{change, step}`, where a changed step is removed and then added. */
export function difference(before, after) {
  const call = ({ planned }) => JSON.stringify([planned.tool, planned.args, planned.infer, planned.for_each, planned.if]);
  const stays = (step, other) => other && call(step) === call(other);
  const [old, now] = [before, after].map((plan) => [...plan.steps.values()]);
  const rows = (change, steps) => steps.map((step) => ({ change, step }));
  const open = now.filter(({ kept }) => !kept);
  return [
    ...rows("kept", now.filter(({ kept }) => kept)),
    ...rows("unchanged", open.filter((step) => stays(step, before.steps.get(step.id)))),
    ...rows("removed", old.filter((step) => !after.steps.get(step.id)?.kept && !stays(step, after.steps.get(step.id)))),
    ...rows("added", open.filter((step) => !stays(step, before.steps.get(step.id)))),
  ];
}
