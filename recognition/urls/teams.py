from django.urls import path

from recognition.views import folders, people, public, sharing

urlpatterns = [
    path("collections/<int:pk>/settings/", sharing.page, name="collection_settings"),
    path("collections/<int:pk>/settings/public/", sharing.set_public, name="set_public"),
    path("collections/<int:pk>/settings/delete/", sharing.delete, name="delete_collection"),
    path("collections/<int:pk>/members/", sharing.add_member, name="add_member"),
    path("collections/<int:pk>/members/<int:user_pk>/", sharing.set_role, name="set_member_role"),
    path("collections/<int:pk>/members/<int:user_pk>/remove/", sharing.remove_member, name="remove_member"),
    path("collections/<int:pk>/invitations/", sharing.invite, name="invite"),
    path("collections/<int:pk>/folders/", folders.page, name="server_folders"),
    path("invitations/<int:pk>/revoke/", sharing.revoke_invitation, name="revoke_invitation"),
    path("people/", people.page, name="people"),
    path("people/invitations/", people.invite, name="invite_to_site"),
    path("people/<int:pk>/reset/", people.start_reset, name="start_reset"),
    path("people/<int:pk>/reset/revoke/", people.revoke_reset, name="revoke_reset"),
    path("people/<int:pk>/admin/", people.set_admin, name="set_admin"),
    path("people/<int:pk>/active/", people.set_active, name="set_active"),
    path("public/<int:pk>/", public.search, name="public_search"),
]
