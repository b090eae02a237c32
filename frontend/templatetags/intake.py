from django import template

from audit.intake.wording import without_options

register = template.Library()
register.filter(without_options)
