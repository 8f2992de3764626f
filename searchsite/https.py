"""A site that serves HTTPS itself takes plain HTTP on the same port, for this machine and for newcomers."""

from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect
from django.http.request import split_domain_port
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.cache import never_cache

from recognition.system import certificates
from searchsite.middleware import Handler

LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
IN_THE_CLEAR = ("trust", "site_authority", "alive", "ready")


def middleware(get_response: Handler) -> Handler:
    def insist(request: HttpRequest) -> HttpResponse:
        if not settings.CERTIFICATE or request.is_secure() or request.path in map(reverse, IN_THE_CLEAR):
            return get_response(request)
        if _is_from_this_machine(request):
            response = get_response(request)
            # Safari keeps no secure cookie from http://localhost.
            for cookie in response.cookies.values():
                cookie["secure"] = ""
            return response
        path = request.get_full_path()
        if settings.CERTIFICATE == "own" and "text/html" in request.headers.get("Accept", ""):
            return HttpResponseRedirect(reverse("trust", query={"next": path}))
        return HttpResponseRedirect(f"https://{request.get_host()}{path}", preserve_request=True)

    return insist


@login_not_required
@never_cache
def trust(request: HttpRequest) -> HttpResponse:
    authority, path = _authority(), request.GET.get("next", "")
    agent = request.headers.get("User-Agent", "")
    context = {
        "title": authority.subject.rfc4514_string().removeprefix("CN="),
        "onward": f"https://{request.get_host()}{path if path.startswith('/') else '/'}",
        "device": next((name for name in ("iPhone", "iPad", "Android") if name in agent), ""),
    }
    # Without the request, so that no cookie is sent in the clear.
    return HttpResponse(render_to_string("teams/trust.html", context))


@login_not_required
@never_cache
def authority_file(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_authority().public_bytes(Encoding.DER), content_type="application/x-x509-ca-cert")


def _authority() -> x509.Certificate:
    if settings.CERTIFICATE != "own":
        raise Http404
    return certificates.authority(settings.CERTIFICATES_DIR)


def _is_from_this_machine(request: HttpRequest) -> bool:
    """A tunnel's requests come from loopback too, but ask for another host."""
    host, _ = split_domain_port(request.get_host())
    return host in LOOPBACK_HOSTS and ip_address(request.META["REMOTE_ADDR"]).is_loopback
