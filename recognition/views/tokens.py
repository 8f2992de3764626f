from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from recognition.forms.teams import TokenForm
from recognition.teams import tokens
from recognition.views.http import Request
from recognition.web import shared_url


@never_cache
def page(request: Request) -> HttpResponse:
    form = TokenForm(request.POST or None)
    key = tokens.create(request.user, **form.cleaned_data) if form.is_valid() else ""
    context = {
        "form": TokenForm() if key else form,
        "key": key,
        "tokens": request.user.api_tokens.unexpired(),
        "site_url": shared_url(request, "home"),
    }
    return render(request, "teams/tokens.html", context)


@require_POST
def revoke(request: Request, pk: int) -> HttpResponse:
    token = get_object_or_404(request.user.api_tokens, pk=pk)
    token.delete()
    messages.success(request, f"“{token}” no longer works.")
    return redirect("tokens")
