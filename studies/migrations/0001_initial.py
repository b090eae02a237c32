import uuid

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models

import studies.models.participants


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("audit", "0001_initial"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Participant",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("real", "Real"),
                            ("preview", "Preview"),
                            ("simulated", "Simulated"),
                        ],
                        default="real",
                        max_length=10,
                    ),
                ),
                (
                    "pseudonym",
                    models.CharField(
                        default=studies.models.participants.new_pseudonym,
                        editable=False,
                        max_length=16,
                    ),
                ),
                (
                    "key",
                    models.CharField(
                        default=studies.models.participants.new_key,
                        editable=False,
                        max_length=64,
                        unique=True,
                    ),
                ),
                ("via_prolific", models.BooleanField(default=False)),
                ("condition", models.TextField(blank=True)),
                ("role_by_link", models.BooleanField(default=False)),
                ("draw", models.PositiveIntegerField(default=0)),
                ("seed", models.PositiveIntegerField()),
                ("trials", models.JSONField(default=dict)),
                (
                    "status",
                    models.CharField(
                        choices=[
                            ("active", "Active"),
                            ("completed", "Completed"),
                            ("no_consent", "No Consent"),
                            ("failed_comprehension", "Failed Comprehension"),
                            ("failed_attention", "Failed Attention"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        default="active",
                        max_length=25,
                    ),
                ),
                (
                    "exit",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("active", "Active"),
                            ("completed", "Completed"),
                            ("no_consent", "No Consent"),
                            ("failed_comprehension", "Failed Comprehension"),
                            ("failed_attention", "Failed Attention"),
                            ("withdrawn", "Withdrawn"),
                        ],
                        max_length=25,
                    ),
                ),
                ("page", models.PositiveIntegerField(default=0)),
                ("attempt", models.PositiveSmallIntegerField(default=1)),
                ("step", models.CharField(blank=True, max_length=50)),
                ("memory", models.JSONField(default=dict)),
                ("points", models.IntegerField(default=0)),
                ("attention_failures", models.PositiveSmallIntegerField(default=0)),
                ("started_at", models.DateTimeField()),
                ("last_seen_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
                ("held_until", models.DateTimeField()),
                ("released", models.CharField(blank=True, max_length=50)),
                ("excluded", models.CharField(blank=True, max_length=200)),
            ],
        ),
        migrations.CreateModel(
            name="Consent",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("text", models.TextField()),
                ("given_at", models.DateTimeField()),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="consent",
                        to="studies.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PaymentList",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "kind",
                    models.CharField(
                        choices=[("approve", "To approve"), ("bonus", "Bonuses")], max_length=10
                    ),
                ),
                ("prolific_study_id", models.TextField()),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["-pk"],
            },
        ),
        migrations.CreateModel(
            name="Payment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prolific_pid", models.TextField()),
                ("session_id", models.TextField()),
                ("amount", models.PositiveIntegerField(default=0)),
                (
                    "payment_list",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="payments",
                        to="studies.paymentlist",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="ProlificProfile",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("values", models.JSONField()),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="prolific_profile",
                        to="studies.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                (
                    "id",
                    models.UUIDField(
                        default=uuid.uuid4, editable=False, primary_key=True, serialize=False
                    ),
                ),
                ("number", models.PositiveIntegerField(null=True)),
                ("hash", models.CharField(max_length=64)),
                ("design", models.JSONField()),
                ("material", models.JSONField()),
                ("reason", models.TextField(blank=True)),
                ("changes", models.JSONField(default=list)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": ["created_at"],
            },
        ),
        migrations.AddField(
            model_name="participant",
            name="revision",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.RESTRICT,
                related_name="participants",
                to="studies.revision",
            ),
        ),
        migrations.CreateModel(
            name="Stimulus",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField()),
                ("card", models.JSONField()),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="stimuli",
                        to="studies.revision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="audit.run",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stimuli",
                "ordering": ["position", "run"],
            },
        ),
        migrations.CreateModel(
            name="Study",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "state",
                    models.CharField(
                        choices=[("draft", "Draft"), ("open", "Open"), ("closed", "Closed")],
                        default="draft",
                        editable=False,
                        max_length=10,
                    ),
                ),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                ("opened_at", models.DateTimeField(editable=False, null=True)),
                ("closed_at", models.DateTimeField(editable=False, null=True)),
                ("slug", models.SlugField(unique=True)),
                ("title", models.CharField(max_length=200)),
                ("language", models.CharField(default="en", max_length=15)),
                ("places", models.PositiveIntegerField(default=100)),
                ("minutes", models.PositiveIntegerField(blank=True, null=True)),
                ("idle_minutes", models.PositiveIntegerField(default=30)),
                ("attention_failures", models.PositiveIntegerField(default=2)),
                ("words", models.JSONField(blank=True, default=dict)),
                ("ethics_researcher", models.CharField(blank=True, default="", max_length=200)),
                ("ethics_contact", models.CharField(blank=True, default="", max_length=200)),
                (
                    "ethics_status",
                    models.CharField(
                        blank=True,
                        choices=[("approved", "Approved"), ("exempt", "Exempt")],
                        default="",
                        max_length=50,
                    ),
                ),
                ("ethics_reference", models.CharField(blank=True, default="", max_length=200)),
                ("ethics_retention_days", models.PositiveIntegerField(default=180)),
                ("prolific_study_ids", models.JSONField(blank=True, default=list)),
                ("prolific_plain_link", models.BooleanField(default=False)),
                ("prolific_reward", models.PositiveIntegerField(default=0)),
                (
                    "prolific_currency",
                    models.CharField(
                        choices=[("GBP", "GBP"), ("USD", "USD")], default="GBP", max_length=50
                    ),
                ),
                ("prolific_point_value", models.FloatField(default=0)),
                (
                    "prolific_code_completed",
                    models.CharField(blank=True, default="", max_length=50),
                ),
                (
                    "prolific_code_no_consent",
                    models.CharField(blank=True, default="", max_length=50),
                ),
                (
                    "prolific_code_failed_comprehension",
                    models.CharField(blank=True, default="", max_length=50),
                ),
                (
                    "prolific_code_failed_attention",
                    models.CharField(blank=True, default="", max_length=50),
                ),
                ("stimuli_fields", models.JSONField(blank=True, default=list)),
                ("stimuli_confirmed", models.BooleanField(default=False)),
                ("stimuli_pool", models.PositiveIntegerField(default=48)),
                ("stimuli_selected_share", models.FloatField(default=0.5)),
                ("stimuli_matched_pairs", models.PositiveIntegerField(default=0)),
                (
                    "stimuli_pairs_differ_in",
                    models.CharField(blank=True, default="", max_length=200),
                ),
                ("stimuli_min_fidelity", models.FloatField(blank=True, null=True)),
                ("stimuli_max_fidelity", models.FloatField(blank=True, null=True)),
                ("stimuli_min_stability", models.FloatField(blank=True, null=True)),
                ("stimuli_max_stability", models.FloatField(blank=True, null=True)),
                ("stimuli_leave_out", models.JSONField(blank=True, default=list)),
                ("stimuli_wording", models.JSONField(blank=True, default=dict)),
                ("stimuli_seed", models.PositiveIntegerField(default=1)),
                ("plan_question", models.TextField(blank=True, default="")),
                (
                    "plan_approach",
                    models.CharField(
                        choices=[("quantitative", "Quantitative"), ("qualitative", "Qualitative")],
                        default="quantitative",
                        max_length=50,
                    ),
                ),
                ("plan_goals", models.JSONField(blank=True, default=list)),
                ("plan_sample_size", models.PositiveIntegerField(default=0)),
                ("plan_sample_rationale", models.TextField(blank=True, default="")),
                ("plan_alpha", models.FloatField(default=0.05)),
                ("plan_exclude_failed_attention", models.PositiveIntegerField(default=2)),
                ("plan_exclude_flags", models.JSONField(blank=True, default=list)),
                ("plan_analysis", models.TextField(blank=True, default="")),
                ("plan_data", models.TextField(blank=True, default="")),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True, related_name="shared_studies", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="studies",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        editable=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="studies.revision",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="studies",
                        to="audit.run",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "studies",
                "ordering": ["-created_at", "-pk"],
            },
        ),
        migrations.AddField(
            model_name="revision",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="revisions",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Rehearsal",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("scenario", models.JSONField()),
                ("power", models.JSONField(default=list)),
                ("started_at", models.DateTimeField(auto_now_add=True)),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "batch",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        related_name="+",
                        to="audit.batch",
                    ),
                ),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="rehearsal",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Recruitment",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("workspace", models.CharField(blank=True, max_length=100)),
                ("draft_id", models.CharField(blank=True, max_length=100)),
                ("codes", models.JSONField(default=dict)),
                ("bonus", models.PositiveIntegerField(default=0)),
                ("reconciled_at", models.DateTimeField(null=True)),
                (
                    "study",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="recruitment",
                        to="studies.study",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Questionnaire",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                ("intro", models.TextField(blank=True, default="")),
                ("shuffle", models.BooleanField(default=False)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questionnaires",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="paymentlist",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="payment_lists",
                to="studies.study",
            ),
        ),
        migrations.AddField(
            model_name="participant",
            name="study",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE,
                related_name="participants",
                to="studies.study",
            ),
        ),
        migrations.CreateModel(
            name="Identity",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prolific_pid", models.CharField(max_length=100)),
                ("prolific_study_id", models.CharField(blank=True, max_length=100)),
                ("session_id", models.CharField(max_length=100)),
                (
                    "participant",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identity",
                        to="studies.participant",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="identities",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "identities",
            },
        ),
        migrations.CreateModel(
            name="Hypothesis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=200)),
                ("text", models.TextField()),
                ("outcome", models.CharField(blank=True, default="", max_length=50)),
                ("term", models.CharField(blank=True, default="", max_length=200)),
                ("a", models.JSONField(blank=True, default=dict)),
                ("b", models.JSONField(blank=True, default=dict)),
                ("margin", models.FloatField(blank=True, null=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="hypotheses",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "hypotheses",
                "ordering": ["position", "pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Factor",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                ("label", models.CharField(blank=True, default="", max_length=200)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="factors",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
            },
        ),
        migrations.CreateModel(
            name="Condition",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "explanation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("relevance", "Relevance"),
                            ("counterfactual", "Counterfactual"),
                            ("prototype", "Prototype"),
                        ],
                        default="",
                        max_length=50,
                    ),
                ),
                ("confidence", models.BooleanField(blank=True, null=True)),
                ("protected_flips", models.BooleanField(blank=True, null=True)),
                (
                    "own_application",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("rejected", "Rejected"),
                            ("selected", "Selected"),
                        ],
                        default="",
                        max_length=50,
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0, editable=False)),
                ("levels", models.JSONField(default=dict, editable=False)),
                ("weight", models.PositiveIntegerField(default=1)),
                ("places", models.PositiveIntegerField(blank=True, null=True)),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="audit.run",
                    ),
                ),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="conditions",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
            },
        ),
        migrations.CreateModel(
            name="Submission",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("prolific_study_id", models.TextField()),
                ("session_id", models.TextField()),
                ("prolific_pid", models.TextField()),
                ("status", models.TextField()),
                ("code", models.TextField(blank=True)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="submissions",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(max_length=50)),
                ("trial", models.PositiveSmallIntegerField(default=1)),
                ("stage", models.PositiveSmallIntegerField(default=1)),
                ("attempt", models.PositiveSmallIntegerField(default=1)),
                ("stimuli", models.JSONField(default=list)),
                ("submitted_at", models.DateTimeField()),
                ("seconds", models.FloatField()),
                ("pastes", models.PositiveSmallIntegerField(default=0)),
                ("tab_leaves", models.PositiveSmallIntegerField(default=0)),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="visits",
                        to="studies.participant",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Level",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                (
                    "explanation",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("relevance", "Relevance"),
                            ("counterfactual", "Counterfactual"),
                            ("prototype", "Prototype"),
                        ],
                        default="",
                        max_length=50,
                    ),
                ),
                ("confidence", models.BooleanField(blank=True, null=True)),
                ("protected_flips", models.BooleanField(blank=True, null=True)),
                (
                    "own_application",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("none", "None"),
                            ("rejected", "Rejected"),
                            ("selected", "Selected"),
                        ],
                        default="",
                        max_length=50,
                    ),
                ),
                ("label", models.CharField(blank=True, default="", max_length=200)),
                ("story", models.TextField(blank=True, default="")),
                ("task", models.TextField(blank=True, default="")),
                ("words", models.JSONField(blank=True, default=dict)),
                ("assigned", models.BooleanField(default=True)),
                (
                    "factor",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="levels",
                        to="studies.factor",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        blank=True,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="audit.run",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("factor", "name"), name="level_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Item",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                (
                    "kind",
                    models.CharField(
                        choices=[
                            ("likert", "Likert"),
                            ("differential", "Differential"),
                            ("choice", "Choice"),
                            ("ranking", "Ranking"),
                            ("slider", "Slider"),
                            ("number", "Number"),
                            ("text", "Text"),
                        ],
                        default="likert",
                        max_length=50,
                    ),
                ),
                ("hint", models.TextField(blank=True, default="")),
                ("text", models.TextField()),
                (
                    "purpose",
                    models.CharField(
                        choices=[
                            ("measure", "Measure"),
                            ("attention", "Attention"),
                            ("comprehension", "Comprehension"),
                            ("manipulation", "Manipulation"),
                            ("demographic", "Demographic"),
                            ("understanding", "Understanding"),
                            ("certainty", "Certainty"),
                            ("consent", "Consent"),
                        ],
                        default="measure",
                        max_length=50,
                    ),
                ),
                ("required", models.BooleanField(default=True)),
                ("points", models.PositiveSmallIntegerField(default=7)),
                ("labels", models.JSONField(blank=True, default=list)),
                ("options", models.JSONField(blank=True, default=list)),
                ("multiple", models.BooleanField(default=False)),
                ("shuffle", models.BooleanField(default=False)),
                ("minimum", models.FloatField(blank=True, null=True)),
                ("maximum", models.FloatField(blank=True, null=True)),
                ("whole", models.BooleanField(default=True)),
                ("scale", models.CharField(blank=True, default="", max_length=50)),
                ("reversed", models.BooleanField(default=False)),
                ("correct", models.CharField(blank=True, max_length=2000, null=True)),
                ("also_correct", models.JSONField(blank=True, default=list)),
                ("expects", models.CharField(blank=True, default="", max_length=50)),
                (
                    "depth",
                    models.CharField(
                        blank=True,
                        choices=[
                            ("perception", "Perception"),
                            ("comprehension", "Comprehension"),
                            ("projection", "Projection"),
                        ],
                        default="",
                        max_length=50,
                    ),
                ),
                ("certainty_of", models.CharField(blank=True, default="", max_length=50)),
                ("when", models.JSONField(blank=True, default=dict)),
                (
                    "questionnaire",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="items",
                        to="studies.questionnaire",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("questionnaire", "name"), name="item_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("step", models.CharField(max_length=50)),
                ("trial", models.PositiveSmallIntegerField(default=1)),
                ("attempt", models.PositiveSmallIntegerField(default=1)),
                ("item", models.CharField(max_length=80)),
                ("value", models.TextField()),
                ("correct", models.BooleanField(null=True)),
                ("chance", models.FloatField(null=True)),
                ("tags", models.JSONField(blank=True, null=True)),
                (
                    "participant",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="studies.participant",
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.RESTRICT,
                        related_name="+",
                        to="studies.revision",
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        fields=("participant", "step", "trial", "attempt", "item"),
                        name="answer_once",
                    )
                ],
            },
        ),
        migrations.CreateModel(
            name="Step",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                ("kind", models.CharField(max_length=50)),
                ("title", models.CharField(max_length=200)),
                ("text", models.TextField(blank=True, default="")),
                ("questionnaire", models.CharField(blank=True, default="", max_length=50)),
                ("settings", models.JSONField(blank=True, default=dict)),
                ("when", models.JSONField(blank=True, default=dict)),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="steps",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("study", "name"), name="step_once")
                ],
            },
        ),
        migrations.CreateModel(
            name="Scale",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("position", models.PositiveIntegerField(default=0)),
                ("name", models.CharField(max_length=50)),
                ("label", models.CharField(blank=True, default="", max_length=200)),
                ("parent", models.CharField(blank=True, default="", max_length=50)),
                ("validated", models.BooleanField(default=False)),
                ("source", models.TextField(blank=True, default="")),
                (
                    "study",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="scales",
                        to="studies.study",
                    ),
                ),
            ],
            options={
                "ordering": ["position", "pk"],
                "abstract": False,
                "constraints": [
                    models.UniqueConstraint(fields=("study", "name"), name="scale_once")
                ],
            },
        ),
        migrations.AddConstraint(
            model_name="revision",
            constraint=models.UniqueConstraint(fields=("study", "number"), name="revision_once"),
        ),
        migrations.AddConstraint(
            model_name="questionnaire",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="questionnaire_once"),
        ),
        migrations.AddIndex(
            model_name="participant",
            index=models.Index(
                fields=["study", "kind", "condition", "status", "released", "held_until", "draw"],
                name="participant_places",
            ),
        ),
        migrations.AddConstraint(
            model_name="identity",
            constraint=models.UniqueConstraint(
                fields=("study", "prolific_pid"), name="identity_once"
            ),
        ),
        migrations.AddConstraint(
            model_name="hypothesis",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="hypothesis_once"),
        ),
        migrations.AddConstraint(
            model_name="factor",
            constraint=models.UniqueConstraint(fields=("study", "name"), name="factor_once"),
        ),
    ]
