"""What a glTF file's scene shows."""

from collections import defaultdict
from functools import cache, partial

from render3d.limits import MAX_GLTF_NUMBERS, MAX_GLTF_PRIMITIVES, MAX_MODEL_ELEMENTS, MAX_MODEL_PARTS
from render3d.models.checks import ModelError, check_count, check_indices
from render3d.models.content import Content, ModelCamera, ModelLight, Placement, Shape, Skin
from render3d.models.files import ModelFiles
from render3d.models.gltf.accessors import Accessors
from render3d.models.gltf.animations import Animation, Reader, check_animations
from render3d.models.gltf.document import LIGHTS, Document
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.lights import read_light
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
    animations = [Animation(item, document, accessors, tree) for item in document["animations"]]
    # A node that nothing ever shows is not read at all.
    state = tree.rig.rest.copy()
    state[[tree.switches[number] for animation in animations for number in animation.switched]] = 1
    visible = tree.rig.visible_nodes(state).tolist()
    drawn = {number: node for number, node in drawn.items() if visible[number]}
    if not drawn:
        raise ModelError("nothing to draw: every node that has a mesh is hidden")
    materials = Materials(document, animations)
    meshes = dict.fromkeys(node.follow("mesh", document["meshes"]) for node in drawn.values())
    materials.decode_images(primitive for mesh in meshes for primitive in mesh.children("primitives"))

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
        copies = read_copies(node, document, accessors)
        if copies is not None and not len(copies):
            continue
        first_weight = tree.weights.get(number, range(0)).start
        for shape in shapes_of(node.follow("mesh", document["meshes"])):
            skin = skin_for(shape, node.follow("skin", document["skins"])) if "skin" in node else None
            if skin and copies is not None:
                files.ignore("the instances of a skinned mesh")
            placements.append(Placement(shape, number, skin, first_weight, None if skin else copies))
    readers: dict[JsonObject, list[Reader]] = defaultdict(list)
    for item, surface in materials.drawn.items():
        readers[item].append((surface, partial(materials.read, item)))
    cameras = _cameras(shown, document, readers)
    lights = _lights({number: node for number, node in shown.items() if visible[number]}, document, readers)
    return Content(
        "GLB" if document.is_binary else "glTF",
        placements,
        rig=tree.rig,
        clips=[animation.clip(readers) for animation in animations],
        cameras=cameras,
        lights=lights,
        variants=document.variants,
    )


def _cameras(
    nodes: dict[int, JsonObject], document: Document, readers: dict[JsonObject, list[Reader]]
) -> list[ModelCamera]:
    cameras = []
    for number, node in nodes.items():
        if "camera" in node:
            item, reader = (
                node.follow("camera", document["cameras"]),
                partial(read_camera, node=node, number=number),
            )
            if camera := reader(item):
                cameras.append(camera)
                readers[item].append((camera, reader))
    return cameras


def _lights(
    nodes: dict[int, JsonObject], document: Document, readers: dict[JsonObject, list[Reader]]
) -> list[ModelLight]:
    lights = []
    for number, node in nodes.items():
        if "extensions" in node and (reference := node.extension(LIGHTS)):
            item, reader = reference.follow("light", document.lights), partial(read_light, node=number)
            lights.append(reader(item))
            readers[item].append((lights[-1], reader))
    return lights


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
