"""glTF materials, textures and samplers."""

import math
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

from render3d.image.texture import Texture, TextureMap, Wrap
from render3d.limits import MAX_GLTF_IMAGE_BYTES
from render3d.models.checks import check_count
from render3d.models.content import SurfaceMaterial, find_named
from render3d.models.gltf.animations import Animation
from render3d.models.gltf.document import BASISU, IMAGE_EXTENSIONS, VARIANTS, Document, embedded_bytes
from render3d.models.gltf.json_object import JsonObject
from render3d.models.gltf.physical import BLACK, SPECULAR_GLOSSINESS, MapReader, read_pbr, rgb
from render3d.models.ktx2 import require_decoder
from render3d.numeric.portable import sincos
from render3d.shading.material import Material, Pbr

_WRAPS: dict[int, Wrap] = {10497: "repeat", 33071: "clamp", 33648: "mirror"}
_ALPHA_MODES: dict[str, Literal["opaque", "mask", "blend"]] = {
    "OPAQUE": "opaque",
    "MASK": "mask",
    "BLEND": "blend",
}
_TRANSFORM = "KHR_texture_transform"
_NEAREST = 9728
# The four filters with mipmaps all get the best of them: the cheaper ones differ only by shimmering.
_MIN_FILTERS: dict[int, Literal["mipmap", "linear", "nearest"]] = {_NEAREST: "nearest", 9729: "linear"}

DEFAULT_MATERIAL = Material(alpha_mode="opaque", pbr=Pbr())  # opaque, whatever the vertex colours say


def uv_sets_needed(material: Material) -> int:
    return max((texture_map.uv_set + 1 for texture_map in material.maps.values()), default=0)


def _uv_set(reference: JsonObject) -> int:
    return reference.extension(_TRANSFORM).integer("texCoord", reference.integer("texCoord", 0))


class Materials:
    """A document's materials. Only those that are drawn are read, and each image once."""

    def __init__(self, document: Document, animations: Sequence[Animation]) -> None:
        self._document = document
        self._variant = find_named(document.variants, document.files.variant)
        self._numbers = {item: number for number, item in enumerate(document["materials"])}
        self._extremes: dict[JsonObject, list[JsonObject]] = {}  # of those that are animated
        for animation in animations:
            for owner in animation.edits:
                self._extremes.setdefault(owner, []).append(animation.with_everything_on(owner))
        self.drawn: dict[JsonObject, SurfaceMaterial] = {}
        self.looks = cache(self._looks)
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

    def chosen(self, primitive: JsonObject) -> JsonObject | None:
        """A primitive's material in the variant that was asked for."""
        document, owner = self._document, primitive
        for mapping in (
            primitive.extension(VARIANTS).children("mappings") if self._variant is not None else ()
        ):
            if self._variant in mapping.indices("variants", document.variants):
                owner = mapping
        return owner.follow("material", document["materials"]) if "material" in owner else None

    def decode_images(self, primitives: Iterable[JsonObject]) -> None:
        """Decode all that these primitives will show, side by side."""
        document = self._document
        sources: dict[Path | bytes, str] = {}

        def note(owner: JsonObject, key: str) -> None:
            if (image := self._source(owner.child(key))) is None:
                return
            if (data := self._bytes(image)) is not None:
                sources[data] = image.place
            elif path := document.files.find(name := document.file_name(image)):
                sources[path] = f"texture {name!r}"

        for item in dict.fromkeys(map(self.chosen, primitives)):
            for form in () if item is None else (item, *self._extremes.get(item, ())):
                self._surface(form, "", note)
        document.files.decode_all(sources, upright=False, stored=True)

    def surface(self, item: JsonObject) -> SurfaceMaterial:
        if item not in self.drawn:
            self.drawn[item] = self.read(item, item)
        return self.drawn[item]

    def read(self, item: JsonObject, form: JsonObject) -> SurfaceMaterial:
        """One of the document's materials, in a `form` that a clip may have edited."""
        return self._surface(form, item.text("name", "") or f"material {self._numbers[item]}", self._map)

    def _looks(self, item: JsonObject) -> list[Material]:
        """A material at rest, and with all that each clip may turn on."""
        return [self.read(item, form).material for form in (item, *self._extremes.get(item, ()))]

    def _surface(self, item: JsonObject, name: str, read_map: MapReader) -> SurfaceMaterial:
        self._document.ignore_unknown(item.child("extensions").fields)  # which a careless file does not list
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
            color_map=read_map(source, f"{prefix}Texture"),
            double_sided=item.flag("doubleSided"),
            alpha_mode=mode,
            alpha_cutoff=cutoff,
            pbr=None if unlit else read_pbr(item, read_map),
            emissive=(red, green, blue),
            emissive_map=read_map(item, "emissiveTexture") if red or green or blue else None,
        )
        return SurfaceMaterial(name, material, (*color, alpha if mode == "blend" else 1))

    def _source(self, reference: JsonObject) -> JsonObject | None:
        """The image of a reference to a texture, if it can be drawn."""
        if not reference:
            return None
        document = self._document
        texture = reference.follow("index", document["textures"])
        source = next(
            (s for s in (texture, *map(texture.extension, IMAGE_EXTENSIONS)) if "source" in s), None
        )
        if source and _uv_set(reference) < 2:
            if source.place.endswith(BASISU):
                require_decoder()
            return source.follow("source", document["images"])
        cause = "on a UV set past the second" if source else "with no image of a supported kind"
        document.files.ignore(f"{reference.place} ({cause})")
        return None

    def _map(self, owner: JsonObject, key: str) -> TextureMap | None:
        document, reference = self._document, owner.child(key)
        if (source := self._source(reference)) is None or not (image := self._image(source)):
            return None
        texture, placing = reference.follow("index", document["textures"]), reference.extension(_TRANSFORM)
        sampler = texture.follow("sampler", document["samplers"]) if "sampler" in texture else JsonObject({})
        across, down = (_WRAPS[sampler.choice(key, _WRAPS, 10497)] for key in ("wrapS", "wrapT"))
        (u, v), (width, height) = placing.numbers("offset", (0, 0)), placing.numbers("scale", (1, 1))
        angle = math.degrees(placing.number("rotation", 0))
        sine, cosine = map(float, sincos(angle)) if angle else (0, 1)
        return TextureMap(
            image,
            (across, down),
            "nearest" if sampler.integer("magFilter", 0) == _NEAREST else "linear",
            _uv_set(reference),
            (width * cosine, height * sine, u, -width * sine, height * cosine, v),
            _MIN_FILTERS.get(sampler.integer("minFilter", 0), "mipmap"),
        )

    def _stored_bytes(self, image: JsonObject) -> bytes | None:
        """An embedded image's bytes; None for one that has a file of its own."""
        if "bufferView" in image:
            return bytes(self._document.view_bytes(image.follow("bufferView", self._document["bufferViews"])))
        return embedded_bytes(image)

    def _read_image(self, image: JsonObject) -> Texture | None:
        # UVs address the pixels as they are stored: glTF lets a reader ignore EXIF, and exporters do.
        # Its specification also says that colour profiles must be ignored.
        document = self._document
        if (data := self._bytes(image)) is None:
            return document.files.texture(document.file_name(image), upright=False, stored=True)
        return document.files.decode(data, image.place, upright=False, stored=True)
