"""What a glTF file's scene shows."""

from functools import cache

from render3d.limits import MAX_GLTF_NUMBERS, MAX_GLTF_PRIMITIVES, MAX_MODEL_ELEMENTS, MAX_MODEL_PARTS
from render3d.models.checks import ModelError, check_count, check_indices
from render3d.models.content import Content, Placement, Shape, Skin
from render3d.models.files import ModelFiles
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.animations import check_animations, read_clips
from render3d.models.gltf.document import Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.materials import Materials
from render3d.models.gltf.meshes import claimed_size, read_shape
from render3d.models.gltf.nodes import NodeTree, copy_count, read_camera, read_copies, read_skin


def read(files: ModelFiles) -> Content:
    document = Document(files)
    check_count(
        sum(len(mesh.array("primitives")) for mesh in document["meshes"]), MAX_GLTF_PRIMITIVES, "primitives"
    )
    tree, accessors = NodeTree(document), Accessors(document)
    shown = {number: tree.nodes[number] for number in tree.shown()}
    drawn = {number: node for number, node in shown.items() if "mesh" in node}
    if not drawn:
        raise ModelError("nothing to draw: no node of its scene has a mesh")
    _precheck(list(drawn.values()), document, accessors)
    check_animations(document, accessors)
    materials = Materials(document)

    @cache
    def shapes_of(mesh: JsonObject) -> list[Shape]:
        shapes = (read_shape(item, document, accessors, materials) for item in mesh.children("primitives"))
        return [shape for shape in shapes if shape]

    @cache
    def skin_for(shape: Shape, skin: JsonObject) -> Skin | None:
        if shape.joints is None:
            return None
        check_indices(shape.joints, len(skins(skin).joints), f"the joints of a mesh in {skin.place}")
        return skins(skin)

    skins = cache(lambda skin: read_skin(skin, document, accessors))
    placements = []
    for number, node in drawn.items():
        copies = read_copies(node, accessors)
        if copies is not None and not len(copies):
            continue
        first_weight = tree.weights.get(number, range(0)).start
        for shape in shapes_of(node.follow("mesh", document["meshes"])):
            skin = skin_for(shape, node.follow("skin", document["skins"])) if "skin" in node else None
            placements.append(Placement(shape, number, skin, first_weight, None if skin else copies))
    cameras = [read_camera(node, number, document) for number, node in shown.items() if "camera" in node]
    return Content(
        "GLB" if document.is_binary else "glTF",
        placements,
        rig=tree.rig,
        clips=read_clips(document, accessors, tree),
        cameras=[camera for camera in cameras if camera],
    )


def _precheck(nodes: list[JsonObject], document: Document, accessors: Accessors) -> None:
    """Raise if the scene claims too much. A small file can use the same data over and over."""
    sizes: dict[JsonObject, tuple[int, int]] = {}
    parts = faces = numbers = 0
    for node in nodes:
        mesh = node.follow("mesh", document["meshes"])
        if mesh not in sizes:
            claims = [claimed_size(primitive, accessors) for primitive in mesh.children("primitives")]
            sizes[mesh] = len(claims), sum(claim[0] for claim in claims)
            numbers += sum(claim[1] for claim in claims)
        copies = copy_count(node, accessors)
        parts += copies * max(sizes[mesh][0], 1)
        faces += copies * sizes[mesh][1]
    check_count(parts, MAX_MODEL_PARTS, "placed parts")
    check_count(faces, MAX_MODEL_ELEMENTS, "triangles, lines and points")
    check_count(numbers, MAX_GLTF_NUMBERS, "numbers in meshes")
