"""What each copy of a text says."""

from render3d.limits import MAX_SCENE_CHARACTERS
from render3d.scene.schema.text import TextNode
from render3d.scene.templates import Template
from render3d.world.node_set import NodeSet


def templates_of(node_set: NodeSet[TextNode]) -> list[Template]:
    """One for each row. The copies of a node may differ in `before` and `after`, but not in `field`."""
    nodes = node_set.nodes
    lengths = [sum(map(len, node.text)) for node in nodes]
    node_set.check_total(lengths, "characters of text", MAX_SCENE_CHARACTERS)
    return [nodes[owner].text for owner in node_set.owner.tolist()]
