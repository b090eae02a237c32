from frontend.admin import audits  # noqa: F401
