from recognition.jobs.kinds import JobKind, Queue
from recognition.searching import batches

KIND = JobKind(title="Batch search", queue=Queue.IMPORTS, run=batches.run, tidy=batches.tidy)
