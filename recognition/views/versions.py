from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from recognition import access, networks
from recognition.forms.training import TrainingForm
from recognition.jobs import kinds
from recognition.jobs.workers import missing_queues
from recognition.models import Collection, ModelVersion, Role
from recognition.networks import fetching
from recognition.overview import if_stopped
from recognition.reports import headlines
from recognition.text import counted
from recognition.training import automatic, comparing, drift, pruning, runs, settings, switching, upgrades
from recognition.views.errors import as_message
from recognition.views.http import Request

EXAMPLES_SHOWN = 12


def overview(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    versions, active = list(collection.versions.all()), collection.active_version
    accuracy = headlines.of_versions(versions)
    jobs = collection.jobs.filter(kind__in=(kinds.TRAIN.name, kinds.SWITCH.name)).defer("log", "result")
    training, last = list(jobs.active().order_by("pk")), jobs.first()
    gains = set() if training or fetching.is_under_way() else upgrades.gains(collection)
    context = {
        "rows": [(version, accuracy.get(version.pk)) for version in versions],
        "active": active,
        "held": versions[0] if versions and versions[0].held_back else None,
        "has_older": active and versions[-1] != active,
        "jobs": training,
        "stopped": if_stopped(last, collection),
        "being_measured": _being_measured(collection),
        "retrain_is_due": automatic.is_waiting(collection),
        "lacks_networks": bool(networks.missing()),
        "gains": upgrades.described(gains),
        "upgrade_is_due": upgrades.is_due(collection, gains),
        "missing_queues": missing_queues(),
        # It reads every label, which is too much for each poll.
        "drift": None if training else drift.measure(collection),
        "far_share": drift.FAR_SHARE,
        "newest_kept": pruning.NEWEST_KEPT,
        "choices": settings.described(collection.training_settings),
    }
    return _page(request, collection, "versions/overview.html", context)


def detail(request: Request, pk: int) -> HttpResponse:
    version = _get_version(request, pk)
    context = {
        "version": version,
        "accuracy": headlines.of_versions([version]).get(version.pk),
        "settings": settings.described(version.settings),
        "job": version.collection.jobs.filter(kind=kinds.TRAIN.name, result__folder=version.folder).first(),
    }
    return _page(request, version.collection, "versions/detail.html", context)


def compare(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    versions = {str(version.number): version for version in collection.versions.all()}
    if len(versions) < 2:
        messages.info(request, "There is only one version so far. Retrain to get another to compare it with.")
        return redirect("versions", pk)
    first = versions.get(request.GET.get("a", ""), next(iter(versions.values())))
    others = {number: version for number, version in versions.items() if version != first}
    second = others.get(request.GET.get("b", ""), next(iter(others.values())))
    contrast = comparing.compare(first, second)
    pair, images = [contrast.old, contrast.new], collection.images.live().select_related("image_class")
    accuracy = headlines.of_versions(pair)
    context = {
        "contrast": contrast,
        "versions": versions.values(),
        "sides": [(version, accuracy.get(version.pk)) for version in pair],
        "being_measured": _being_measured(collection) & {version.pk for version in pair},
        "missing_queues": missing_queues(),
    }
    if contrast.accuracy:
        context["fixed"] = images.filter(pk__in=contrast.accuracy.fixed[:EXAMPLES_SHOWN])
        context["broken"] = images.filter(pk__in=contrast.accuracy.broken[:EXAMPLES_SHOWN])
    return _page(request, collection, "versions/compare.html", context)


@require_POST
def retrain(request: Request, pk: int) -> HttpResponse:
    runs.start(access.get_collection(request.user, pk, Role.EDITOR), request.user)
    return redirect("versions", pk)


def choose_settings(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    choices = {} if "defaults" in request.GET else collection.training_settings
    form = TrainingForm(request.POST if request.method == "POST" else None, choices)
    if not form.is_valid():
        return _page(request, collection, "versions/settings.html", {"form": form})
    runs.start(collection, request.user, choices=form.chosen)
    return redirect("versions", pk)


@require_POST
def activate(request: Request, pk: int) -> HttpResponse:
    version = _get_version(request, pk)
    with as_message(request):
        if switching.activate(version, request.user) is None:
            messages.success(request, f"{version} is now in use.")
    return redirect("versions", version.collection_id)


@require_POST
def pin(request: Request, pk: int) -> HttpResponse:
    collection = access.get_collection(request.user, pk, Role.EDITOR)
    switching.set_pinned(collection, request.POST.get("pinned") == "yes")
    return redirect("versions", pk)


@require_POST
def delete(request: Request, pk: int) -> HttpResponse:
    version = _get_version(request, pk)
    with as_message(request):
        pruning.delete(version)
        messages.success(request, f"Deleted version {version.number}.")
    return redirect("versions", version.collection_id)


@require_POST
def prune(request: Request, pk: int) -> HttpResponse:
    count = pruning.delete_older(access.get_collection(request.user, pk, Role.EDITOR))
    messages.success(request, f"Deleted {counted(count, 'older version')}.")
    return redirect("versions", pk)


def _get_version(request: Request, pk: int) -> ModelVersion:
    version = get_object_or_404(ModelVersion.objects.select_related("collection__active_version"), pk=pk)
    access.require(request.user, version.collection, Role.EDITOR)
    return version


def _being_measured(collection: Collection) -> set[int]:
    jobs = collection.jobs.active().filter(kind=kinds.REPORT.name)
    return set(jobs.values_list("arguments__version", flat=True))


def _page(request: Request, collection: Collection, template: str, context: dict) -> HttpResponse:
    return render(request, template, {"collection": collection, "tab": "versions", **context})


def networks_notice(request: Request) -> HttpResponse:
    response = render(request, "networks/notice.html", {"was_waiting": True})
    if not networks.missing():
        response["HX-Trigger"] = "networksArrived"
    return response


@require_POST
def retry_download(request: Request) -> HttpResponse:
    access.require_admin(request.user)
    fetching.forget_failure()
    return networks_notice(request)
