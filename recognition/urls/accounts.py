from django.contrib.auth.views import LogoutView
from django.urls import path

from recognition.views import accounts, links, tokens

urlpatterns = [
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("account/password/", accounts.ChangePassword.as_view(), name="password_change"),
    path("account/roles/", accounts.memberships, name="memberships"),
    path("account/tokens/", tokens.page, name="tokens"),
    path("account/tokens/<int:pk>/revoke/", tokens.revoke, name="revoke_token"),
    path("join/<slug:key>/", links.invitation, name="invitation"),
    path("reset/<slug:key>/", links.reset_password, name="reset_password"),
    path("phones/", accounts.phones, name="phones"),
]
