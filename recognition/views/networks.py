from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from recognition import access, networks
from recognition.networks import fetching
from recognition.views.http import Request


def notice(request: Request) -> HttpResponse:
    response = render(request, "networks/notice.html", {"was_waiting": True})
    if not networks.missing():
        response["HX-Trigger"] = "networksArrived"
    return response


@require_POST
def retry(request: Request) -> HttpResponse:
    access.require_admin(request.user)
    fetching.forget_failure()
    return notice(request)
