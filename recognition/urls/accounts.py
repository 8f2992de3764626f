from django.contrib.auth.views import LogoutView
from django.urls import path

from recognition.views import accounts

urlpatterns = [
    path("setup/<str:token>/", accounts.setup, name="setup"),
    path("login/", accounts.SignIn.as_view(), name="login"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("account/password/", accounts.ChangePassword.as_view(), name="password_change"),
]
