import os

from django.core.wsgi import get_wsgi_application

from searchsite.chunked import with_lengths

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "searchsite.settings")

application = with_lengths(get_wsgi_application())
