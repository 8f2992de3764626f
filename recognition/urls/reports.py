from django.urls import path

from recognition.views import report_actions, reports, studies

urlpatterns = [
    path("collections/<int:pk>/accuracy/", reports.page, name="report"),
    path("collections/<int:pk>/accuracy/progress/", reports.progress, name="report_progress"),
    path("collections/<int:pk>/accuracy/start/", report_actions.start, name="start_report"),
    path("collections/<int:pk>/accuracy/threshold/", report_actions.set_threshold, name="set_threshold"),
    path("collections/<int:pk>/accuracy/methods/", studies.page, name="studies"),
    path("collections/<int:pk>/accuracy/methods/start/", report_actions.start_study, name="start_study"),
    path("images/<int:pk>/confirm-label/", report_actions.confirm_label, name="confirm_label"),
    path("reports/<int:pk>.json", reports.as_json, name="report_json"),
    path("reports/<int:pk>/<slug:table>.csv", reports.as_csv, name="report_csv"),
    path("reports/<int:pk>/images/", reports.images, name="report_images"),
    path("reports/<int:pk>/classes/", reports.classes, name="report_classes"),
    path("reports/<int:pk>/advice/<slug:kind>/", reports.advice, name="report_advice"),
    path("studies/<int:pk>.json", studies.as_json, name="study_json"),
    path("studies/<int:pk>.csv", studies.as_csv, name="study_csv"),
]
