from django.urls import path

from recognition.views import jobs, networks, versions

urlpatterns = [
    path("collections/<int:pk>/training/", versions.overview, name="versions"),
    path("collections/<int:pk>/training/start/", versions.retrain, name="retrain"),
    path("collections/<int:pk>/training/settings/", versions.choose_settings, name="training_settings"),
    path("collections/<int:pk>/training/compare/", versions.compare, name="compare_versions"),
    path("collections/<int:pk>/training/pin/", versions.pin, name="pin_version"),
    path("collections/<int:pk>/training/prune/", versions.prune, name="prune_versions"),
    path("versions/<int:pk>/", versions.detail, name="version"),
    path("versions/<int:pk>/activate/", versions.activate, name="activate_version"),
    path("versions/<int:pk>/delete/", versions.delete, name="delete_version"),
    path("networks/", networks.notice, name="networks"),
    path("networks/retry/", networks.retry, name="retry_networks"),
    path("collections/<int:pk>/jobs/", jobs.of_collection, name="collection_jobs"),
    path("jobs/", jobs.of_site, name="jobs"),
    path("jobs/<int:pk>/", jobs.detail, name="job"),
    path("jobs/<int:pk>/cancel/", jobs.cancel, name="cancel_job"),
    path("jobs/<int:pk>/retry/", jobs.retry, name="retry_job"),
]
