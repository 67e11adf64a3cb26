"""The run's one writer. It decides what happens next, and leaves all slow work to parts.

Inputs are taken one at a time, so the events do not depend on how they were batched. Each module uses only those
before it here: records, outcomes, writer, jobs, calls, loops, steps, ending.
"""
