from django import template

from audit.intake.wording import first_sentence, without_options

register = template.Library()
register.filter(without_options)
register.filter(first_sentence)
