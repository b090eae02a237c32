"""Admin pages that show only a researcher's own studies, and know which one is being edited."""

from operator import attrgetter
from typing import Any, cast

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Max, Model, QuerySet
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect
from django.urls import URLPattern, path, reverse
from django.utils.decorators import method_decorator
from django.utils.html import format_html
from django.views.decorators.http import require_POST

from frontend.admin.forms import PartForm
from studies.access import studies_visible_to
from studies.models import Study


def part_url(model: type[Model], view: str, study: Study) -> str:
    return reverse(f"admin:studies_{model._meta.model_name}_{view}", query={"study": study.pk})


def bound(form: Any, request: HttpRequest, study: Study | None) -> Any:
    """The form class, told whose request it serves."""
    return type(form.__name__, (form,), {"user": request.user, "study": study})


class StudyFilter(admin.SimpleListFilter):
    title = parameter_name = "study"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[Any, str]]:
        self.path = model_admin.study_path
        return list(studies_visible_to(request.user).values_list("pk", "slug"))

    def queryset(self, request: HttpRequest, queryset: QuerySet[Any]) -> QuerySet[Any]:
        return queryset.filter(**{self.path: self.value()}) if self.value() else queryset


class ScopedAdmin(admin.ModelAdmin):
    # The lookup that leads from a row to its study.
    study_path = "study"
    heading = ""
    # What these rows are, in a sentence above their list.
    introduction = ""
    list_filter: Any = [StudyFilter]
    actions: Any = None
    show_facets = admin.ShowFacets.NEVER
    show_full_result_count = False
    sortable_by: Any = ()

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        visible = {f"{self.study_path}__in": studies_visible_to(request.user)}
        return super().get_queryset(request).filter(**visible).select_related(self.study_path)

    def get_object(self, request: HttpRequest, object_id: str, from_field: Any = None) -> Any:
        if found := super().get_object(request, object_id, from_field):
            return found
        raise Http404

    def study_of(self, request: HttpRequest, row: Any = None) -> Study | None:
        if row is not None:
            return attrgetter(self.study_path.replace("__", "."))(row)
        kept = QueryDict(request.GET.get("_changelist_filters", ""))
        if not (chosen := request.GET.get("study") or kept.get("study")):
            return None
        if not chosen.isdecimal():
            raise Http404
        return get_object_or_404(studies_visible_to(request.user), pk=chosen)

    def get_list_display(self, request: HttpRequest) -> Any:
        return [*self.list_display, *([] if "study" in request.GET else ["in_study"])]

    @admin.display(description="Study")
    def in_study(self, row: Any) -> str:
        return attrgetter(f"{self.study_path}__slug".replace("__", "."))(row)

    def tools(self, study: Study, row: Any) -> dict[str, str]:
        """Links by their labels, above a study's list or above the form of `row`."""
        return {}

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        study = self.study_of(request)
        context = {
            "study": study,
            "title": self.heading or str(self.opts.verbose_name_plural).capitalize(),
            "introduction": self.introduction,
            "tools": self.tools(study, None) if study else {},
        }
        return super().changelist_view(request, context | (extra_context or {}))

    def render_change_form(
        self, request: HttpRequest, context: Any, *args: Any, **page: Any
    ) -> Any:
        row = page.get("obj")
        study = context["study"] = self.study_of(request, row)
        context["tools"] = self.tools(study, row) if study and row else {}
        return super().render_change_form(request, context, *args, **page)


class PartAdmin(ScopedAdmin):
    """For a part of the design. It is added to, and stays in, the study that the link names."""

    form: type[PartForm]
    # The field that holds the list which this part has a place in.
    parent = "study"

    def get_ordering(self, request: HttpRequest) -> list[str]:
        within = [] if self.parent == "study" else [f"{self.parent}__position", f"{self.parent}_id"]
        return [f"-{self.study_path}__pk", *within, "position", "pk"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        in_a_study = any(key in request.GET for key in ("study", "_changelist_filters"))
        return in_a_study and super().has_add_permission(request)

    def add_view(self, request: HttpRequest, form_url: str = "", extra_context: Any = None) -> Any:
        if self.study_of(request) is None:
            messages.warning(request, f"Choose the study that gets the {self.opts.verbose_name}.")
            return redirect("admin:studies_study_changelist")
        return super().add_view(request, form_url, extra_context)

    def get_form(
        self, request: HttpRequest, obj: Any = None, change: bool = False, **kw: Any
    ) -> Any:
        form = super().get_form(request, obj, change, **kw)
        return bound(form, request, self.study_of(request, obj))

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {self.parent: request.GET.get(self.parent)}

    def get_preserved_filters(self, request: HttpRequest) -> str:
        # Keeps the study in the form's address, and in that of "Save and add another".
        if "study" in request.GET and request.path.endswith("/add/"):
            return f"_changelist_filters=study%3D{cast(Study, self.study_of(request)).pk}"
        return super().get_preserved_filters(request)

    def siblings(self, row: Any) -> QuerySet[Any]:
        return self.model.objects.filter(**{self.parent: getattr(row, self.parent)})

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        if not change:
            if self.parent == "study":
                obj.study = form.study
            obj.position = (self.siblings(obj).aggregate(last=Max("position"))["last"] or 0) + 1
        super().save_model(request, obj, form, change)

    def back_to(self, request: HttpRequest, row: Any) -> str:
        return part_url(self.model, "changelist", cast(Study, self.study_of(request, row)))

    def response_post_save_add(self, request: HttpRequest, obj: Any) -> Any:
        return redirect(self.back_to(request, obj))

    response_post_save_change = response_post_save_add

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.move_view)
        name = f"studies_{self.opts.model_name}_move"
        return [path("<int:pk>/move/", view, name=name), *super().get_urls()]

    @admin.display(description="Order")
    def order(self, row: Any) -> str:
        return format_html(
            '<button class="move" name="by" value="-1" formaction="{0}" aria-label="Move {1} up">'
            '↑</button><button class="move" name="by" value="1" formaction="{0}" '
            'aria-label="Move {1} down">↓</button>',
            reverse(f"admin:studies_{self.opts.model_name}_move", args=[row.pk]),
            row,
        )

    @method_decorator(require_POST)
    def move_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        row = self.get_object(request, str(pk))
        if not self.has_change_permission(request, row):
            raise PermissionDenied
        self.move(request, row, by=-1 if request.POST.get("by") == "-1" else 1)
        return redirect(
            part_url(self.model, "changelist", cast(Study, self.study_of(request, row)))
        )

    @transaction.atomic
    def move(self, request: HttpRequest, row: Any, *, by: int) -> None:
        rows = list(self.siblings(row))
        place = rows.index(row)
        rows.insert(max(place + by, 0), rows.pop(place))
        for position, sibling in enumerate(rows):
            sibling.position = position
        self.model.objects.bulk_update(rows, ["position"])


class PartInline(admin.TabularInline):
    extra = 0
    show_change_link = True

    def get_formset(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)
        formset.form = bound(formset.form, request, obj.study if obj else None)
        return formset
