from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import RedirectView

from recognition.api import v1
from searchsite import https, metrics, server_errors, warmup

urlpatterns = [
    # The site's own sign-in page is the one that limits wrong passwords.
    path("admin/login/", login_not_required(RedirectView.as_view(pattern_name="login", query_string=True))),
    path("admin/", admin.site.urls),
    path("api/v1/", v1.urls),
    path("healthz", warmup.liveness, name="alive"),
    path("readyz", warmup.readiness, name="ready"),
    path("metrics", metrics.view, name="metrics"),
    path("trust/", https.trust, name="trust"),
    path("trust/treesight.crt", https.authority_file, name="site_authority"),
    path("", include("recognition.urls")),
]
handler500 = server_errors.server_error
