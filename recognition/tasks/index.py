from recognition.curation import aftermath, changes, trash
from recognition.jobs.kinds import JobKind, Queue


def tidy() -> None:
    changes.forget_old()
    trash.forget_old()


KIND = JobKind(title="Indexing", queue=Queue.IMPORTS, run=aftermath.run, tidy=tidy)
