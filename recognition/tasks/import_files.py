from recognition.importing import job, uploads
from recognition.jobs.kinds import JobKind, Queue

KIND = JobKind(title="Import", queue=Queue.IMPORTS, run=job.run, tidy=uploads.tidy)
