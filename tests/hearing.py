"""What the built-in listener makes of a message."""

from turn_envs import Context, listen
from turn_envs.core.acts import asked_for
from turn_envs.users.listen.hearing import hear


def acts_in(message, vocabulary, kind=object, **context):
    return [act for act in hear(message, Context(vocabulary, **context), listen) if isinstance(act, kind)]


def asked(message, vocabulary):
    return asked_for(acts_in(message, vocabulary))
