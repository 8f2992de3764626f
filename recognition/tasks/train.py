from recognition.jobs.kinds import JobKind, Queue
from recognition.training import cleanup, steps

KIND = JobKind(title="Training", queue=Queue.TRAINING, plan=steps.plan, run=steps.run, tidy=cleanup.tidy)
