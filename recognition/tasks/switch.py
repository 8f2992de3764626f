from recognition.jobs.kinds import JobKind, Queue
from recognition.training import switching

# With the imports, so that a rollback does not wait for a long training.
KIND = JobKind(title="Switching version", queue=Queue.IMPORTS, run=switching.run)
