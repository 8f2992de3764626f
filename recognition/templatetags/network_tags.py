from django import template

from recognition.networks import status

register = template.Library()
register.simple_tag(status.current, name="network_status")
