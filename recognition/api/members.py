from datetime import datetime
from typing import Any, Literal

from django.contrib.auth.models import User
from django.db.models import QuerySet
from ninja import Field, Router, Schema, Status

from recognition import access
from recognition.api.base import Input, paged
from recognition.models import Membership, Role
from recognition.models.teams import Invitation
from recognition.teams import invitations, members
from recognition.web import Request, shared_url

router = Router(tags=["Members"])
RoleName = Literal["viewer", "editor", "owner"]


class Me(Schema):
    id: int
    username: str
    is_admin: bool = Field(alias="is_superuser")


class WithRole(Schema):
    role: RoleName

    @staticmethod
    def resolve_role(row: Membership | Invitation) -> str:
        return Role(row.role).name.lower()


class MemberOut(WithRole):
    user_id: int
    username: str = Field(alias="user.username")


class InvitationOut(WithRole):
    id: int
    note: str
    invited_by: str = Field(alias="created_by.username")
    expires_at: datetime


class InvitationLink(Schema):
    invitation: InvitationOut
    url: str = Field(description="It works once, and is never given again.")


class RoleIn(Input):
    role: RoleName

    def chosen(self) -> Role:
        return Role[self.role.upper()]


class NewMember(RoleIn):
    username: str = Field(max_length=150)


class NewInvitation(RoleIn):
    note: str = Field("", max_length=100, description="Whom it is for.")
    days: int = Field(invitations.DEFAULT_DAYS, ge=1, le=invitations.MAX_DAYS)


@router.get("/me", response=Me)
def who_am_i(request: Request) -> User:
    """The user whom the token acts as."""
    return request.user


@router.get("/collections/{int:collection_id}/members", response=list[MemberOut])
@paged
def list_members(request: Request, collection_id: int) -> QuerySet[Membership]:
    """For owners, as is all else about members and invitations."""
    return members.of(access.get_collection(request.user, collection_id, Role.OWNER))


@router.post("/collections/{int:collection_id}/members", response={201: MemberOut})
def add_member(request: Request, collection_id: int, payload: NewMember) -> Status:
    """Adds someone who has an account. Others need an invitation."""
    collection = access.get_collection(request.user, collection_id, Role.OWNER)
    return Status(201, members.add(collection, payload.username, payload.chosen()))


@router.patch("/collections/{int:collection_id}/members/{int:user_id}", response=MemberOut)
def change_role(request: Request, collection_id: int, user_id: int, payload: RoleIn) -> Membership:
    membership = members.get(request.user, collection_id, user_id)
    members.set_role(membership, payload.chosen(), request.user)
    return membership


@router.delete("/collections/{int:collection_id}/members/{int:user_id}", response={204: None})
def remove_member(request: Request, collection_id: int, user_id: int) -> Status:
    """Anyone may remove themselves, but for the last owner."""
    members.remove(members.get(request.user, collection_id, user_id, may_be_self=True), request.user)
    return Status(204, None)


@router.get("/collections/{int:collection_id}/invitations", response=list[InvitationOut])
@paged
def list_invitations(request: Request, collection_id: int) -> QuerySet[Invitation]:
    return invitations.pending(access.get_collection(request.user, collection_id, Role.OWNER))


@router.post("/collections/{int:collection_id}/invitations", response={201: InvitationLink})
def invite(request: Request, collection_id: int, payload: NewInvitation) -> Status[dict[str, Any]]:
    collection = access.get_collection(request.user, collection_id, Role.OWNER)
    invitation, key = invitations.create(
        collection, request.user, payload.chosen(), payload.note, payload.days
    )
    return Status(201, {"invitation": invitation, "url": shared_url(request, "invitation", key)})


@router.delete("/invitations/{int:invitation_id}", response={204: None})
def revoke_invitation(request: Request, invitation_id: int) -> Status:
    invitations.revoke(request.user, invitation_id)
    return Status(204, None)
