"""Pages that belong to no one kind of user."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.models import User
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from rest_framework.authtoken.models import Token

from frontend.accounts import signed_in


def home(request: HttpRequest) -> HttpResponse:
    return render(request, "home.html")


@never_cache
def health(request: HttpRequest) -> HttpResponse:
    try:
        User.objects.exists()
    except DatabaseError:
        return HttpResponse("The database does not answer.", "text/plain", status=503)
    return HttpResponse("ok", "text/plain")


@never_cache
@login_required
def account(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    action = request.POST.get("action")
    form = PasswordChangeForm(user, request.POST if action == "password" else None)
    token = None
    if action == "token":
        Token.objects.filter(user=user).delete()
        token = Token.objects.create(user=user)
    elif form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "registration/account.html", {"form": form, "token": token})
