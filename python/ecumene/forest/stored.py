"""A study's own forests, as later steps read them."""

from ecumene.database.session import Session
from ecumene.forest.trees import Forest


def stored_forest(session: Session, step: str) -> Forest:
    """The forest that `Session.fitted` stored for a step."""
    query = "select payload from fits where step = %s"
    [(payload,)] = session.connection.execute(query, [step], binary=True)
    return Forest.from_bytes(bytes(payload))
