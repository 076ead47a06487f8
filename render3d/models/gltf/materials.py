"""glTF materials, textures and samplers."""

import math
from functools import cache
from typing import Literal

from render3d.image.texture import Texture, TextureMap, Wrap
from render3d.limits import MAX_GLTF_IMAGE_BYTES
from render3d.models.checks import check_count
from render3d.models.content import SurfaceMaterial
from render3d.models.gltf.document import IMAGE_EXTENSIONS, Document, embedded_bytes
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.physical import BLACK, SPECULAR_GLOSSINESS, read_pbr, rgb
from render3d.numeric.portable import sincos
from render3d.shading.material import Material, Pbr

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHA_MODES: dict[str, Literal["opaque", "mask", "blend"]] = {
    "OPAQUE": "opaque",
    "MASK": "mask",
    "BLEND": "blend",
}
_NEAREST = 9728
# The four filters with mipmaps all get the best of them: the cheaper ones differ only by shimmering.
_MIN_FILTERS: dict[int, Literal["mipmap", "linear", "nearest"]] = {_NEAREST: "nearest", 9729: "linear"}

DEFAULT_MATERIAL = Material(alpha_mode="opaque", pbr=Pbr())  # opaque, whatever the vertex colours say


def uv_sets_needed(material: Material) -> int:
    return max((texture_map.uv_set + 1 for texture_map in material.maps.values()), default=0)


class Materials:
    """A document's materials. Only those that are drawn are read, and each image once."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self.surface = cache(self._surface)
        self._image = cache(self._read_image)
        self._bytes = cache(self._stored_bytes)
        images = document["images"]
        # Any number of images may cover the same bytes, each with a copy of its own.
        views = (
            image.follow("bufferView", document["bufferViews"]) for image in images if "bufferView" in image
        )
        check_count(
            sum(view.integer("byteLength") for view in views), MAX_GLTF_IMAGE_BYTES, "bytes of images"
        )
        for image in images:
            if (data := self._bytes(image)) is None:
                document.files.expect_textures([document.file_name(image)])
            else:
                document.files.expect_image(data, image.place)

    def _surface(self, number: int) -> SurfaceMaterial:
        item = self._document["materials"][number]
        if SPECULAR_GLOSSINESS in item.child("extensions"):
            source, prefix = item.extension(SPECULAR_GLOSSINESS), "diffuse"
        else:
            source, prefix = item.child("pbrMetallicRoughness"), "baseColor"
        *color, alpha = (min(max(x, 0), 1) for x in source.numbers(f"{prefix}Factor", (1, 1, 1, 1)))
        mode = _ALPHA_MODES[item.choice("alphaMode", _ALPHA_MODES, "OPAQUE")]
        # An instance's alpha always blends, so in a mask the factor moves the cutoff instead.
        cutoff = min(item.number("alphaCutoff", 0.5) / max(alpha, 1e-9), 2) if mode == "mask" else 0.5
        unlit = "KHR_materials_unlit" in item.child("extensions")
        strength = max(item.extension("KHR_materials_emissive_strength").number("emissiveStrength", 1), 0)
        red, green, blue = (0 if unlit else x * strength for x in rgb(item, "emissiveFactor", BLACK))
        material = Material(
            shading="unlit" if unlit else "smooth",
            color_map=self._map(source, f"{prefix}Texture"),
            double_sided=item.flag("doubleSided"),
            alpha_mode=mode,
            alpha_cutoff=cutoff,
            pbr=None if unlit else read_pbr(item, self._map),
            emissive=(red, green, blue),
            emissive_map=self._map(item, "emissiveTexture") if red or green or blue else None,
        )
        return SurfaceMaterial(
            item.text("name", "") or f"material {number}", material, (*color, alpha if mode == "blend" else 1)
        )

    def _map(self, owner: JsonObject, key: str) -> TextureMap | None:
        if not (reference := owner.child(key)):
            return None
        document, placing = self._document, reference.extension("KHR_texture_transform")
        texture = reference.follow("index", document["textures"])
        source = next(
            (s for s in (texture, *map(texture.extension, IMAGE_EXTENSIONS)) if "source" in s), None
        )
        uv_set = placing.integer("texCoord", reference.integer("texCoord", 0))
        if source is None or uv_set > 1:
            cause = (
                "only the first two UV sets are supported"
                if source
                else "it has no image of a supported kind"
            )
            document.files.warn(f"{reference.place} is left out: {cause}")
            return None
        image = self._image(source.index("source", document["images"]))
        if not image:
            return None
        sampler = texture.follow("sampler", document["samplers"]) if "sampler" in texture else JsonObject({})
        across, down = (_WRAPS[sampler.choice(key, _WRAPS, 10497)] for key in ("wrapS", "wrapT"))
        (u, v), (width, height) = placing.numbers("offset", (0, 0)), placing.numbers("scale", (1, 1))
        angle = math.degrees(placing.number("rotation", 0))
        sine, cosine = map(float, sincos(angle)) if angle else (0, 1)
        return TextureMap(
            image,
            (across, down),
            "nearest" if sampler.integer("magFilter", 0) == _NEAREST else "linear",
            uv_set,
            (width * cosine, height * sine, u, -width * sine, height * cosine, v),
            _MIN_FILTERS.get(sampler.integer("minFilter", 0), "mipmap"),
        )

    def _stored_bytes(self, image: JsonObject) -> bytes | None:
        """An embedded image's bytes; None for one that has a file of its own."""
        if "bufferView" in image:
            return bytes(self._document.view_bytes(image.follow("bufferView", self._document["bufferViews"])))
        return embedded_bytes(image)

    def _read_image(self, number: int) -> Texture | None:
        # UVs address the pixels as they are stored: glTF lets a reader ignore EXIF, and exporters do.
        # Its specification also says that colour profiles must be ignored.
        document = self._document
        image = document["images"][number]
        if (data := self._bytes(image)) is None:
            return document.files.texture(document.file_name(image), upright=False, stored=True)
        return document.files.decode(data, image.place, upright=False, stored=True)
